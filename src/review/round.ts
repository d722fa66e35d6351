import { UserFacingError } from '../core/errors.ts';
import type { Finding, Remark, Round } from '../core/review.ts';
import { dagFromTemplate } from '../graph/dag-file.ts';
import { type Handler, runFrontier } from '../graph/frontier.ts';
import type { Provider } from '../providers/provider.ts';
import { publishDag } from '../repo/dag-files.ts';
import { now } from '../session/session.ts';
import { readFindings } from './answers.ts';
import { stepQuestion } from './prompt.ts';
import { isSameFault, openAmong, sightings, wasSeenIn } from './record.ts';
import { reopened } from './reopen.ts';
import { askReviewer } from './reviewer.ts';
import type { ReviewState } from './state.ts';
import {
  type Claim,
  isDone,
  isReadingStep,
  LAST_STEP,
  type ReadingStep,
  type ReviewStep,
  stepFindings,
  type Unmet,
  unmetBy,
} from './steps.ts';
import { appendSightings } from './store.ts';

/** It is not on disk until a step is taken. */
export function currentRound(state: ReviewState): Round {
  return state.round ?? nextRound(state.review, state.tree);
}

export function nextRound({ unit, rounds }: ReviewState['review'], tree: string): Round {
  return { tree, dag: { ...dagFromTemplate('review', unit), version: rounds + 1 }, produced: {} };
}

export function saveRound(state: ReviewState, round: Round): void {
  const { workspace } = state.session;
  publishDag(workspace, state.unit ?? { id: state.review.unit, branch: workspace.branch }, round.dag);
  state.save({ round, rounds: round.dag.version });
}

/** Adds rows to findings.jsonl, and gives their ids. A fault that is known already keeps the id that it has. */
export function raise(
  state: ReviewState,
  step: ReviewStep,
  remarks: readonly (Remark & { id?: string })[],
  call?: string,
): string[] {
  const { session, findings, tree } = state;
  const round = currentRound(state);
  if (round !== state.review.round) saveRound(state, round);
  let highest = findings.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
  const rows = remarks.map(({ id, ...remark }) => {
    const seen = {
      step,
      round: round.dag.version,
      tree,
      ...remark,
      summary: session.mask(remark.summary),
      call,
    };
    const known =
      findings.find((finding) => finding.id === id && finding.file === seen.file && finding.tree !== tree) ??
      findings.find((finding) => sightings(finding).some((other) => isSameFault(other, seen)));
    return { id: known?.id ?? `F${++highest}`, ...seen };
  });
  appendSightings(session.workspace.home, state.review, findings, rows);
  state.loadFindings();
  return rows.map(({ id }) => id);
}

/** The open findings that an edit may have mended, since nobody has seen them in this tree. */
function listUnconfirmed({ findings, tree }: ReviewState): Finding[] {
  return openAmong(findings, tree).filter((finding) => !wasSeenIn(finding, tree));
}

function readerOf({ step }: Finding): ReadingStep {
  return isReadingStep(step) ? step : 'code_review';
}

/** Whether a finding is mended is for the step that found it to say. */
export function reopenForFixes(state: ReviewState): void {
  const round = currentRound(state);
  const steps = listUnconfirmed(state).map(readerOf);
  if (steps.some((step) => isDone(round, step))) saveRound(state, reopened(round, steps, state.tree));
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
    const { [id]: _, ...earlier } = round.earlier ?? {};
    round = { ...round, produced: { ...round.produced, [id]: claim.produced ?? 0 }, earlier };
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

/** The reviewer reads, in one fresh call for each step. */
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
  const round = currentRound(state);
  const inDoubt = (): Finding[] => listUnconfirmed(state).filter((finding) => readerOf(finding) === step);
  const answer = await askReviewer(state, reviewer, {
    scenario: `${step}-${round.dag.version}`,
    task: `the review step ${step}`,
    text: await stepQuestion(state, step, inDoubt(), round.earlier?.[step]?.tree),
  });
  const remarks = readFindings(step, answer);
  // After a crash, some of this answer's rows may be there already.
  const call = state.review.awaited?.call;
  const written = state.findings.flatMap(sightings).filter((seen) => seen.call === call).length;
  raise(state, step, remarks.slice(written), call);
  state.resolve(inDoubt(), { status: 'fixed' });
}
