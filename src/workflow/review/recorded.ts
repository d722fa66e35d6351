import type { Evidence } from '../../model/evidence/evidence.ts';
import { Refusal } from '../../model/problem.ts';
import { isReviewed } from '../../model/review/due.ts';
import { reviewEvidenceOf } from '../../model/review/evidence.ts';
import { sentence } from '../../model/review/wording.ts';
import type { Unit } from '../../model/unit.ts';
import { judgingConfig } from '../config.ts';
import type { Session } from '../session.ts';
import { Docket } from './docket.ts';

/** The evidence with its review. Green gates that a review holds back are not green. */
export function withReview(session: Session, unit: Unit | undefined, evidence: Evidence): Evidence {
  const docket = docketFor(session, unit, evidence);
  // `check` asks for no review, so one that was never begun says nothing against it.
  const wasVerified = Boolean(evidence.passes.at(-1)?.number) && unit?.state === 'VERIFYING';
  if (!docket || !(docket.isWorthShowing || (wasVerified && isReviewed(docket.config)))) return evidence;

  const review = reviewEvidenceOf(docket.standing);
  const calls = [...evidence.calls, ...docket.review.calls].sort((a, b) => a.id.localeCompare(b.id));
  const isHeld = evidence.outcome === 'green' && !review.cleared && isReviewed(docket.config);
  if (!isHeld) return { ...evidence, review, calls };
  const outcome = docket.due.kind === 'failed' ? 'error' : 'needs_person';
  return { ...evidence, review, calls, outcome, caveat: sentence(review.detail) };
}

/** A report is still made when the config cannot be read. */
function docketFor(session: Session, unit: Unit | undefined, { base, tree }: Evidence): Docket | undefined {
  if (!base || tree === null) return undefined;
  try {
    return new Docket(session, { unit, config: judgingConfig(session.workspace, unit), base, tree });
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
