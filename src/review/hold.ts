import type { Session } from '../session/session.ts';
import type { Target } from '../verify/target.ts';
import { describeDue } from './due.ts';
import { reviewInstruction } from './instructions.ts';
import { reviewerHash, reviewerName } from './reviewer.ts';
import { ReviewState } from './state.ts';

export interface ReviewHold {
  /** The step that `b3ubot next` will name. It is the same for as long as the agent makes no progress. */
  step: string;
  /** Why the tree is held back, in one clause. */
  reason: string;
  /** The reviewer's reasons, or the open findings. */
  details: string[];
  /** Nothing that an agent may do would clear it, so sending one back is of no use. */
  needsPerson: boolean;
  next: string | undefined;
}

/**
 * Whether the config's review holds back the tree of a green pass. It runs no gate and calls no model. The
 * pass's base is noted, since `b3ubot next` must ask about the same change, whatever the agent has committed.
 */
export function reviewHold(session: Session, target: Target): ReviewHold | undefined {
  const state = ReviewState.load(session, target);
  const { due, unit } = state;
  const instruction = reviewInstruction(state);
  if (!instruction) return reviewerMismatch(state);
  if (!state.unit) state.pin(target.base.tree);

  const needsPerson = instruction.step === 'person' || unit?.state === 'DRAFTING';
  return {
    step: instruction.step,
    reason: describeDue(due, state.review),
    details: instruction.details,
    needsPerson,
    next: instruction.step === 'person' ? instruction.next : 'b3ubot next',
  };
}

/** `b3ubot review` reads the config on disk, where an agent could have named a kinder reviewer. */
function reviewerMismatch(state: ReviewState): ReviewHold | undefined {
  const { setup, by } = state.review.history.at(-1) ?? {};
  if (setup === undefined || setup === reviewerHash(state.config, reviewerName(state))) return undefined;
  return {
    step: 'person',
    reason: `it was passed by ${by}, which is not the reviewer as b3ubot.yaml had it when the work began`,
    details: [],
    needsPerson: true,
    next: `see that b3ubot.yaml is as you want it, then: ${state.command('review --again')}`,
  };
}
