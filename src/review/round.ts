import { UserFacingError } from '../core/errors.ts';
import type { Remark, Round } from '../core/review.ts';
import { dagFromTemplate } from '../graph/dag-file.ts';
import { type Handler, runFrontier } from '../graph/frontier.ts';
import { readPackageFile } from '../os/files.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Provider } from '../providers/provider.ts';
import { publishDag } from '../repo/dag-files.ts';
import { now } from '../session/session.ts';
import { readFindings } from './answers.ts';
import { findingText } from './record.ts';
import { askReviewer } from './reviewer.ts';
import type { ReviewState } from './state.ts';
import {
  type Claim,
  isReadingStep,
  LAST_STEP,
  type ReadingStep,
  type ReviewStep,
  roundFor,
  stepFindings,
  type Unmet,
  unmetBy,
} from './steps.ts';
import { appendFindings } from './store.ts';

/** The round that speaks for this tree, or else the next one, which is not yet on disk. */
export function currentRound({ review, findings, tree }: ReviewState): Round {
  return roundFor(review, findings, tree) ?? nextRound(review, tree);
}

export function nextRound({ unit, rounds }: ReviewState['review'], tree: string): Round {
  return { tree, dag: { ...dagFromTemplate('review', unit), version: rounds + 1 }, produced: {} };
}

export function saveRound(state: ReviewState, round: Round): void {
  const { workspace } = state.session;
  publishDag(workspace, state.unit ?? { id: state.review.unit, branch: workspace.branch }, round.dag);
  state.save({ round, rounds: round.dag.version });
}

/** Adds rows to findings.jsonl, and gives their ids. */
export function raise(
  state: ReviewState,
  step: ReviewStep,
  remarks: readonly Remark[],
  call?: string,
): string[] {
  const { session, tree } = state;
  const round = currentRound(state);
  if (round !== state.review.round) saveRound(state, round);
  const highest = state.findings.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
  const findings = remarks.map((remark, index) => ({
    id: `F${highest + index + 1}`,
    step,
    round: round.dag.version,
    tree,
    ...remark,
    summary: session.mask(remark.summary),
    call,
  }));
  appendFindings(session.workspace.home, state.review, findings);
  state.loadFindings();
  return findings.map(({ id }) => id);
}

/** Says that a step is done. With no claim, the step is left to whoever drives. */
export type Worker = (step: ReviewStep) => Claim | undefined | Promise<Claim | undefined>;

/** Runs the review graph from its first step that is not done. A claim counts only if its postcondition holds. */
export async function runRound(state: ReviewState, work: Worker): Promise<Unmet | 'waiting' | undefined> {
  let round = currentRound(state);

  const handle: Handler<Unmet | 'waiting'> = async ({ id }) => {
    const claim = await work(id as ReviewStep);
    if (!claim) return { halt: 'waiting', detail: `waits for \`b3ubot done ${id}\`` };
    const unmet = unmetBy(claim, round, state.findings, state.tree);
    if (unmet) return { halt: unmet, detail: unmet.cause };
    if (id === LAST_STEP) {
      round = { ...round, tree: state.tree };
      return { detail: 'no finding is open' };
    }
    round = { ...round, produced: { ...round.produced, [id]: claim.produced ?? 0 } };
    return { detail: `produced=${claim.produced}` };
  };

  return runFrontier(round.dag, {
    handlers: { reading: handle, resolution: handle },
    save(dag) {
      round = { ...round, dag };
      saveRound(state, round);
    },
    now,
  });
}

/** The reviewer reads, in one fresh call for each step. It resolves nothing: that is the author's part. */
export function reviewerAsWorker(state: ReviewState, reviewer: Provider): Worker {
  return async (step) => {
    if (!isReadingStep(step)) return { step };
    try {
      await read(state, reviewer, step);
    } catch (error) {
      if (error instanceof UserFacingError) state.save({ awaited: undefined });
      throw error;
    }
    const findings = stepFindings(state.findings, currentRound(state), step);
    state.session.emit({ kind: 'review-step', step, findings });
    return { step, produced: findings.length };
  };
}

async function read(state: ReviewState, reviewer: Provider, step: ReadingStep): Promise<void> {
  const known = state.findings
    .filter(({ resolution }) => resolution?.status !== 'fixed')
    .map(findingText)
    .join('\n');
  const answer = await askReviewer(state, reviewer, {
    scenario: `${step}-${currentRound(state).dag.version}`,
    task: `the review step ${step}`,
    text: prompt('review-step', {
      lens: readPackageFile(`assets/skill/handlers/${step}.md`).trim(),
      known: known && `These are already recorded, so do not repeat them:\n${asData(known)}`,
    }),
  });
  const remarks = readFindings(step, answer);
  // After a crash, some of this answer's rows may be there already.
  const call = state.review.awaited?.call;
  const written = state.findings.filter((finding) => finding.call === call).length;
  raise(state, step, remarks.slice(written), call);
}
