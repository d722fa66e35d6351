import {
  type CheckResult,
  type FinishedRun,
  idsWithStatus,
  reportedTests,
  type Suspect,
} from '../../core/check-result.ts';
import type { Facts, JudgeOptions, NeededFact, TreeRun } from './facts.ts';
import {
  clearedBy,
  describeFailure,
  type Failure,
  isComplete,
  isSameFailure,
  listFailures,
  unmatched,
} from './failures.ts';
import type { Reruns } from './reruns.ts';

/**
 * Sorts the steady failures by whose they are. Those that may have a cause outside the change are tried on the
 * base as the machine is now. Where such a cause is confirmed and no real failure is left, it is the answer.
 */
export function assignBlame(
  reruns: Reruns,
  facts: Facts,
  options: JudgeOptions,
): Origins | Suspect | NeededFact {
  const { steady, passedAlone, fullest } = reruns;
  const { baseNow } = facts;
  const suspects = [facts.run, facts.again].flatMap(suspectsIn);
  const suspected = new Set(suspects.flatMap(({ ids }) => ids));
  const inDoubt = passedAlone.length > 0 || steady.some(({ id }) => suspected.has(id));
  if (inDoubt && !baseNow) return 'baseNow';

  const origins = sortByOrigin(steady, fullest, { ...facts, base: baseNow ?? facts.base }, options);
  if (typeof origins === 'string' || !baseNow) return origins;

  const causes = confirmedCauses(suspects, steady, baseNow.run, options);
  // A confined base has ports and a temporary folder of its own, so it misses the trouble with the machine's.
  const unseen = suspects.filter(({ kind }) => kind === 'port' || kind === 'disk');
  const unexplained = steady.filter((failure) => !causes.has(failure));
  if (baseNow.run.confined && !facts.run.confined) {
    for (const suspect of unseen) {
      const failures = unexplained.filter(({ id }) => suspect.ids.includes(id));
      if (failures.length === 0 || (suspect.kind === 'port' && options.choseBusyPort?.())) continue;
      if (!facts.control) return 'control';
      for (const failure of failures.filter(clearedBy(facts.control))) causes.set(failure, suspect);
    }
  }
  const unstable = new Set(options.isBase ? [] : failingOn(baseNow, passedAlone));
  const isExcused = (failure: Failure): boolean => causes.has(failure) || unstable.has(failure);
  const owed = origins.owed.filter((failure) => !isExcused(failure));
  const inherited = [...origins.inherited, ...origins.owed.filter(isExcused)];
  const troubled = inherited.find((failure) => causes.has(failure));
  // Trouble spreads: beside it, only a test that passed on the base under the same trouble is surely broken.
  const cause = troubled && !owed.some(clearedBy(baseNow.run)) ? causes.get(troubled) : undefined;
  return cause ?? { ...origins, owed, inherited };
}

function suspectsIn(run: CheckResult | undefined): Suspect[] {
  return run?.ending === 'finished' ? (run.suspects ?? []) : [];
}

/** Trouble that the base shows too is the machine's. A test that passed there without a variable needs none. */
function confirmedCauses(
  suspects: readonly Suspect[],
  failures: readonly Failure[],
  base: CheckResult,
  { baseKnows }: JudgeOptions,
): Map<Failure, Suspect> {
  const passedOnBase = clearedBy(base);
  const onBase = new Set(suspectsIn(base).map(({ kind }) => kind));
  const causes = new Map<Failure, Suspect>();
  for (const suspect of suspects) {
    const isVariable = suspect.kind === 'variable';
    if (!isVariable && base.ending === 'finished' && !onBase.has(suspect.kind)) continue;
    const ids = new Set(suspect.ids);
    for (const failure of failures) {
      if (!ids.has(failure.id)) continue;
      // A gate that lists no tests may have gained one that needs a new variable.
      const isDisproved =
        isVariable &&
        passedOnBase(failure) &&
        (failure.kind === 'test' || baseKnows?.(suspect.variables ?? []));
      if (!isDisproved) causes.set(failure, suspect);
    }
  }
  return causes;
}

function failingOn({ run, isFaithful }: TreeRun, failures: readonly Failure[]): Failure[] {
  const failed = idsWithStatus(run, 'failed');
  return isFaithful ? failures.filter(({ id }) => failed.has(id)) : [];
}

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
  for (const failure of options.check.tier === 'T0' ? [] : failures)
    if (!owed.has(failure) && options.isTarget?.(failure, run.excerpt)) owed.add(failure);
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
