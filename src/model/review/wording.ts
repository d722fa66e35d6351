import { shortHash } from '../evidence/wording.ts';
import type { ReviewEvidence } from './evidence.ts';
import { REJECT_CEILING, type Review, type Ruling } from './review.ts';

/** "reject, by claude, on tree 9f2c1ab". */
export function rulingText(ruling: Ruling): string {
  return `${ruling.verdict}, ${sourceOf(ruling)}`;
}

export function sourceOf({ failed, directed, by, tree }: Ruling): string {
  const source = failed ? `for want of an answer from ${by}` : `by ${by}`;
  return `${source}, on tree ${shortHash(tree)}${directed ? ", at a person's request" : ''}`;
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
