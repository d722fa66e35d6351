import { expect, test } from 'vitest';
import { review } from '../../src/review/review.ts';
import { doctor } from '../../src/setup/doctor.ts';
import { next } from '../../src/units/next.ts';
import { loadReviewForWriting } from '../../src/units/review-stage.ts';
import { verify } from '../../src/units/verify.ts';
import { inProject } from '../support/in-process.ts';
import { PASS, REJECT, reviewed } from '../support/review.ts';

const verifying = (repo, options, ports) =>
  inProject(repo, (session) => verify(session, undefined), options, ports);
const ending = (outcome, pattern) => ({ outcome, message: expect.stringMatching(pattern) });

test('it fails closed, with no retry and no loop, and a later answer still earns the Reflexion', async () => {
  const answers = [`${PASS}; exit 7`, 'echo LGTM', 'sleep 60', REJECT];
  const repo = reviewed({
    reviewer: `case $CALL in ${answers.map((answer, at) => `${at + 1}) ${answer};;`).join(' ')} *) ${PASS};; esac`,
  });
  const failsWith = async (cause) => {
    const judged = await verifying(repo);
    expect(judged).toMatchObject(ending('error', cause));
    expect(judged.review.review).toMatchObject({
      last_verdict: 'reject',
      verify_loops: 0,
      reflexion_used: false,
    });
  };
  await failsWith(/exited with code 7/);
  await failsWith(/cannot be read.*LGTM/);
  repo.edit('b3ubot.yaml', 'reviewer.sh"]', 'reviewer.sh"],"timeout":1');
  await failsWith(/1 s/);
  expect((await inProject(repo, next)).step).toBe('person');

  repo.git('restore', 'b3ubot.yaml');
  expect(await verifying(repo)).toMatchObject({ outcome: 'green', repairs: 1 });
  expect(repo.counts()).toEqual({ reviewer: 5, builder: 1 });
});

test('it never reads a red tree, and an override turns no red green', async () => {
  const repo = reviewed({ builder: null });
  repo.write({ 'answer.txt': '41\n' });
  expect(
    await inProject(repo, async (session) => review(await loadReviewForWriting(session)), {
      inherited: 'fix',
    }),
  ).toMatchObject(ending('red', /nothing was reviewed/));
  expect(
    (
      await inProject(repo, async (session) =>
        review(await loadReviewForWriting(session), { override: 'please' }),
      )
    ).outcome,
  ).toBe('green');
  expect((await verifying(repo)).outcome).toBe('red');
  expect(repo.counts().reviewer).toBe(0);
});

test('a Reflexion needs a repair and a yes, and one that was declined is spent', async () => {
  const repo = reviewed({ reviewer: REJECT });
  expect(await verifying(repo, { maxRepairs: 0 })).toMatchObject(
    ending('needs_person', /and no repair is allowed/),
  );
  const prompter = { decide: async () => ({ choice: 'decline' }) };
  expect(await verifying(repo, { yes: false }, { prompter })).toMatchObject(
    ending('needs_person', /declined/),
  );
  expect(repo.has('notes.txt')).toBe(false);
  expect(repo.counts()).toEqual({ reviewer: 1, builder: 1 });

  repo.commit('a commit shakes nothing off');
  expect(await verifying(repo)).toMatchObject({
    ...ending('needs_person', /retry is spent/),
    escalated: true,
  });
  expect(repo.counts()).toEqual({ reviewer: 1, builder: 1 });
});

test('a Reflexion that was interrupted resumes, and its proposal is not paid for twice', async () => {
  const repo = reviewed({ reviewer: `if [ $CALL = 1 ]; then ${REJECT}; else ${PASS}; fi` });
  const prompter = { decide: () => Promise.reject(new Error('interrupted')) };
  await expect(verifying(repo, { yes: false }, { prompter })).rejects.toThrow('interrupted');
  expect(await inProject(repo, next)).toMatchObject({
    step: 'resume',
    text: expect.stringMatching(/at human_gate/),
  });
  expect((await verifying(repo)).outcome).toBe('green');
  expect(repo.counts()).toEqual({ reviewer: 2, builder: 1 });
});

test('reviews count toward the budget', async () => {
  const repo = reviewed({ config: { reviewer: 'mock', budget: { tokens: 100 } } });
  repo.script({
    'review-1': { text: '{"verdict": "reject", "reasons": ["no"]}', usage: { input_tokens: 150 } },
  });
  const judged = await verifying(repo);
  expect(judged).toMatchObject(ending('needs_person', /budget.tokens is spent/));
  expect(judged).toMatchObject({ repairs: 0, spending: { calls: 1, tokens: 150 } });
});

test('a pass clears only the tree that was read, and that tree is not asked about again', async () => {
  // The script stands in for the person, and so must reach the workspace.
  const repo = reviewed({ config: { sandbox: 'off' } });
  repo.setScript('reviewer', `[ $CALL = 1 ] && echo late > '${repo.root}/late.txt'; ${PASS}`);
  expect(await verifying(repo)).toMatchObject(ending('error', /changed during its review \(late.txt\)/));
  expect((await verifying(repo)).outcome).toBe('green');
  expect((await verifying(repo)).outcome).toBe('green');
  expect(repo.counts().reviewer).toBe(2);
});

test('a proposal that rewrites the reviewer is not judged by it', async () => {
  const repo = reviewed({ config: { provider: 'mock' }, files: { 'judge.sh': `${REJECT}\n` } });
  repo.script({ 'repair-1': { files: { 'judge.sh': `${PASS}\n` } } });
  repo.edit('b3ubot.yaml', /"[^"]*reviewer.sh"/, '"sh","./judge.sh"');
  expect(await verifying(repo)).toMatchObject(ending('error', /judge.sh, which is the reviewer itself/));
});

test('the reviewer is not shown held-out tests, changed or not', async () => {
  const checks = {
    answer: { tier: 'T2', run: ['sh', 'gate.sh'] },
    hidden: { tier: 'T3', run: ['sh', 'oracle.sh'], overlay: 'held-out' },
  };
  const repo = reviewed({
    reviewer: `grep -r sealed . ; ${PASS}`,
    config: { checks },
    files: { 'held-out/oracle.sh': '# sealed\n' },
  });
  repo.write({ 'held-out/more.txt': 'sealed too\n' });
  expect((await verifying(repo)).outcome).toBe('green');
  expect(JSON.stringify(repo.calls())).toContain('+42');
  expect(JSON.stringify(repo.calls())).not.toContain('sealed');
});

test('with no reviewer, a green tree is held back', async () => {
  const repo = reviewed({ reviewer: null, builder: null });
  expect(await verifying(repo)).toMatchObject(ending('error', /none is named/));
  expect(await inProject(repo, async (session) => review(await loadReviewForWriting(session)))).toMatchObject(
    ending('refused', /no reviewer is named/),
  );
  expect(await inProject(repo, doctor)).toMatchObject(ending('error', /no reviewer is named/));
});
