import type * as z from 'zod/mini';
import type {
  Finding,
  findingEvidenceSchema,
  Review,
  ReviewRuling,
  ReviewStatus,
  reviewEvidenceSchema,
} from '../core/review.ts';
import { shortHash } from '../core/wording.ts';
import { describeDue, dueIn } from './due.ts';
import { findingStatus, REJECT_CEILING } from './record.ts';

export type FindingEvidence = z.infer<typeof findingEvidenceSchema>;

export type ReviewEvidence = z.infer<typeof reviewEvidenceSchema>;

export function toReviewEvidence(standing: ReviewStatus): ReviewEvidence {
  const { mode, review, findings, tree, round } = standing;
  const { verify_loops, reflexion_used, last_verdict, history } = review;
  const due = dueIn(standing);
  return {
    mode,
    cleared: due.kind === 'nothing',
    detail: describeDue(due, review),
    verify_loops,
    reflexion_used,
    last_verdict,
    history,
    steps: round?.dag.nodes.map(({ id, status }) => ({ id, status, produced: round.produced[id] })) ?? [],
    findings: findings.map((finding) => toFindingEvidence(finding, tree)),
  };
}

export function toFindingEvidence(finding: Finding, tree: string | null): FindingEvidence {
  const { id, step, round, summary, file, line, repeats, resolution } = finding;
  const others = [...new Set(repeats.map((seen) => seen.step))].filter((other) => other !== step);
  const status = findingStatus(finding, tree);
  return {
    id,
    step,
    round,
    summary,
    file,
    line,
    also_in: others.length > 0 ? others : undefined,
    status,
    reason: status === 'open' ? undefined : resolution?.reason,
  };
}

/** "reject, by claude, on tree 9f2c1ab". */
export function rulingText(ruling: ReviewRuling): string {
  return `${ruling.verdict}, ${rulingSource(ruling)}`;
}

export function rulingSource({ failed, directed, by, tree }: ReviewRuling): string {
  const source = failed ? `for want of an answer from ${by}` : `by ${by}`;
  return `${source}, on the files of git tree ${shortHash(tree)}${directed ? ", at a person's request" : ''}`;
}

/** "Rejects: 2, with the ceiling at 3. The Reflexion is used." */
export function countsText({
  verify_loops,
  reflexion_used,
}: Pick<Review, 'verify_loops' | 'reflexion_used'>): string {
  return `Rejects: ${verify_loops}, with the ceiling at ${REJECT_CEILING}. The Reflexion is ${reflexion_used ? 'used' : 'unused'}.`;
}

/** The lines that open a report's section on the review. */
export function reviewSummary(review: ReviewEvidence): string[] {
  const steps = review.steps.flatMap(({ id, status, produced }) => {
    if (status !== 'done') return [];
    return produced === undefined ? id : `${id} (${produced})`;
  });
  return [
    `${sentence(review.detail)}${review.verify_loops > 0 ? ` ${countsText(review)}` : ''}`,
    ...(steps.length > 0 ? [`Steps done, with their findings: ${steps.join(', ')}.`] : []),
  ];
}

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1).replace(/\.$/, '')}.`;
}
