import { type CheckResult, type FinishedRun, reportedTests } from '../../core/check-result.ts';
import type { Facts, JudgeOptions, NeededFact } from './facts.ts';
import {
  describeFailure,
  type Failure,
  isComplete,
  isSameFailure,
  listFailures,
  unmatched,
} from './failures.ts';

export interface Origins {
  /** New, or a target. */
  owed: Failure[];
  inherited: Failure[];
  waived: Failure[];
  /** The old failures could be hiding a new one, so they cannot be waived. */
  mayHide?: boolean;
}

export function sortByOrigin(
  failures: Failure[],
  run: FinishedRun,
  facts: Facts,
  options: JudgeOptions,
): Origins | NeededFact {
  const { base } = facts;
  const treatment = options.check.tier === 'T0' ? options.findings : options.tests;
  const allOwed = { owed: failures, inherited: [], waived: [] };
  if (failures.length === 0 || treatment === 'target') return allOwed;
  if (!base) return 'base';
  if (!base.isFaithful || base.run.ending !== 'finished') return allOwed;

  const baseFailures = listFailures(base.run, options.check.name);
  const reruns = [facts.run, facts.alone, facts.again].flatMap((each) => each ?? []);
  const owed = new Set([
    ...unmatched(failures, baseFailures),
    ...failingOtherwise(failures, base.run, reruns),
  ]);
  if (isCutShortAsBefore(failures, owed, baseFailures)) owed.clear();
  const old = failures.filter((failure) => !owed.has(failure));
  const mayHide = run.report.kind === 'exit' ? !endedAlike(run, base.run, reruns) : !isComplete(run);
  const isWaived = treatment === 'waived' && !mayHide;
  return { owed: [...owed], inherited: isWaived ? [] : old, waived: isWaived ? old : [], mayHide };
}

/** Old failures that stop the run as they stopped the base's, such as a broken `conftest.py`, add no new one. */
function isCutShortAsBefore(
  failures: Failure[],
  owed: ReadonlySet<Failure>,
  baseFailures: Failure[],
): boolean {
  const wasThere = ({ kind, message }: Failure): boolean =>
    kind === 'defect' && baseFailures.some((old) => old.message === message);
  return failures.length > owed.size && [...owed].every(wasThere);
}

/** The tests that were red on the base, and now fail in another way. */
function failingOtherwise(
  failures: readonly Failure[],
  base: FinishedRun,
  runs: readonly CheckResult[],
): Failure[] {
  const [old, later] = [indexFailures(base), runs.map(indexFailures)];
  return failures.filter(({ kind, id }) => {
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

function indexFailures(run: CheckResult): Map<string, string> {
  const failed = reportedTests(run).filter(({ status }) => status === 'failed');
  return new Map(failed.map((test) => [test.id, describeFailure(test)]));
}

function endedAlike(run: FinishedRun, base: FinishedRun, runs: readonly CheckResult[]): boolean {
  const alike = [run, ...runs].filter((each) => each.ending === 'finished' && each.exitCode === run.exitCode);
  return (
    run.exitCode === base.exitCode &&
    isSameFailure(
      base.excerpt,
      alike.map(({ excerpt }) => excerpt),
    )
  );
}
