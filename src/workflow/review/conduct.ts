import { Fault, Problem } from '../../model/problem.ts';
import { describeDue, isSettled, stepDueIn } from '../../model/review/due.ts';
import { REVIEW_STEPS } from '../../model/review/steps.ts';
import { listSome } from '../../model/text.ts';
import type { Provider } from '../../providers/provider.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { changesBetween } from '../../workspace/trees.ts';
import type { Result } from '../result.ts';
import { personToAsk } from '../session.ts';
import type { Docket } from './docket.ts';
import { afterFailure, howToResolve, NAME_A_REVIEWER, waysOn } from './instructions.ts';
import { reviewerAsWorker } from './provider-steps.ts';
import { requireBaseReviewer } from './reviewer-script.ts';
import { nextRound, roundOf, runRound, saveRound } from './round.ts';
import { askVerifier } from './verifier.ts';

/** Why review holds a green tree back. */
export interface Objection extends Pick<Result, 'outcome' | 'message' | 'next'> {
  /** A reject, which is now a person's matter. */
  escalated: boolean;
}

interface Conduct {
  reviewer: Provider | undefined;
  /** The command that goes on after a halt. */
  again: string;
  /** A person asks for one more verdict, whatever the count. */
  isDirected?: boolean;
}

/** Takes the review as far as a reviewer can: the steps that are left, then at most one verdict. */
export async function conductReview(docket: Docket, conduct: Conduct): Promise<Objection | undefined> {
  const mayAsk = conduct.isDirected || !isSettled(docket.due);
  try {
    if (mayAsk) await consult(docket, conduct);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return {
      outcome: 'error',
      message: error.message,
      next: error.nextWith(conduct.again),
      escalated: false,
    };
  }
  return objectionIn(docket, conduct.again);
}

export function objectionIn(docket: Docket, again: string): Objection | undefined {
  const { due, review } = docket;
  const message = describeDue(due, review);
  switch (due.kind) {
    case 'nothing':
      return undefined;
    case 'failed':
      return { outcome: 'error', message, next: afterFailure(due.ruling, again), escalated: false };
    case 'step':
    case 'verifier': {
      const hasOpen = due.kind === 'step' && due.open.length > 0;
      const next = hasOpen ? `${howToResolve(docket)}, then: ${again}` : docket.command('next');
      return { outcome: 'needs_person', message, next, escalated: false };
    }
    default:
      return { outcome: 'needs_person', message, next: waysOn(docket, again), escalated: true };
  }
}

async function consult(docket: Docket, { reviewer, isDirected = false }: Conduct): Promise<void> {
  const hasSteps = stepDueIn(docket.standing) !== undefined;
  if (!reviewer) {
    if (hasSteps) return;
    throw new Fault('the review needs a reviewer, and none is named', NAME_A_REVIEWER);
  }
  requireBaseReviewer(docket, reviewer, isDirected);
  if (hasSteps) {
    await offerToResume(docket);
    const halt = await runRound(docket, reviewerAsWorker(docket, reviewer));
    if (typeof halt === 'object' && halt.refusal !== 'open-finding')
      throw new Fault(halt.cause, 'put those rows back in findings.jsonl, or change the tree to start again');
    if (halt) return;
  }
  await askVerifier(docket, reviewer, isDirected);
  if (docket.due.kind === 'nothing') await requireSameTree(docket);
}

async function offerToResume(docket: Docket): Promise<void> {
  const { session, review, tree } = docket;
  const { nodes } = roundOf(docket).dag;
  const index = nodes.findIndex(({ status }) => status === 'running' || status === 'failed');
  if (index < 1) return;
  const place = `${nodes[index]?.id}, step ${index + 1} of ${REVIEW_STEPS.length}`;
  session.emit({ kind: 'note', text: `The review was cut short, and resumes at ${place}.` });
  if (await personToAsk(session)?.confirm('Start it over instead'))
    saveRound(docket, nextRound(review, tree));
}

/** A review takes minutes, and clears only the tree that it read. */
async function requireSameTree({ session: { workspace }, tree }: Docket): Promise<void> {
  const changed = changesBetween(workspace, tree, (await takeSnapshot(workspace)).tree).map(
    ({ path }) => path,
  );
  if (changed.length > 0)
    throw new Fault(
      `the tree changed during its review (${listSome(changed)})`,
      'let it stand still, then run this again',
    );
}
