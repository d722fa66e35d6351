import type { Check, Gate } from '../core/check.ts';
import type { Dag } from '../core/dag.ts';
import type { Executor } from './executor/executor.ts';
import type { VerdictPolicy } from './verdict/facts.ts';

/** A gate, with the check that stood in its place on the base if that was another. */
export interface PlannedGate extends Gate {
  formerly?: Check;
  /** Whether other gates took that check's place too, each with a part of its tests. */
  sharesFormer?: boolean;
  /** Whether the change itself made it a gate. */
  isNew?: boolean;
}

/** A tree whose tests must still hold: the base, or one that a provider was asked to mend. */
export interface Reference {
  tree: string;
  /** Files that a provider had changed in it. Putting one back as the base has it weakens nothing. */
  providersFiles: readonly string[];
}

/** What the gates of one pass have in common. */
export interface RunContext {
  executor: Executor;
  checks: readonly Check[];
  tree: string;
  /** Whether the workspace holds `tree`. If not, every run is in a copy. */
  isOnDisk: boolean;
  base: string;
  held: readonly Reference[];
  /** The trees that failed a pass and were given to a provider to repair. */
  repaired: readonly string[];
  /** The files that differ between the base and the tree. */
  changed: readonly string[];
  /** Names the ignored files and the packages, which a copy of any tree gets too. */
  unjudged: string;
  policy: VerdictPolicy;
  protect: readonly string[];
  /** The oracles' files and folders inside the workspace. */
  heldOut: readonly string[];
  prove?: ProofRequest;
  /** Whether runs that were kept may stand in for new ones. */
  reusesRuns: boolean;
  /** Whether that holds for the judged tree too. */
  reusesResults: boolean;
  /** Whether one confirmed failure is answer enough, as it is for a hook. */
  stopsAtRed: boolean;
  /** `--why`: each gate says what made it run. */
  explains: boolean;
  /** Whether a check from CI that cannot run here is listed instead. One that a step names is owed. */
  mayLeaveOut: boolean;
}

/** Why a pass is made. */
export interface RunOptions {
  /** A `trial` runs every gate and leaves no row. Only a `check` reuses passes, and only `verify` asks. */
  kind: 'check' | 'verify' | 'trial';
  title: string;
  number: number;
  publishDag?(dag: Dag): void;
}

/** What a pass is to find out about the tests of each suite. */
export interface ProofRequest {
  /** `--prove`: every added test and every changed function is tried. */
  isThorough: boolean;
  /** The tests that a plan names. */
  named: readonly string[];
  /** Whether the plan needs any one test that proves something. */
  needsOne: boolean;
}
