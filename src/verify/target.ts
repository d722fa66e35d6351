import type { Gate } from '../core/check.ts';
import type { Config } from '../core/config/schema.ts';
import type { Base, ReportedFailure } from '../core/gate-result.ts';
import type { InheritedMode, Unit } from '../core/unit.ts';
import { isAdopted } from '../core/unit.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';

/** What is being judged, and by which rules. `check`, `verify`, the review and the hooks all start from one. */
export interface Target {
  workspace: Workspace;
  base: Base;
  tree: string;
  /** Whether `tree` is one that the disk may not hold: the index's, or a proposal's. */
  isOffDisk?: boolean;
  head?: string;
  config: Config;
  /** A unit with a step, or the adopted working tree while a provider's repairs stand in it. */
  unit?: Unit;
  /** That unit's step file. Reading it refuses a step that was edited after it was ratified. */
  step?: { readGates(): Gate[]; readText(): string };
  /** The look at the disk that gave `tree`, which saves the first pass another. */
  snapshot?: Snapshot;
  /** More trees whose tests must still hold, beside the base. */
  heldTo?: readonly string[];
  /** How to treat what is red on the base too. `key` names all that `isTarget` goes by. */
  oldFailures?: {
    mode: InheritedMode;
    key: string;
    isTarget(failure: ReportedFailure, output: string): boolean;
  };
}

/** The target's unit, unless that is only the adopted working tree. */
export function namedUnit({ unit }: Pick<Target, 'unit'>): Unit | undefined {
  return unit && !isAdopted(unit) ? unit : undefined;
}
