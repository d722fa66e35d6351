import { UserFacingError } from '../core/errors.ts';
import type { ReviewRuling } from '../core/review.ts';
import type { Provider } from '../providers/provider.ts';
import { now } from '../session/session.ts';
import { findEgress } from '../store/egress.ts';
import { readVerdict } from './answers.ts';
import { verdictQuestion } from './prompt.ts';
import { withRuling } from './record.ts';
import { askReviewer, reviewerHash } from './reviewer.ts';
import type { ReviewState } from './state.ts';

/** One verdict on the tree, recorded. `directed` is for one that a person asked for with `--again`. */
export async function askVerifier(state: ReviewState, reviewer: Provider, directed: boolean): Promise<void> {
  const answer = await askForVerdict(state, reviewer);
  const call = state.review.calls.find(({ id }) => id === state.review.awaited?.call)?.id;
  const ruling: ReviewRuling = {
    at: now(),
    tree: state.tree,
    ...answer,
    // A fallback may have answered.
    by: findEgress(state.session.workspace.home, call)?.provider ?? reviewer.label,
    setup: reviewerHash(state.config, reviewer.name),
    directed: directed || undefined,
    call,
  };
  state.save(withRuling(state.review, ruling));
  state.session.emit({ kind: 'ruling', ruling });
}

/** Fails closed: whatever is not a verdict is a reject. */
async function askForVerdict(
  state: ReviewState,
  reviewer: Provider,
): Promise<Pick<ReviewRuling, 'verdict' | 'reasons' | 'failed' | 'remedy'>> {
  const asked = state.review.history.filter(({ verdict }) => verdict !== 'override').length;
  const question = {
    scenario: `review-${asked + 1}`,
    task: 'an independent review',
    text: verdictQuestion(state),
  };
  try {
    return readVerdict(await askReviewer(state, reviewer, question));
  } catch (error) {
    // A usage limit says nothing of the change, so it counts as no reject.
    if (!(error instanceof UserFacingError) || error.limit) throw error;
    return {
      verdict: 'reject',
      reasons: [state.session.mask(error.message)],
      failed: true,
      remedy: error.next,
    };
  }
}
