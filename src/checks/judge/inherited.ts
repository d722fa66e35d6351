import { type FinishedRun, type Observation, testsOf } from '../../model/observation.ts';
import type { Case, Facts, Need } from './facts.ts';
import { isComplete, type Red, redsOf, unmatched } from './reds.ts';
import { describeFailure, isSameFailure } from './same-failure.ts';

export interface Origins {
  /** New, or a target. */
  owed: Red[];
  inherited: Red[];
  waived: Red[];
  /** The old failures could be hiding a new one, so they cannot be waived. */
  mayHide?: boolean;
}

export function sortByOrigin(reds: Red[], run: FinishedRun, facts: Facts, matter: Case): Origins | Need {
  const { base } = facts;
  const treatment = matter.check.tier === 'T0' ? matter.findings : matter.tests;
  const allOwed = { owed: reds, inherited: [], waived: [] };
  if (reds.length === 0 || treatment === 'target') return allOwed;
  if (!base) return 'base';
  if (!base.isFaithful || base.run.ending !== 'finished') return allOwed;

  const baseReds = redsOf(base.run, matter.check.name);
  const reruns = [facts.run, facts.alone, facts.again].flatMap((each) => each ?? []);
  const owed = new Set([...unmatched(reds, baseReds), ...failingOtherwise(reds, base.run, reruns)]);
  if (isCutShortAsBefore(reds, owed, baseReds)) owed.clear();
  const old = reds.filter((red) => !owed.has(red));
  const mayHide = run.report.kind === 'exit' ? !endedAlike(run, base.run, reruns) : !isComplete(run);
  const isWaived = treatment === 'waived' && !mayHide;
  return { owed: [...owed], inherited: isWaived ? [] : old, waived: isWaived ? old : [], mayHide };
}

/** Old failures that stop the run as they stopped the base's, such as a broken `conftest.py`, add no new one. */
function isCutShortAsBefore(reds: Red[], owed: ReadonlySet<Red>, baseReds: Red[]): boolean {
  const wasThere = ({ kind, message }: Red): boolean =>
    kind === 'defect' && baseReds.some((old) => old.message === message);
  return reds.length > owed.size && [...owed].every(wasThere);
}

/** The tests that were red on the base, and now fail in another way. */
function failingOtherwise(reds: readonly Red[], base: FinishedRun, runs: readonly Observation[]): Red[] {
  const [old, later] = [indexFailures(base), runs.map(indexFailures)];
  return reds.filter(({ kind, id }) => {
    const before = kind === 'test' ? old.get(id) : undefined;
    return (
      before !== undefined &&
      !isSameFailure(
        before,
        later.flatMap((run) => run.get(id) ?? []),
      )
    );
  });
}

function indexFailures(run: Observation): Map<string, string> {
  const failed = testsOf(run).filter(({ status }) => status === 'failed');
  return new Map(failed.map((test) => [test.id, describeFailure(test)]));
}

function endedAlike(run: FinishedRun, base: FinishedRun, runs: readonly Observation[]): boolean {
  const alike = [run, ...runs].filter((each) => each.ending === 'finished' && each.exitCode === run.exitCode);
  return (
    run.exitCode === base.exitCode &&
    isSameFailure(
      base.excerpt,
      alike.map(({ excerpt }) => excerpt),
    )
  );
}
