import { EnvironmentError, UserFacingError } from '../core/errors.ts';
import { passOutcome } from '../core/gate-result.ts';
import type { Result } from '../core/result.ts';
import { listSome } from '../core/text.ts';
import type { Provider } from '../providers/provider.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readChanges } from '../repo/trees.ts';
import { activePrompter } from '../session/session.ts';
import { describeDue, isReviewed, isSettled, stepDueIn } from './due.ts';
import { afterFailure, howToResolve, NAME_A_REVIEWER, waysOn } from './instructions.ts';
import { requireBaseReviewer, reviewerName } from './reviewer.ts';
import { currentRound, nextRound, reopenForFixes, reviewerAsWorker, runRound, saveRound } from './round.ts';
import type { ReviewState } from './state.ts';
import { passOn } from './state.ts';
import { REVIEW_STEPS } from './steps.ts';
import { askVerifier } from './verifier.ts';

/** Why review holds a green tree back. */
export interface ReviewBlock extends Pick<Result, 'outcome' | 'message' | 'next' | 'limit'> {
  /** A reject, which is now a person's matter. */
  escalated: boolean;
}

interface ReviewOptions {
  reviewer: Provider | undefined;
  /** The command that goes on after a halt. */
  again: string;
  /** A person asks for one more verdict, whatever the count. */
  isDirected?: boolean;
}

/** Takes the review as far as a reviewer can: the steps that are left, then at most one verdict. */
export async function runReview(
  state: ReviewState,
  options: ReviewOptions,
): Promise<ReviewBlock | undefined> {
  const mayAsk = options.isDirected || !isSettled(state.due);
  try {
    if (mayAsk) await consult(state, options);
  } catch (error) {
    if (!(error instanceof UserFacingError)) throw error;
    return {
      outcome: 'error',
      message: error.message,
      next: error.nextWith(options.again),
      limit: error.limit,
      escalated: false,
    };
  }
  return findBlock(state, options.again);
}

export function findBlock(state: ReviewState, again: string): ReviewBlock | undefined {
  const { due, review } = state;
  const message = describeDue(due, review);
  switch (due.kind) {
    case 'nothing':
      return undefined;
    case 'failed':
      return { outcome: 'error', message, next: afterFailure(due.ruling, again), escalated: false };
    case 'step':
    case 'verifier': {
      const hasOpen = due.kind === 'step' && due.open.length > 0;
      const dismiss = `${state.command('findings resolve ID')} --dismiss "the reason"`;
      const mend = reviewerName(state)
        ? `mend them, then: ${again}   (or: ${dismiss})`
        : `${howToResolve(state)}, then: ${again}`;
      const next = hasOpen ? mend : state.command('next');
      return { outcome: 'needs_person', message, next, escalated: false };
    }
    default:
      return { outcome: 'needs_person', message, next: waysOn(state, again), escalated: true };
  }
}

async function consult(state: ReviewState, { reviewer, isDirected = false }: ReviewOptions): Promise<void> {
  const hasSteps = stepDueIn(state.status) !== undefined;
  if (!reviewer) {
    if (hasSteps) return;
    throw new EnvironmentError('the review needs a reviewer, and none is named', NAME_A_REVIEWER);
  }
  requireBaseReviewer(state, reviewer, isDirected);
  if (hasSteps) {
    await offerToResume(state);
    reopenForFixes(state);
    const halt = await runRound(state, reviewerAsWorker(state, reviewer));
    if (typeof halt === 'object' && halt.refusal !== 'open-finding')
      throw new EnvironmentError(
        halt.cause,
        'put those rows back in findings.jsonl, or change the tree to start again',
      );
    if (halt) return;
  }
  await askVerifier(state, reviewer, isDirected);
  if (state.due.kind === 'nothing') await requireSameTree(state);
}

async function offerToResume(state: ReviewState): Promise<void> {
  const { session, review, tree } = state;
  const { nodes } = currentRound(state).dag;
  const index = nodes.findIndex(({ status }) => status === 'running' || status === 'failed');
  if (index < 1) return;
  const place = `${nodes[index]?.id}, step ${index + 1} of ${REVIEW_STEPS.length}`;
  session.emit({ kind: 'note', text: `The review was cut short, and resumes at ${place}.` });
  if (await activePrompter(session)?.confirm('Start it over instead'))
    saveRound(state, nextRound(review, tree));
}

/** A review takes minutes, and clears only the tree that it read. */
async function requireSameTree({ session: { workspace }, tree }: ReviewState): Promise<void> {
  const changed = readChanges(workspace, tree, (await takeSnapshot(workspace)).tree).map(({ path }) => path);
  if (changed.length > 0)
    throw new EnvironmentError(
      `the tree changed during its review (${listSome(changed)})`,
      'let it stand still, then run this again',
    );
}

/** The command that goes on with the review, if that is what comes next. */
export function describeResumption(state: ReviewState): string | undefined {
  const { due, config, unit } = state;
  const pass = passOn(state);
  const isGreen = pass !== undefined && passOutcome(pass) === 'green';
  if (!isGreen || !isReviewed(config) || (unit && unit.state !== 'VERIFYING')) return undefined;
  const verify = state.command('verify');
  if (due.kind === 'verifier' || due.kind === 'reflexion') return verify;
  if (due.kind === 'step' && due.open.length === 0 && reviewerName(state) !== undefined)
    return `${verify}   (or take that step yourself: ${state.command('next')})`;
  return findBlock(state, verify)?.next;
}
