import type { Dag } from '../../model/dag.ts';
import type { Unit } from '../../model/unit.ts';
import type { Snapshot } from '../../workspace/snapshot.ts';

/** Why a pass is made, and for which unit. */
export interface Occasion {
  /** A `trial` runs every gate and leaves no row. Only a `check` reuses passes, and only `verify` asks. */
  kind: 'check' | 'verify' | 'trial';
  title: string;
  unit: Unit | undefined;
  number: number;
  /** The working tree, if it was looked at just now. */
  snapshot?: Snapshot;
  publishDag?(dag: Dag): void;
}
