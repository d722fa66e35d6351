import { shortHash } from '../evidence/wording.ts';
import { REJECT_CEILING, type Review, type Ruling } from './review.ts';

/** "reject (no answer), by claude, on tree 9f2c1ab". */
export function rulingText({ verdict, failed, directed, by, tree }: Ruling): string {
  const remarks = [failed && 'no answer', directed && 'asked for by a person'].filter(Boolean).join('; ');
  return `${verdict}${remarks && ` (${remarks})`}, by ${by}, on tree ${shortHash(tree)}`;
}

/** "rejects: 2 (the ceiling is 3); the Reflexion is used". */
export function countsText({
  verify_loops,
  reflexion_used,
}: Pick<Review, 'verify_loops' | 'reflexion_used'>): string {
  return `rejects: ${verify_loops} (the ceiling is ${REJECT_CEILING}); the Reflexion is ${reflexion_used ? 'used' : 'unused'}`;
}
