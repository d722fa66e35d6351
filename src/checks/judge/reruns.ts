import type { FinishedRun } from '../../model/observation.ts';
import type { Case, Facts, Need } from './facts.ts';
import { clears, isComplete, type Red, ranNothing, redsOf } from './reds.ts';

export interface Reruns {
  /** Red in a run of the whole gate, and passed in none. */
  steady: Red[];
  /** Red in one such run, and passed in the other. */
  flaky: Red[];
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
  const asTheyAre = { steady: reds, flaky: [], fullest: run };
  if (reds.length === 0 || check.tier === 'T0' || ranNothing(run)) return asTheyAre;

  if (runsTestsAlone && reds.every(({ kind }) => kind === 'test')) {
    if (!alone) return 'alone';
    if (!reds.some((red) => clears(alone, red))) return asTheyAre;
  }
  if (!again) return 'again';
  if (again.ending !== 'finished') return asTheyAre;

  const known = new Set(reds.map(({ id }) => id));
  const later = redsOf(again, check.name).filter(({ id }) => !known.has(id));
  const flaky = new Set([
    ...reds.filter((red) => clears(again, red)),
    ...later.filter((red) => clears(run, red)),
  ]);
  return {
    steady: [...reds, ...later].filter((red) => !flaky.has(red)),
    flaky: [...flaky],
    fullest: isComplete(again) || !isComplete(run) ? again : run,
  };
}
