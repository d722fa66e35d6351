import { expect, test } from 'vitest';
import { isSameFault } from '../../src/review/record.ts';
import { stepsAffectedBy } from '../../src/review/reopen.ts';
import { review } from '../../src/review/review.ts';
import { REVIEW_STEPS } from '../../src/review/steps.ts';
import { loadReviewForWriting } from '../../src/units/review-stage.ts';
import { verify } from '../../src/units/verify.ts';
import { inProject } from '../support/in-process.ts';
import { reviewed } from '../support/review.ts';

const READING = REVIEW_STEPS.slice(0, -1);
const NO_NOTES = { summary: 'there are no notes', file: 'answer.txt', line: 1 };
const TOO_BIG = { summary: 'the answer is too big', file: 'answer.txt', line: 1 };

const finds = (...findings) => ({ text: JSON.stringify({ produced: findings.length, findings }) });
const rules = (verdict, ...reasons) => ({ text: JSON.stringify({ verdict, reasons }) });

/** A full review whose steps find nothing and whose verifier passes, but for these replies. */
function underReview(replies) {
  const repo = reviewed({ config: { review: 'full', reviewer: 'mock', provider: 'mock' } });
  const quiet = [1, 2, 3].flatMap((round) => [
    ...READING.map((step) => [`${step}-${round}`, finds()]),
    [`review-${round}`, rules('pass')],
  ]);
  repo.script({ ...Object.fromEntries(quiet), ...replies });
  let told = 0;
  return Object.assign(repo, {
    verify: (options) => inProject(repo, (session) => verify(session, undefined), options),
    /** The calls since this was last asked. */
    asked() {
      const calls = repo.calls().slice(told);
      told += calls.length;
      return calls.map(({ scenario }) => scenario);
    },
    promptOf: (scenario) => repo.calls().findLast((call) => call.scenario === scenario).prompt,
  });
}

test('a fault that three steps find is one finding, one repair, and one more reading by the first', async () => {
  const repo = underReview({
    'code_review-1': finds(NO_NOTES),
    'robustness-1': finds({ ...NO_NOTES, summary: 'There are no notes at all.' }),
    'loose_ends-1': finds({ summary: NO_NOTES.summary, file: './answer.txt' }),
    'repair-1': { files: { 'notes.txt': 'a note\n' } },
  });
  const { json } = await repo.run('verify --yes --json');
  expect(json).toMatchObject({ outcome: 'green', repairs: 1 });
  expect(json.review.findings).toMatchObject([
    { id: 'F1', status: 'fixed', also_in: ['robustness', 'loose_ends'] },
  ]);
  expect(repo.asked().slice(6)).toEqual(['repair-1', 'code_review-2', 'review-1']);
  expect(repo.promptOf('repair-1')).toMatch(/F1 .*there are no notes\n {2}Also: There are no notes at all/);
  expect(repo.promptOf('code_review-2')).toMatch(/only the edit below is new.*\+a note.*Check each.*F1/s);
  expect(repo.promptOf('review-1')).toMatch(/said to be fixed.*F1/s);
});

test('a repair that misses the fault leaves it open, within the budget, and a fix by hand costs no repair', async () => {
  const repo = underReview({
    'structure-1': finds(NO_NOTES),
    'structure-2': finds({ id: 'F1', file: 'answer.txt', summary: 'still nothing is noted' }),
    'repair-1': { files: { 'other.txt': 'beside the point\n' } },
  });
  expect(await repo.verify({ maxRepairs: 1 })).toMatchObject({
    outcome: 'needs_person',
    message: 'the gates passed, but the review has open findings: F1, and no repair is left',
  });
  expect(repo.asked().slice(6)).toEqual(['repair-1', 'structure-2']);

  repo.write({ 'notes.txt': 'a note\n' });
  expect(await repo.verify()).toMatchObject({ outcome: 'green', repairs: 0 });
  expect(repo.asked()).toEqual(['structure-3', 'review-1']);
});

test("the verifier is shown a provider's dismissal, and its reject stands", async () => {
  const repo = underReview({
    'code_review-1': finds(TOO_BIG),
    'repair-1': { text: 'I left it.\n\n**DISMISS F1:** 42 is what was asked for' },
    'review-1': rules('reject', 'F1 is a real fault'),
  });
  expect(await repo.verify({ maxRepairs: 1 })).toMatchObject({ outcome: 'needs_person', escalated: true });
  expect(repo.promptOf('review-1')).toMatch(
    /last word.*too big\n {2}Dismissed because: 42 is what was asked/s,
  );
});

test('several findings are resolved at once, or none of them is', async () => {
  const repo = underReview({ 'code_review-1': finds(NO_NOTES, TOO_BIG, { summary: 'a third' }) });
  await inProject(repo, async (session) => review(await loadReviewForWriting(session)));
  expect((await repo.run('findings resolve F1 F9 --dismiss no')).output).toContain('no finding F9');
  const { json } = await repo.run('findings resolve F1,F2 f3 . --dismiss meant --json');
  expect(json.findings.map(({ id, status }) => `${id} ${status}`)).toEqual([
    'F1 dismissed',
    'F2 dismissed',
    'F3 dismissed',
  ]);
  expect((await repo.verify()).outcome).toBe('green');
  expect(repo.promptOf('review-1').match(/Dismissed because: meant/g)).toHaveLength(3);
});

test('a line in a README reopens one step of a review that has cleared, and code reopens all', async () => {
  const repo = underReview({});
  await repo.verify();
  repo.asked();
  repo.write({ 'README.md': 'It answers.\n' });
  expect((await repo.verify()).outcome).toBe('green');
  expect(repo.asked()).toEqual(['coherence-2', 'review-2']);
  repo.write({ 'more.js': '' });
  await repo.verify();
  expect(repo.asked()).toHaveLength(7);
});

test.each([
  [['docs/a.rst', 'CHANGELOG'], ['coherence']],
  [['AGENTS.md'], ['conformance', 'coherence']],
  [['tests/data/expected.md'], ['code_review', 'conformance', 'loose_ends']],
  [['requirements.txt'], REVIEW_STEPS],
  [undefined, REVIEW_STEPS],
])('an edit to %s reopens %s', (paths, steps) => {
  expect(stepsAffectedBy(paths)).toEqual(steps);
});

test.each([
  ['in other words on its line', { summary: 'Mean of an empty list gives NaN.' }, true],
  ['on a line that an edit has moved', { line: 9, tree: 'later' }, true],
  ['in the same words on another line', { line: 9 }, false],
  ['in another file', { file: 'b.js' }, false],
  ['as another fault of its line', { summary: 'the sum overflows' }, false],
  ['of another function after an edit', { summary: 'median of an empty list is NaN', tree: 'later' }, false],
])('a finding that is reported again %s', (_, differences, isSame) => {
  const first = { step: 'code_review', round: 1, tree: 'first', file: 'a.js', line: 3 };
  const summary = 'mean of an empty list is NaN';
  expect(isSameFault({ ...first, summary }, { ...first, summary, step: 'robustness', ...differences })).toBe(
    isSame,
  );
});
