import type { FinishedRun } from '../../model/observation.ts';
import type { Case, Facts, Need } from './facts.ts';
import { isComplete, type Red, redsOf, unmatched } from './reds.ts';

export interface Origins {
  /** New, or a target. */
  owed: Red[];
  inherited: Red[];
  waived: Red[];
  /** The old failures could be hiding a new one, so they cannot be waived. */
  mayHide?: boolean;
}

export function sortByOrigin(reds: Red[], run: FinishedRun, { base }: Facts, matter: Case): Origins | Need {
  const treatment = matter.check.tier === 'T0' ? matter.findings : matter.tests;
  const allOwed = { owed: reds, inherited: [], waived: [] };
  if (reds.length === 0 || treatment === 'target') return allOwed;
  if (!base) return 'base';
  if (!base.isFaithful || base.run.ending !== 'finished') return allOwed;

  const baseReds = redsOf(base.run, matter.check.name);
  const owed = new Set(unmatched(reds, baseReds));
  if (isCutShortAsBefore(reds, owed, baseReds)) owed.clear();
  const old = reds.filter((red) => !owed.has(red));
  const mayHide = run.report.kind === 'exit' ? !endedAlike(run, base.run) : !isComplete(run);
  const isWaived = treatment === 'waived' && !mayHide;
  return { owed: [...owed], inherited: isWaived ? [] : old, waived: isWaived ? old : [], mayHide };
}

/** Old failures that stop the run as they stopped the base's, such as a broken `conftest.py`, add no new one. */
function isCutShortAsBefore(reds: Red[], owed: ReadonlySet<Red>, baseReds: Red[]): boolean {
  const wasThere = ({ kind, message }: Red): boolean =>
    kind === 'defect' && baseReds.some((old) => old.message === message);
  return reds.length > owed.size && [...owed].every(wasThere);
}

function endedAlike(a: FinishedRun, b: FinishedRun): boolean {
  const withoutTimes = ({ excerpt }: FinishedRun): string => excerpt.replace(/\d+[.:]\d+|\d+ ?m?s\b/g, '');
  return a.exitCode === b.exitCode && withoutTimes(a) === withoutTimes(b);
}
