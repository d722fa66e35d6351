import type { UsageLimit } from './errors.ts';
import type { Pass } from './gate-result.ts';
import type { ReviewStatus } from './review.ts';
import type { Applied, Narrative, Unit } from './unit.ts';
import type { Spending } from './usage.ts';
import type { Outcome } from './verdict.ts';

/** How a workflow ended. */
export interface Result {
  outcome: Outcome;
  unit?: Unit;
  message: string;
  /** What to type or do next. */
  next?: string;
  spending?: Spending;
  review?: ReviewStatus;
  /** The unit's narrative gates, once its machine gates are green. */
  narrative?: Narrative[];
  /** Whether a loop has ended with the matter in a person's hands. */
  escalated?: boolean;
  /** The usage limit that stopped it. */
  limit?: UsageLimit;
  /** A patch of work that was done in a private worktree, and is not in the person's tree. */
  attempt?: string;
}

/** The result of `check` and of `verify`. The counts are of this command alone. */
export interface VerifyResult extends Result {
  passes: Pass[];
  /** Repairs that were asked for, and those of them that were applied. */
  repairs: number;
  applied: Applied[];
  escalated: boolean;
  /** The data home. */
  evidence: string;
}
