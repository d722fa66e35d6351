import { UsageError } from '../../core/errors.ts';
import type { Unit } from '../../core/unit.ts';
import { isReviewed } from '../../review/due.ts';
import { sentence, toReviewEvidence } from '../../review/evidence.ts';
import { ReviewState } from '../../review/state.ts';
import { readJudgingConfig } from '../../session/config.ts';
import type { Session } from '../../session/session.ts';
import type { Evidence } from './evidence.ts';

/** The evidence with its review. Green gates that a review holds back are not green. */
export function withReview(session: Session, unit: Unit | undefined, evidence: Evidence): Evidence {
  const state = tryLoadReviewState(session, unit, evidence);
  // `check` asks for no review, so one that was never begun says nothing against it.
  const wasVerified = Boolean(evidence.passes.at(-1)?.number) && unit?.state === 'VERIFYING';
  if (!state || !(state.isWorthShowing || (wasVerified && isReviewed(state.config)))) return evidence;

  const review = toReviewEvidence(state.status);
  const calls = [...evidence.calls, ...state.review.calls].sort((a, b) => a.id.localeCompare(b.id));
  const isHeld = evidence.outcome === 'green' && !review.cleared && isReviewed(state.config);
  if (!isHeld) return { ...evidence, review, calls };
  const outcome = state.due.kind === 'failed' ? 'error' : 'needs_person';
  return { ...evidence, review, calls, outcome, caveat: sentence(review.detail) };
}

/** A report is still made when the config cannot be read. */
function tryLoadReviewState(
  session: Session,
  unit: Unit | undefined,
  { base, tree }: Evidence,
): ReviewState | undefined {
  if (!base || tree === null) return undefined;
  try {
    const { workspace } = session;
    const head = workspace.git.lookUp(['rev-parse', '--revs-only', 'HEAD']).toString().trim() || undefined;
    return ReviewState.load(session, {
      workspace,
      unit,
      config: readJudgingConfig(workspace, unit),
      base,
      tree,
      head,
    });
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}
