import type { Config } from '../core/config/schema.ts';
import type { Finding, Review, ReviewRuling, ReviewStatus } from '../core/review.ts';
import { earnsReflexion, findReject, isAtCeiling, openAmong } from './record.ts';
import { LAST_STEP, type ReviewStep, stepName, stepReached } from './steps.ts';

export function isReviewed({ review = 'off' }: Config): boolean {
  return review !== 'off';
}

/** What stands between a green tree and the end of its review. */
export type Due =
  | { kind: 'nothing' | 'ceiling' | 'verifier' }
  | { kind: 'step'; step: ReviewStep; open: Finding[] }
  /** The verifier's last word on this very tree: its first reject, a later one, or no answer. */
  | { kind: 'reflexion' | 'rejected' | 'failed'; ruling: ReviewRuling };

/** The first row that fits wins. The verifier comes last, so that it reads the tree with the steps' fixes. */
export function dueIn(standing: ReviewStatus): Due {
  const { review, findings, tree } = standing;
  const ruling = review.history.at(-1);
  const step = stepDueIn(standing);

  if (review.cleared === tree && (!step || ruling?.verdict === 'override')) return { kind: 'nothing' };
  if (isAtCeiling(review) && review.cleared !== tree) return { kind: 'ceiling' };
  const reject = findReject(review, tree);
  if (reject) return { kind: earnsReflexion(review, tree) ? 'reflexion' : 'rejected', ruling: reject };
  if (step) return { kind: 'step', step, open: step === LAST_STEP ? openAmong(findings, tree) : [] };
  return ruling?.tree === tree && ruling.failed ? { kind: 'failed', ruling } : { kind: 'verifier' };
}

/** Whether the reviewer has had its say, so that only a person can have it asked again. */
export function isSettled({ kind }: Due): boolean {
  return kind !== 'step' && kind !== 'verifier' && kind !== 'failed';
}

export function stepDueIn({ mode, round }: ReviewStatus): ReviewStep | undefined {
  return mode === 'full' ? stepReached(round) : undefined;
}

export function describeDue(due: Due, { verify_loops, history }: Review): string {
  switch (due.kind) {
    case 'nothing':
      return history.at(-1)?.verdict === 'override'
        ? 'a person overrode the review of this tree'
        : 'the review has cleared this tree';
    case 'ceiling':
      return `the reviewer has rejected this work ${verify_loops} times, which is the ceiling: it reviews no more until a person directs it`;
    case 'verifier':
      return 'the independent verifier has not read this tree';
    case 'step':
      return due.open.length > 0
        ? `the review has open findings: ${due.open.map(({ id }) => id).join(', ')}`
        : `the review is at its step ${stepName(due.step)}`;
    case 'reflexion':
      return 'the reviewer rejected the change';
    case 'rejected':
      return `the reviewer rejected the change${verify_loops > 1 ? ' again' : ', and its one retry is spent'}`;
    case 'failed':
      return `the review could not be made, which counts as a reject: ${due.ruling.reasons.join('; ')}`;
  }
}
