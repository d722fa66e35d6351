import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dagFromTemplate, parseDag, printDag } from '../../src/graph/dag-file.ts';
import { readPackageFile } from '../../src/os/files.ts';
import { done } from '../../src/review/done.ts';
import { addFinding, resolveFindings } from '../../src/review/findings.ts';
import { review } from '../../src/review/review.ts';
import { REVIEW_STEPS } from '../../src/review/steps.ts';
import { next } from '../../src/units/next.ts';
import { loadReviewForWriting } from '../../src/units/review-stage.ts';
import { status } from '../../src/units/status.ts';
import { inProject } from '../support/in-process.ts';
import { reviewed } from '../support/review.ts';

const READING = REVIEW_STEPS.slice(0, -1);
const refused = (pattern) =>
  expect.objectContaining({ outcome: 'refused', message: expect.stringMatching(pattern) });

function underFullReview(config = {}) {
  const repo = reviewed({ config: { review: 'full', ...config } });
  return Object.assign(repo, {
    step: async () => (await inProject(repo, next)).step,
    done: (step, produced) =>
      inProject(repo, async (session) => done(await loadReviewForWriting(session), step, produced)),
    add: (summary, step) =>
      inProject(repo, async (session) => addFinding(await loadReviewForWriting(session), { summary }, step)),
    resolve: (id, status, reason) =>
      inProject(repo, async (session) =>
        resolveFindings(await loadReviewForWriting(session), [id], { status, reason }),
      ),
  });
}

test('the template holds the seven steps in order, and the short skill names a handler for each', () => {
  const { nodes, edges } = dagFromTemplate('review', 'U1');
  expect(nodes.map(({ id }) => id)).toEqual(REVIEW_STEPS);
  expect(edges.map(({ from, to }) => [from, to])).toEqual(
    READING.map((id, at) => [id, REVIEW_STEPS[at + 1]]),
  );
  expect(printDag(parseDag(readPackageFile('dag/review.dag')))).toBe(readPackageFile('dag/review.dag'));

  const skill = readPackageFile('assets/skill/SKILL.md');
  expect(skill.split('\n').length).toBeLessThan(80);
  for (const step of [...REVIEW_STEPS, 'implement', 'repair', 'reflexion']) {
    expect(skill).toContain(`handlers/${step}.md`);
    expect(readPackageFile(`assets/skill/handlers/${step}.md`)).toMatch(`# ${step}\n`);
  }
});

test('a step is done when its postcondition holds, and each false claim is refused by name', async () => {
  const repo = underFullReview();
  expect(await repo.done('code_reviw', 0)).toEqual(refused(/Did you mean `code_review`.*unknown-step/));
  expect(await repo.done('structure', 0)).toEqual(refused(/structure.*at code_review \[out-of-order/));
  expect(await repo.add('early', 'structure')).toEqual(refused(/out-of-order/));
  expect(await repo.done('code_review')).toEqual(refused(/missing-produced/));
  expect(await repo.done('code_review', 1)).toEqual(refused(/produced=1.*0 rows.*count-mismatch/));
  await repo.add('one');
  await repo.add('two');
  expect(await repo.done('code_review', 0)).toEqual(refused(/produced=0.*2 rows.*count-mismatch/));
  expect(await repo.done('Code-Review', 2)).toBe('code_review');
  expect(await repo.done('code_review', 2)).toEqual(refused(/already done.*out-of-order/));
  for (const step of READING.slice(1)) expect(await repo.done(step, 0)).toBe(step);

  expect(await repo.done('forcing_function')).toEqual(refused(/F1, F2 \[open-finding/));
  expect(await repo.resolve('F3', 'fixed')).toEqual(refused(/unknown-finding/));
  expect(await repo.resolve('F1', 'fixed')).toEqual(refused(/nothing-changed/));
  await repo.resolve('f2', 'dismissed', 'cannot happen');
  expect(await repo.resolve('F2', 'dismissed', 'again')).toEqual(refused(/already-resolved/));

  repo.write({ 'fix.txt': 'fixed\n' });
  await repo.resolve('F1', 'fixed');
  repo.git('clean', '--force');
  expect(await repo.done('forcing_function')).toEqual(refused(/F1 \[open-finding/));
  repo.write({ 'fix.txt': 'fixed\n' });

  const log = join(repo.home, 'findings.jsonl');
  const rows = repo.rows('findings').map((row) => `${JSON.stringify(row)}\n`);
  writeFileSync(log, rows.toSpliced(1, 1).join(''));
  expect(await repo.done('forcing_function')).toEqual(
    refused(/code_review states produced=2.*count-mismatch/),
  );
  writeFileSync(log, rows.join(''));
  expect(await repo.done('forcing_function')).toBe('forcing_function');
  expect(await repo.step()).toBe('verifier');
  expect(repo.counts().reviewer).toBe(0);
});

test('a review is bound to the tree that it read, to green gates, and to its branch', async () => {
  const repo = underFullReview();
  await repo.done('code_review', 0);
  repo.git('switch', '--quiet', '--create', 'other');
  expect(await repo.done('conformance', 0)).toEqual(refused(/out-of-order/));
  repo.git('switch', '--quiet', 'main');
  expect(await repo.step()).toBe('conformance');

  repo.write({ 'late.txt': 'nobody read this\n' });
  expect(await repo.done('conformance', 0)).toEqual(refused(/starts again at code_review \[tree-changed/));
  repo.write({ 'answer.txt': '41\n' });
  expect(await repo.done('code_review', 0)).toEqual(refused(/gates-not-green/));

  repo.edit('b3ubot.yaml', '"full"', '"verifier"');
  expect(await repo.done('code_review', 0)).toEqual(refused(/no-steps/));
});

test('a provider takes the steps, resumes at the one that failed, and `review` edits nothing', async () => {
  const repo = underFullReview({ reviewer: 'mock' });
  const says = (answer) => ({ text: JSON.stringify(answer) });
  const replies = {
    ...Object.fromEntries(READING.map((step) => [`${step}-1`, says({ produced: 0, findings: [] })])),
    'conformance-1': says({ produced: 1, findings: [{ summary: 'no test', file: 'answer.txt' }] }),
    'review-1': says({ verdict: 'pass-with-notes', reasons: ['fine'] }),
  };
  repo.script({ ...replies, 'structure-1': says({ findings: [] }) });
  expect(await inProject(repo, async (session) => review(await loadReviewForWriting(session)))).toMatchObject(
    {
      outcome: 'error',
      message: expect.stringMatching(/`produced`/),
    },
  );
  expect(await repo.step()).toBe('structure');
  expect((await inProject(repo, status)).next).toMatch(/^b3ubot verify .*b3ubot next/);

  repo.script(replies);
  const notes = [];
  const resumed = await inProject(
    repo,
    async (session) => review(await loadReviewForWriting(session)),
    {},
    { emit: ({ text }) => notes.push(text) },
  );
  expect(notes).toContain('The review was cut short, and resumes at structure, step 4 of 7.');
  expect(resumed).toMatchObject({ outcome: 'needs_person', message: 'the review has open findings: F1' });

  await repo.resolve('F1', 'dismissed', 'the gate is its test');
  expect(
    (await inProject(repo, async (session) => review(await loadReviewForWriting(session)))).outcome,
  ).toBe('green');
  const asked = repo.calls().map(({ scenario }) => scenario.replace('-1', ''));
  expect(asked).toEqual([...READING.toSpliced(3, 0, 'structure'), 'review']);
  expect(repo.calls().at(-2).prompt).toMatch(/# loose_ends.*F1 \(conformance\) answer.txt: no test/s);
});
