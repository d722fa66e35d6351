import { describe, expect, test } from 'vitest';
import { PASS, REJECT, reviewed } from '../support/review.ts';
import { stepWith } from '../support/samples.ts';

const REJECT_ONCE = `if [ $CALL = 1 ]; then ${REJECT}; else ${PASS}; fi`;

describe('the verifier', () => {
  test('a reviewer that finds something new every time ends at the ceiling, with the history', async () => {
    const p = reviewed({ reviewer: REJECT });

    const first = await p.run('verify --yes --json');
    expect(first.json).toMatchObject({ outcome: 'needs_person', passes: 2, repairs: 1, escalated: true });
    expect(first.json.review).toMatchObject({
      verify_loops: 2,
      reflexion_used: true,
      last_verdict: 'reject',
    });
    expect((await p.run('verify --yes --json')).json.review.verify_loops).toBe(3);

    p.write({ 'more.txt': 'an edit resets nothing\n' });
    const stopped = await p.run('verify --yes');
    expect(stopped.code).toBe(3);
    expect(stopped.output).toMatch(/ESCALATION[\s\S]*objection 1[\s\S]*objection 2[\s\S]*objection 3/);
    expect(stopped.output).toMatch(/ceiling[\s\S]*review --again.*review --override/);
    expect(p.counts()).toEqual({ reviewer: 3, builder: 1 });

    const again = await p.run('review --again --json');
    expect(again.code).toBe(3);
    expect(again.json.review.history[3]).toMatchObject({ directed: true, reasons: ['objection 4'] });

    expect((await p.run(['review', '--override', 'it is meant so'])).code).toBe(0);
    const overridden = await p.run('verify --yes --json');
    expect(overridden.json.message).toContain('overridden by a person: it is meant so');
    expect(overridden.json).toMatchObject({ outcome: 'green', review: { verify_loops: 4 } });
    expect(p.counts()).toEqual({ reviewer: 4, builder: 1 });
  });

  test("a unit's first reject earns a Reflexion, and the reviewer hears nothing of the builder", async () => {
    const p = reviewed({
      reviewer: `cat answer.txt >&2; echo spoiled > answer.txt; ${REJECT_ONCE}`,
      builder: 'echo 42 > answer.txt; echo $CALL > notes.txt; echo "trust me, it is fine"',
      files: stepWith(['[T2:answer]'], { more: '## (4) LOCKs\n\n    C-1-A  Keep the newline.\n' }),
    });
    p.write({ 'answer.txt': '0\n' });

    const { json } = await p.run('run --yes --json');
    expect(json).toMatchObject({ outcome: 'green', state: 'CLOSED', repairs: 1, spending: { calls: 4 } });
    expect(p.read('answer.txt')).toBe('42\n');
    expect(p.read('steps/step.1.txt')).toMatch(/review: +pass, by reviewer/);

    const [built, review, reflexion, second] = p.calls();
    expect(p.calls().map(({ scenario }) => scenario)).toEqual([
      'execute',
      'review-1',
      'repair-1',
      'review-2',
    ]);
    expect(review.prompt).toMatch(/Keep the newline[\s\S]*\+42/);
    expect(review.prompt + second.prompt).not.toMatch(/trust me|objection/);
    expect(reflexion.context.slice(1, -1)).toEqual(built.context.slice(1));
    expect(reflexion.context.at(-1)).toContain('objection 1');
  });

  test('it fails closed, with no retry and no loop, and a later answer still earns the Reflexion', async () => {
    const p = reviewed({
      reviewer: `case $CALL in 1) ${PASS}; exit 7;; 2) echo LGTM;; 3) ${REJECT};; *) ${PASS};; esac`,
    });
    for (const cause of [/exited with code 7/, /cannot be read.*LGTM/]) {
      const { code, json } = await p.run('verify --yes --json');
      expect(code).toBe(4);
      expect(json.message).toMatch(cause);
      expect(json.review).toMatchObject({ last_verdict: 'reject', verify_loops: 0, reflexion_used: false });
    }
    expect((await p.run('verify --yes --json')).json).toMatchObject({ outcome: 'green', repairs: 1 });
    expect(p.counts()).toEqual({ reviewer: 4, builder: 1 });
  });

  test('it never reads a red tree, and an override turns no red green', async () => {
    const p = reviewed({ builder: null });
    p.write({ 'answer.txt': '41\n' });
    expect((await p.run('review --inherited fix')).code).toBe(1);
    expect((await p.run('review --override please')).code).toBe(0);
    expect((await p.run('verify --yes')).code).toBe(1);
    expect(p.counts().reviewer).toBe(0);
  });

  test('a Reflexion spends a repair, and one that changes nothing escalates', async () => {
    const p = reviewed({ reviewer: REJECT, builder: 'echo Done.' });
    const none = await p.run('verify --yes --max-repairs 0 --json');
    expect(none.json).toMatchObject({ outcome: 'needs_person', review: { reflexion_used: false } });
    expect(none.json.message).toMatch(/rejected the change, and no repair is allowed/);

    const idle = await p.run('verify --yes --json');
    expect(idle.json).toMatchObject({
      outcome: 'needs_person',
      escalated: true,
      review: { verify_loops: 1 },
    });
    expect(idle.json.message).toMatch(/no change was proposed/);
    expect(p.counts()).toEqual({ reviewer: 1, builder: 1 });
  });

  test('reviews count toward the budget', async () => {
    const p = reviewed({ config: { reviewer: 'mock', budget: { tokens: 100 } } });
    p.script({
      'review-1': { text: '{"verdict": "reject", "reasons": ["no"]}', usage: { input_tokens: 150 } },
    });
    const { json } = await p.run('verify --yes --json');
    expect(json).toMatchObject({ outcome: 'needs_person', repairs: 0, spending: { calls: 1, tokens: 150 } });
    expect(json.message).toMatch(/budget.tokens is spent/);
  });

  test('a pass clears only the tree that was read', async () => {
    const p = reviewed();
    p.setScript('reviewer', `[ $CALL = 1 ] && echo late > '${p.root}/late.txt'; ${PASS}`);
    const { code, output } = await p.run('verify --yes');
    expect([code, output]).toEqual([
      4,
      expect.stringContaining('the tree changed during its review (late.txt)'),
    ]);
    expect((await p.run('verify --yes')).code).toBe(0);
    expect((await p.run('verify --yes')).code).toBe(0);
    expect(p.counts().reviewer).toBe(2);
  });

  test('a proposal that rewrites the reviewer is not judged by it', async () => {
    const p = reviewed({
      builder: `echo "${PASS.replaceAll('"', '\\"')}" > judge.sh`,
      files: { 'judge.sh': `${REJECT}\n` },
    });
    p.edit('b3ubot.yaml', /"[^"]*reviewer.sh"/, '"sh","./judge.sh"');
    const { code, output } = await p.run('verify --yes');
    expect([code, output]).toEqual([4, expect.stringContaining('./judge.sh, which is the reviewer itself')]);
  });

  test('with no reviewer, a green tree is held back', async () => {
    const p = reviewed({ reviewer: null, builder: null });
    const { code, output } = await p.run('verify --yes');
    expect([code, output]).toEqual([4, expect.stringContaining('set `reviewer:`')]);
    expect((await p.run('doctor')).output).toContain('no reviewer is named');
  });
});
