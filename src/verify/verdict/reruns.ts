import { type FinishedRun, reportedTests } from '../../core/check-result.ts';
import type { Facts, JudgeOptions, NeededFact } from './facts.ts';
import { clearedBy, type Failure, isComplete, listFailures, ranNothing, testToFailure } from './failures.ts';

export interface Reruns {
  /** Red in a run of the whole gate, and passed in none. */
  steady: Failure[];
  /** Red in one such run, and passed in the other. */
  flaky: Failure[];
  /** The steady ones that passed by themselves. */
  passedAlone: Failure[];
  /** The run that says the most. */
  fullest: FinishedRun;
}

/** Failing tests run alone, and then the whole gate runs again if any of them passed. */
export function sortByReruns(
  run: FinishedRun,
  { alone, again }: Facts,
  { check, runsTestsAlone }: JudgeOptions,
): Reruns | NeededFact {
  const failures = listFailures(run, check.name);
  const asTheyAre = { steady: failures, flaky: retriedIn(run), passedAlone: [], fullest: run };
  if (failures.length === 0 || check.tier === 'T0' || ranNothing(run)) return asTheyAre;

  if (runsTestsAlone && failures.every(({ kind }) => kind === 'test')) {
    if (!alone) return 'alone';
    if (!failures.some(clearedBy(alone))) return asTheyAre;
  }
  if (!again) return 'again';
  if (again.ending !== 'finished') return asTheyAre;

  const known = new Set(failures.map(({ id }) => id));
  const later = listFailures(again, check.name).filter(({ id }) => !known.has(id));
  const flaky = new Set([...failures.filter(clearedBy(again)), ...later.filter(clearedBy(run))]);
  const steady = [...failures, ...later].filter((failure) => !flaky.has(failure));
  return {
    steady,
    flaky: [...flaky, ...retriedIn(again).filter(({ id }) => !known.has(id))],
    passedAlone: alone ? steady.filter((failure) => failure.kind === 'test').filter(clearedBy(alone)) : [],
    fullest: isComplete(again) || !isComplete(run) ? again : run,
  };
}

function retriedIn(run: FinishedRun): Failure[] {
  return reportedTests(run)
    .filter(({ retried }) => retried)
    .map(testToFailure);
}
