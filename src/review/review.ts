import { UsageError } from '../core/errors.ts';
import type { Result, VerifyResult } from '../core/result.ts';
import type { ReviewRuling } from '../core/review.ts';
import { totalSpending } from '../core/usage.ts';
import { chosenProvider } from '../providers/call.ts';
import { now } from '../session/session.ts';
import { describeDue, isReviewed, isSettled } from './due.ts';
import { nameReviewer } from './instructions.ts';
import { withRuling } from './record.ts';
import { reviewerName } from './reviewer.ts';
import { type ReviewBlock, runReview } from './run-review.ts';
import type { ReviewState } from './state.ts';
import { notGreen } from './state.ts';

/** What only a person may ask for. */
export interface ReviewFlags {
  again?: boolean;
  override?: string;
}

/** Reviews a green tree, and changes neither it nor the unit's state. With `review: off`, the verifier alone. */
export async function review(
  state: ReviewState,
  direction: ReviewFlags = {},
): Promise<Result | VerifyResult> {
  const { session } = state;
  if (direction.override !== undefined) return override(state, direction.override);

  const isDirected = direction.again === true;
  const reviewer = await chosenProvider(
    session,
    state.config,
    session.options.provider ?? reviewerName(state),
  );
  if (!reviewer && (isDirected || !isSettled(state.due))) {
    const next = state.due.kind === 'step' ? `; to take the steps yourself: ${state.command('next')}` : '';
    throw new UsageError(
      'no reviewer is named, and b3ubot never picks one by itself',
      nameReviewer(state.command('review')) + next,
    );
  }
  const checked = await notGreen(state);
  if (checked) return { ...checked, message: `${checked.message}, so nothing was reviewed` };

  const block = await runReview(state, { reviewer, again: state.command('review'), isDirected });
  const earlier = session.calls.length === 0 ? ' already; `--again` asks for another verdict' : '';
  return ended(state, block && withRetry(state, block), describeDue(state.due, state.review) + earlier);
}

/** Lets this one tree past the review. It says nothing of the gates, which must still be green. */
function override(state: ReviewState, reason: string): Result {
  const { session, tree, config } = state;
  if (state.due.kind === 'nothing' || !(isReviewed(config) || state.isUnderWay))
    throw new UsageError(
      'no review holds this tree back, so there is nothing to override',
      state.command('verify'),
    );
  const ruling: ReviewRuling = {
    at: now(),
    tree,
    verdict: 'override',
    reasons: [session.mask(reason)],
    by: 'a person',
  };
  state.save(withRuling(state.review, ruling));
  return ended(state, undefined, 'the review is overridden for this tree, and your reason is recorded');
}

/** `review` edits nothing, so the Reflexion that a first reject earns is `verify`'s, or the author's own. */
function withRetry(state: ReviewState, block: ReviewBlock): ReviewBlock {
  if (state.due.kind !== 'reflexion') return block;
  const next = `mend it, then: ${state.command('review')}   (or have a provider mend it: ${state.command('verify')})`;
  return { ...block, next, escalated: false };
}

function ended(state: ReviewState, block: ReviewBlock | undefined, cleared: string): Result {
  const { unit, status, session } = state;
  const ending = block ?? { outcome: 'green', message: cleared, next: unit && state.command('verify') };
  return { ...ending, unit, review: status, spending: totalSpending(session.calls) };
}
