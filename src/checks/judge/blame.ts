import { type Observation, type Suspect, testsOf } from '../../model/observation.ts';
import type { Case, Facts, KeptRun, Need } from './facts.ts';
import { type Origins, sortByOrigin } from './inherited.ts';
import type { Red } from './reds.ts';
import { clearedBy, type Reruns } from './reruns.ts';

/**
 * Sorts the steady failures by whose they are. Those that may have a cause outside the change are tried on the
 * base as the machine is now. Where such a cause is confirmed and no real failure is left, it is the answer.
 */
export function assignBlame(reruns: Reruns, facts: Facts, matter: Case): Origins | Suspect | Need {
  const { steady, passedAlone, fullest } = reruns;
  const { baseNow } = facts;
  const suspects = [facts.run, facts.again].flatMap(suspectsIn);
  const suspected = new Set(suspects.flatMap(({ ids }) => ids));
  const inDoubt = passedAlone.length > 0 || steady.some(({ id }) => suspected.has(id));
  if (inDoubt && !baseNow) return 'baseNow';

  const origins = sortByOrigin(steady, fullest, { ...facts, base: baseNow ?? facts.base }, matter);
  if (typeof origins === 'string' || !baseNow) return origins;

  const causes = confirmedCauses(suspects, steady, baseNow.run, matter);
  const unstable = new Set(matter.isBase ? [] : failingOn(baseNow, passedAlone));
  const isExcused = (red: Red): boolean => causes.has(red) || unstable.has(red);
  const owed = origins.owed.filter((red) => !isExcused(red));
  const inherited = [...origins.inherited, ...origins.owed.filter(isExcused)];
  const troubled = inherited.find((red) => causes.has(red));
  // Trouble spreads: beside it, only a test that passed on the base under the same trouble is surely broken.
  const cause = troubled && !owed.some(clearedBy(baseNow.run)) ? causes.get(troubled) : undefined;
  return cause ?? { ...origins, owed, inherited };
}

function suspectsIn(run: Observation | undefined): Suspect[] {
  return run?.ending === 'finished' ? (run.suspects ?? []) : [];
}

/** Trouble that the base shows too is the machine's. A test that passed there without a variable needs none. */
function confirmedCauses(
  suspects: readonly Suspect[],
  reds: readonly Red[],
  base: Observation,
  { baseKnows }: Case,
): Map<Red, Suspect> {
  const passedOnBase = clearedBy(base);
  const onBase = new Set(suspectsIn(base).map(({ kind }) => kind));
  const causes = new Map<Red, Suspect>();
  for (const suspect of suspects) {
    const isVariable = suspect.kind === 'variable';
    if (!isVariable && base.ending === 'finished' && !onBase.has(suspect.kind)) continue;
    const ids = new Set(suspect.ids);
    for (const red of reds) {
      if (!ids.has(red.id)) continue;
      // A gate that lists no tests may have gained one that needs a new variable.
      const isDisproved =
        isVariable && passedOnBase(red) && (red.kind === 'test' || baseKnows?.(suspect.variables ?? []));
      if (!isDisproved) causes.set(red, suspect);
    }
  }
  return causes;
}

function failingOn({ run, isFaithful }: KeptRun, reds: readonly Red[]): Red[] {
  const failed = new Set(testsOf(run).flatMap(({ id, status }) => (status === 'failed' ? id : [])));
  return isFaithful ? reds.filter(({ id }) => failed.has(id)) : [];
}
