import { expect, test } from 'vitest';
import { budgetSpent } from '../../src/core/usage.ts';
import { outcomeOf, stopsThePass, VERDICTS } from '../../src/core/verdict.ts';
import { nextAction, repairableGates } from '../../src/verify/next-action.ts';

const gate = (verdict) => ({ verdict, weakened: [] });
const weakenedBy = (...edits) => ({
  verdict: 'weakened',
  weakened: edits.map((paths) => ({ edits: paths })),
});

const passOf = (gates) => ({ gates, tree: 'new', base: { tree: 'old' } });

test.each([
  [['pass'], 'done'],
  [['pass', 'fail', null], 'repair'],
  [['fail', 'error'], 'fix-environment'],
  [['fail', 'timeout'], 'fix-environment'],
  [['inherited', 'weakened'], 'settle-test-changes'],
  [['flaky', 'inherited'], 'settle-old-failures'],
  [['pass', 'flaky'], 'settle-flaky-tests'],
])('after %j comes %s', (verdicts, kind) => expect(nextAction(passOf(verdicts.map(gate))).kind).toBe(kind));

test.each([
  ['a failure', [gate('fail')], [], true],
  ['a failure beside an error', [gate('fail'), gate('error')], [], false],
  ["a person's test change", [weakenedBy(['t'])], ['s'], false],
  ["a provider's test change", [weakenedBy(['t', 'u'])], ['u'], true],
  [
    "a person's, in a file that a provider edited too",
    [{ verdict: 'weakened', weakened: [{ edits: ['t'], by_person: true }] }],
    ['t'],
    false,
  ],
  ["a test lost through a person's source", [weakenedBy([])], [], false],
  ["a test lost through a provider's source", [weakenedBy([])], ['s'], true],
])('whether a provider is asked to mend %s', (_, gates, providersFiles, isAsked) => {
  expect(repairableGates(passOf(gates), providersFiles).length > 0).toBe(isAsked);
});

test('a provider is told only of the losses that it caused', () => {
  const gates = [gate('inherited'), weakenedBy(['mine'], ['its'])];
  expect(repairableGates(passOf(gates), ['its'])).toEqual([weakenedBy(['its'])]);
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
