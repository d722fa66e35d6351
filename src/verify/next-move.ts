import { type GateResult, type Pass, passOutcome, type Weakening } from '../core/gate-result.ts';

export type Stop = 'cannot-run' | 'for-a-person' | 'no-provider' | 'no-repair-left';

export interface Means {
  hasProvider: boolean;
  repairsLeft: number;
  /** The files that a provider has changed in this unit. */
  providersFiles: readonly string[];
}

/** What follows a pass. A model is called only for what a change to the code can mend. */
export function nextMove(pass: Pass, means: Means): 'done' | 'repair' | Stop {
  if (passOutcome(pass) === 'green') return 'done';
  if (pass.gates.some(({ verdict }) => verdict === 'error' || verdict === 'timeout')) return 'cannot-run';
  if (repairableGates(pass, means.providersFiles).length === 0) return 'for-a-person';
  if (!means.hasProvider) return 'no-provider';
  return means.repairsLeft > 0 ? 'repair' : 'no-repair-left';
}

/** The gates that failed, and those that a provider weakened. A person's own test changes are theirs to settle. */
export function repairableGates({ gates }: Pass, providersFiles: readonly string[]): GateResult[] {
  const isProviders = ({ edits, by_person }: Weakening): boolean => {
    if (by_person) return false;
    return edits.length > 0 ? edits.some((path) => providersFiles.includes(path)) : providersFiles.length > 0;
  };
  return gates
    .map((gate) => ({ ...gate, weakened: gate.weakened.filter(isProviders) }))
    .filter(({ verdict, weakened }) => verdict === 'fail' || weakened.length > 0);
}
