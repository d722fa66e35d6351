import { type CheckResult, reportedTests, type Suspect } from '../../core/check-result.ts';
import type { Facts, JudgeOptions, NeededFact, TreeRun } from './facts.ts';
import type { Failure } from './failures.ts';
import { type Origins, sortByOrigin } from './inherited.ts';
import { clearedBy, type Reruns } from './reruns.ts';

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
  const failed = new Set(reportedTests(run).flatMap(({ id, status }) => (status === 'failed' ? id : [])));
  return isFaithful ? failures.filter(({ id }) => failed.has(id)) : [];
}
