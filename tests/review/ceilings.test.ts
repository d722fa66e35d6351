import fc from 'fast-check';
import { expect, test } from 'vitest';
import { REVIEW_HOLDS } from '../../src/hooks/conversation.ts';
import { endTurn } from '../../src/hooks/stop.ts';
import { review } from '../../src/review/review.ts';
import { loadReviewForWriting } from '../../src/units/review-stage.ts';
import { verify } from '../../src/units/verify.ts';
import { inProject } from '../support/in-process.ts';
import { reviewed } from '../support/review.ts';

/** What the reviewer does on each call, and the builder on each Reflexion. */
const answer = fc.constantFrom('reject', 'reject', 'reject', 'reject', 'garbled', 'pass');
const repair = fc.constantFrom('edits', 'edits', 'idles', 'gives up');
const deed = fc.constantFrom(
  'verify',
  'verify',
  'verify, no repair',
  'review',
  'again',
  'stop',
  'stop',
  'edit',
  'commit',
);
const story = fc.record({
  answers: fc.array(answer, { minLength: 24, maxLength: 24 }),
  repair,
  // Each story ends by pressing on, so that even a few of them meet the ceiling.
  deeds: fc
    .array(deed, { minLength: 7, maxLength: 7 })
    .map((deeds) => [...deeds, 'edit', 'review', 'edit', 'review', 'verify']),
});

const REPAIRS = { edits: { files: { 'notes.txt': 'mended\n' } }, idles: {}, 'gives up': { give_up: 'no' } };

test('no run of verdicts, reruns and hook calls passes a ceiling, or earns a second Reflexion', async () => {
  const seen = { ceilings: 0, reflexions: 0, holds: 0 };
  await fc.assert(
    fc.asyncProperty(story, async (told) => {
      const { rejects, reflexions, holds } = await play(told);
      seen.ceilings += Number(rejects >= 3);
      seen.reflexions += reflexions;
      seen.holds += holds;
    }),
    { seed: 21, numRuns: Number(process.env.B3UBOT_PROPERTY_RUNS ?? 4), endOnFailure: true },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});

/** Plays until the work is cleared. The counts come from the egress records, not from the review's own. */
async function play({ answers, repair, deeds }) {
  const repo = reviewed({ config: { provider: 'mock', reviewer: 'mock' } });
  const verdicts = answers.map((verdict, at) => [`review-${at + 1}`, { text: JSON.stringify({ verdict }) }]);
  const repairs = [1, 2, 3].map((number) => [`repair-${number}`, REPAIRS[repair]]);
  repo.script(Object.fromEntries([...verdicts, ...repairs]));
  const call = { payload: { conversation: 'one' } };
  const stop = async () =>
    (await inProject(repo, (session) => endTurn(session, call, undefined, [repo.root]))).end;
  const act = {
    verify: () => inProject(repo, (session) => verify(session, undefined)),
    'verify, no repair': () => inProject(repo, (session) => verify(session, undefined), { maxRepairs: 0 }),
    review: () => inProject(repo, async (session) => review(await loadReviewForWriting(session))),
    again: () =>
      inProject(repo, async (session) => review(await loadReviewForWriting(session), { again: true })),
    stop,
    edit: (at) => repo.write({ 'more.txt': `${at}\n` }),
    // An agent's commit, which the Stop hook sees.
    commit: () => repo.commit() ?? stop(),
  };
  const calls = (kind) => repo.calls().filter(({ scenario }) => scenario.startsWith(kind));
  const said = () => calls('review').map(({ reply }) => JSON.parse(reply.text).verdict);
  const rejects = () => said().filter((verdict) => verdict === 'reject').length;

  let holds = Number((await stop()).kind === 'held');
  for (const [at, name] of deeds.entries()) {
    const before = { calls: said().length, rejects: rejects() };
    const result = await act[name](at);
    holds += Number(result?.kind === 'held');

    if (name === 'again') expect(said().length).toBe(before.calls + 1);
    else if (before.rejects >= 3) expect(said().length).toBe(before.calls);
    else expect(rejects()).toBeLessThanOrEqual(3);
    expect(calls('repair').length).toBeLessThanOrEqual(1);
    expect(holds).toBeLessThanOrEqual(REVIEW_HOLDS.inAll);
    if (said().at(-1) === 'pass') break;
    expect((result?.judgement ?? result)?.outcome).not.toBe('green');
  }
  return { rejects: rejects(), reflexions: calls('repair').length, holds };
}
