import type { FinishedRun } from '../../model/observation.ts';
import type { Case, Facts, Need } from './facts.ts';
import { isComplete, type Red, redsOf, unmatched } from './reds.ts';

export interface Origins {
  /** New, or a target. */
  owed: Red[];
  inherited: Red[];
  waived: Red[];
}

export function sortByOrigin(reds: Red[], run: FinishedRun, { base }: Facts, matter: Case): Origins | Need {
  const treatment = matter.check.tier === 'T0' ? matter.findings : matter.tests;
  const allOwed = { owed: reds, inherited: [], waived: [] };
  if (reds.length === 0 || treatment === 'target') return allOwed;
  if (!base) return 'base';
  if (!base.isFaithful || base.run.ending !== 'finished') return allOwed;

  const owed = new Set(unmatched(reds, redsOf(base.run, matter.check.name)));
  const old = reds.filter((red) => !owed.has(red));
  // An old failure may be waived only where it cannot be hiding a new one.
  const hidesNothing = run.report.kind === 'exit' ? endedAlike(run, base.run) : isComplete(run);
  const isWaived = treatment === 'waived' && hidesNothing;
  return { owed: [...owed], inherited: isWaived ? [] : old, waived: isWaived ? old : [] };
}

function endedAlike(a: FinishedRun, b: FinishedRun): boolean {
  const withoutTimes = ({ excerpt }: FinishedRun): string => excerpt.replace(/\d+[.:]\d+|\d+ ?m?s\b/g, '');
  return a.exitCode === b.exitCode && withoutTimes(a) === withoutTimes(b);
}
