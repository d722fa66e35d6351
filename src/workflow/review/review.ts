import { Refusal } from '../../model/problem.ts';
import { describeDue, isReviewed, isSettled } from '../../model/review/due.ts';
import { type Ruling, withRuling } from '../../model/review/review.ts';
import { totalSpending } from '../../model/usage.ts';
import { chosenProvider } from '../provider-call.ts';
import type { Judgement, Result } from '../result.ts';
import { now, type Session } from '../session.ts';
import { conductReview, type Objection } from './conduct.ts';
import { docketToWrite, notGreen } from './current.ts';
import type { Docket } from './docket.ts';
import { nameReviewer } from './instructions.ts';
import { reviewerName } from './reviewer.ts';

/** What only a person may ask for. */
export interface Direction {
  again?: boolean;
  override?: string;
}

/** Reviews a green tree, and changes neither it nor the unit's state. With `review: off`, the verifier alone. */
export async function review(session: Session, direction: Direction = {}): Promise<Result | Judgement> {
  const docket = await docketToWrite(session);
  if (direction.override !== undefined) return override(docket, direction.override);

  const isDirected = direction.again === true;
  const reviewer = await chosenProvider(
    session,
    docket.config,
    session.options.provider ?? reviewerName(docket),
  );
  if (!reviewer && (isDirected || !isSettled(docket.due))) {
    const next = docket.due.kind === 'step' ? `; to take the steps yourself: ${docket.command('next')}` : '';
    throw new Refusal(
      'no reviewer is named, and b3ubot never picks one by itself',
      nameReviewer(docket) + next,
    );
  }
  const checked = await notGreen(docket);
  if (checked) return { ...checked, message: `${checked.message}, so nothing was reviewed` };

  const objection = await conductReview(docket, { reviewer, again: docket.command('review'), isDirected });
  const earlier = session.calls.length === 0 ? ' already; `--again` asks for another verdict' : '';
  return ended(
    docket,
    objection && withRetry(docket, objection),
    describeDue(docket.due, docket.review) + earlier,
  );
}

/** Lets this one tree past the review. It says nothing of the gates, which must still be green. */
function override(docket: Docket, reason: string): Result {
  const { session, tree, config } = docket;
  if (docket.due.kind === 'nothing' || !(isReviewed(config) || docket.isUnderWay))
    throw new Refusal(
      'no review holds this tree back, so there is nothing to override',
      docket.command('verify'),
    );
  const ruling: Ruling = {
    at: now(),
    tree,
    verdict: 'override',
    reasons: [session.mask(reason)],
    by: 'a person',
  };
  docket.save(withRuling(docket.review, ruling));
  return ended(docket, undefined, 'the review is overridden for this tree, and your reason is recorded');
}

/** `review` edits nothing, so the Reflexion that a first reject earns is `verify`'s, or the author's own. */
function withRetry(docket: Docket, objection: Objection): Objection {
  if (docket.due.kind !== 'reflexion') return objection;
  const next = `mend it, then: ${docket.command('review')}   (or have a provider mend it: ${docket.command('verify')})`;
  return { ...objection, next, escalated: false };
}

function ended(docket: Docket, objection: Objection | undefined, cleared: string): Result {
  const { unit, standing, session } = docket;
  const ending = objection ?? { outcome: 'green', message: cleared, next: unit && docket.command('verify') };
  return { ...ending, unit, review: standing, spending: totalSpending(session.calls) };
}
