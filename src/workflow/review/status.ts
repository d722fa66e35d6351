import { outcomeOfPass } from '../../model/gate-result.ts';
import { Refusal } from '../../model/problem.ts';
import { isReviewed, type Standing } from '../../model/review/due.ts';
import { ADOPTED_ID, type Unit } from '../../model/unit.ts';
import { reviewsOf } from '../../store/reviews.ts';
import type { Session } from '../session.ts';
import { objectionIn } from './conduct.ts';
import { docketOf, passOn } from './current.ts';
import type { Docket } from './docket.ts';
import { reviewerName } from './reviewer.ts';

/** Where the review stands if one is under way, and the command that resumes it if that is what comes next. */
export async function reviewStatus(
  session: Session,
  unit: Unit | undefined,
): Promise<{ review?: Standing; next?: string }> {
  const { home, branch } = session.workspace;
  if (reviewsOf(home, branch, unit?.id ?? ADOPTED_ID).length === 0) return {};
  try {
    const docket = await docketOf(session, unit);
    if (!docket.isWorthShowing) return {};
    return { review: docket.standing, next: resumption(docket) };
  } catch (error) {
    // `status` answers even when the config cannot be read.
    if (error instanceof Refusal) return {};
    throw error;
  }
}

function resumption(docket: Docket): string | undefined {
  const { due, config, unit } = docket;
  const pass = passOn(docket);
  const isGreen = pass !== undefined && outcomeOfPass(pass) === 'green';
  if (!isGreen || !isReviewed(config) || (unit && unit.state !== 'VERIFYING')) return undefined;
  const verify = docket.command('verify');
  if (due.kind === 'verifier' || due.kind === 'reflexion') return verify;
  if (due.kind === 'step' && due.open.length === 0 && reviewerName(docket) !== undefined)
    return `${verify}   (or take that step yourself: ${docket.command('next')})`;
  return objectionIn(docket, verify)?.next;
}
