import { expect, test } from 'vitest';
import { budgetSpent } from '../../src/core/usage.ts';
import { outcomeOf, stopsThePass, VERDICTS } from '../../src/core/verdict.ts';
import { nextMove, repairableGates } from '../../src/verify/next-move.ts';

const gate = (verdict) => ({ verdict, weakened: [] });
const weakenedBy = (...edits) => ({
  verdict: 'weakened',
  weakened: edits.map((paths) => ({ edits: paths })),
});

test.each([
  ['green', [gate('pass')], { repairsLeft: 0 }, 'done'],
  ['a failure', [gate('pass'), gate('fail'), gate(null)], {}, 'repair'],
  ['a failure beside an error', [gate('fail'), gate('error')], {}, 'cannot-run'],
  ['a failure beside a timeout', [gate('fail'), gate('timeout')], {}, 'cannot-run'],
  ['flaky and inherited', [gate('flaky'), gate('inherited')], { hasProvider: false }, 'for-a-person'],
  ['no provider', [gate('fail')], { hasProvider: false, repairsLeft: 0 }, 'no-provider'],
  ['no repair left', [gate('fail')], { repairsLeft: 0 }, 'no-repair-left'],
  ["a person's test change", [weakenedBy(['t'])], { providersFiles: ['s'] }, 'for-a-person'],
  ["a provider's test change", [weakenedBy(['t', 'u'])], { providersFiles: ['u'] }, 'repair'],
  [
    "a person's, in a file that a provider edited too",
    [{ verdict: 'weakened', weakened: [{ edits: ['t'], by_person: true }] }],
    { providersFiles: ['t'] },
    'for-a-person',
  ],
  ["a test lost through a person's source", [weakenedBy([])], {}, 'for-a-person'],
  ["a test lost through a provider's source", [weakenedBy([])], { providersFiles: ['s'] }, 'repair'],
])('after %s', (_, gates, means, move) => {
  expect(nextMove({ gates }, { hasProvider: true, repairsLeft: 1, providersFiles: [], ...means })).toBe(move);
});

test('a provider is told only of the losses that it caused', () => {
  const gates = [gate('inherited'), weakenedBy(['mine'], ['its'])];
  expect(repairableGates({ gates }, ['its'])).toEqual([weakenedBy(['its'])]);
});

test.each([
  [['pass', 'pass'], 'green'],
  [[], 'error'],
  [['pass', null], 'error'],
  [['flaky', 'error', 'fail'], 'red'],
  [['weakened', 'timeout'], 'error'],
  [['weakened', 'error'], 'error'],
  [['pass', 'weakened'], 'needs_person'],
  [['inherited'], 'needs_person'],
  [['flaky'], 'needs_person'],
])('the outcome of %j is %s', (verdicts, outcome) => expect(outcomeOf(verdicts)).toBe(outcome));

test('a pass goes on after what needs a person', () => {
  expect(VERDICTS.filter(stopsThePass)).toEqual(['error', 'timeout', 'fail']);
});

const CALLS = [{ input_tokens: 60, output_tokens: 10, usd: 0.25 }, {}, { input_tokens: 30, usd: 0.25 }];

test.each([
  [undefined, CALLS, undefined],
  [{ tokens: 101, usd: 0.51 }, CALLS, undefined],
  [{ tokens: 100 }, CALLS, 'budget.tokens is spent (100 of 100)'],
  [{ tokens: 50 }, CALLS, 'budget.tokens is spent (100 of 50)'],
  [{ tokens: 101, usd: 0.5 }, CALLS, 'budget.usd is spent ($0.50 of $0.5)'],
  [{ tokens: 1, usd: 0.01 }, [{}], undefined],
  [{ tokens: 0 }, [], 'budget.tokens is spent (0 of 0)'],
  [{ usd: 0 }, [], 'budget.usd is spent ($0.00 of $0)'],
])('a budget of %j, after %j', (budget, calls, spent) => expect(budgetSpent({ budget }, calls)).toBe(spent));
