import { type FinishedRun, type Observation, testsOf } from '../../model/observation.ts';
import type { Case, Facts, Need } from './facts.ts';
import { clears, isComplete, type Red, ranNothing, redsOf } from './reds.ts';

export interface Reruns {
  /** Red in a run of the whole gate, and passed in none. */
  steady: Red[];
  /** Red in one such run, and passed in the other. */
  flaky: Red[];
  /** The steady ones that passed by themselves. */
  passedAlone: Red[];
  /** The run that says the most. */
  fullest: FinishedRun;
}

/** Failing tests run alone, and then the whole gate runs again if any of them passed. */
export function sortByReruns(
  run: FinishedRun,
  { alone, again }: Facts,
  { check, runsTestsAlone }: Case,
): Reruns | Need {
  const reds = redsOf(run, check.name);
  const asTheyAre = { steady: reds, flaky: retriedIn(run), passedAlone: [], fullest: run };
  if (reds.length === 0 || check.tier === 'T0' || ranNothing(run)) return asTheyAre;

  if (runsTestsAlone && reds.every(({ kind }) => kind === 'test')) {
    if (!alone) return 'alone';
    if (!reds.some(clearedBy(alone))) return asTheyAre;
  }
  if (!again) return 'again';
  if (again.ending !== 'finished') return asTheyAre;

  const known = new Set(reds.map(({ id }) => id));
  const later = redsOf(again, check.name).filter(({ id }) => !known.has(id));
  const flaky = new Set([...reds.filter(clearedBy(again)), ...later.filter(clearedBy(run))]);
  const steady = [...reds, ...later].filter((red) => !flaky.has(red));
  return {
    steady,
    flaky: [...flaky, ...retriedIn(again).filter(({ id }) => !known.has(id))],
    passedAlone: alone ? steady.filter((red) => red.kind === 'test').filter(clearedBy(alone)) : [],
    fullest: isComplete(again) || !isComplete(run) ? again : run,
  };
}

/** `clears` for many reds, which reads the run's tests once. */
export function clearedBy(run: Observation): (red: Red) => boolean {
  const passed = new Set(testsOf(run).flatMap(({ id, status }) => (status === 'passed' ? id : [])));
  return (red) => (red.kind === 'test' ? passed.has(red.id) : clears(run, red));
}

function retriedIn(run: FinishedRun): Red[] {
  return testsOf(run)
    .filter(({ retried }) => retried)
    .map(({ id, message = 'failed', file, line, details }) => ({
      kind: 'test',
      id,
      message,
      file,
      line,
      details,
      signs: [id],
    }));
}
