import { UsageError } from '../core/errors.ts';
import { passOutcome } from '../core/gate-result.ts';
import { ADOPTED_ID, type Unit } from '../core/unit.ts';
import type { Session } from '../session/session.ts';
import { loadReviewState, passOn } from './current.ts';
import { isReviewed, type ReviewStatus } from './due.ts';
import { reviewerName } from './reviewer.ts';
import { objectionIn } from './run-review.ts';
import type { ReviewState } from './state.ts';
import { readReviews } from './store.ts';

/** Where the review stands if one is under way, and the command that resumes it if that is what comes next. */
export async function reviewStatus(
  session: Session,
  unit: Unit | undefined,
): Promise<{ review?: ReviewStatus; next?: string }> {
  const { home, branch } = session.workspace;
  if (readReviews(home, branch, unit?.id ?? ADOPTED_ID).length === 0) return {};
  try {
    const state = await loadReviewState(session, unit);
    if (!state.isWorthShowing) return {};
    return { review: state.status, next: resumption(state) };
  } catch (error) {
    // `status` answers even when the config cannot be read.
    if (error instanceof UsageError) return {};
    throw error;
  }
}

function resumption(state: ReviewState): string | undefined {
  const { due, config, unit } = state;
  const pass = passOn(state);
  const isGreen = pass !== undefined && passOutcome(pass) === 'green';
  if (!isGreen || !isReviewed(config) || (unit && unit.state !== 'VERIFYING')) return undefined;
  const verify = state.command('verify');
  if (due.kind === 'verifier' || due.kind === 'reflexion') return verify;
  if (due.kind === 'step' && due.open.length === 0 && reviewerName(state) !== undefined)
    return `${verify}   (or take that step yourself: ${state.command('next')})`;
  return objectionIn(state, verify)?.next;
}
