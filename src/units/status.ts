import { UsageError } from '../core/errors.ts';
import type { Pass } from '../core/gate-result.ts';
import type { ReviewStatus } from '../core/review.ts';
import { isFinal, nextCommand } from '../core/states.ts';
import { shellWord } from '../core/text.ts';
import { ADOPTED_ID, isAdopted, isOpen, type Unit } from '../core/unit.ts';
import { readyNodes } from '../graph/frontier.ts';
import type { LockHolder } from '../os/lock.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import { describeResumption } from '../review/run-review.ts';
import { readReviews } from '../review/store.ts';
import type { Session } from '../session/session.ts';
import { runningWriter } from '../store/running.ts';
import { readAllUnits, readUnits } from '../store/units.ts';
import { readLatestPass } from '../store/verifications.ts';
import { currentUnit, unstartedUnits } from './find-unit.ts';
import { plannedRows } from './ledger/ledger.ts';
import type { LedgerRow } from './ledger/rows.ts';
import { next } from './next.ts';
import { loadReview } from './review-stage.ts';

export interface ShownPass {
  pass: Pass;
  /** Whether the working tree is still the one that it judged. */
  isCurrent: boolean;
}

export interface WorkspaceStatus {
  branch: string;
  /** The unit that was named, or the only open one, or one that has just ended. */
  unit?: Unit;
  /** The other units that are open, the steps that were never started, and the goals that have no step yet. */
  open: Unit[];
  unstarted: Unit[];
  planned: LedgerRow[];
  /** Of the steps that look unstarted here, the units that are open on another branch. */
  elsewhere: Unit[];
  latest?: ShownPass;
  /** Where an execution will resume. */
  resumesAt?: string;
  review?: ReviewStatus;
  running?: LockHolder;
  next: string;
}

/** Where am I, and what next? */
export async function status(session: Session): Promise<WorkspaceStatus> {
  const { workspace, unitName } = session;
  const { home, branch } = workspace;
  const units = readUnits(home, branch);
  const open = units.filter(isOpen);
  const unstarted = unstartedUnits(workspace);
  const seen = readLatestPass(home, branch);
  const isAmbiguous = unitName === undefined && open.length > 1;
  const unit = isAmbiguous ? undefined : (currentUnit(session) ?? justEnded(units, seen));

  const pass = seen?.unit === (unit?.id ?? ADOPTED_ID) ? seen.pass : unit?.passes.at(-1);
  const tree = pass && (await takeSnapshot(workspace)).tree;
  const latest = pass && { pass, isCurrent: pass.tree === tree };
  const worked = unit ?? units.find((each) => isAdopted(each) && each.passes.at(-1)?.tree === tree);
  const dag = worked?.state === 'EXECUTING' ? worked.execution?.dag : undefined;
  const reviewed = isAmbiguous
    ? {}
    : await readReviewStatus(session, unit && isOpen(unit) ? unit : undefined);
  const others = (list: Unit[]): Unit[] => list.filter(({ id }) => id !== unit?.id);
  const standing = {
    branch,
    unit,
    open: others(open),
    unstarted: others(unstarted),
    planned: unlessRefused(
      () => plannedRows(workspace, [...units, ...unstarted]),
      () => [],
    ),
    elsewhere: openElsewhere(workspace, unstarted),
    latest,
    resumesAt: dag && readyNodes(dag)[0]?.id,
    review: reviewed.review,
    running: runningWriter(home),
  };
  const waiting = standing.running && 'wait for that to end, then: b3ubot status';
  return { ...standing, next: waiting ?? reviewed.next ?? (await findNext(session, standing)) };
}

/** The step file is here too, and its unit has gone further on another branch. */
function openElsewhere({ home }: Workspace, unstarted: readonly Unit[]): Unit[] {
  const steps = unstarted.map(({ step }) => step);
  return steps.length === 0
    ? []
    : readAllUnits(home).filter((unit) => isOpen(unit) && steps.includes(unit.step));
}

/** It is news until something else is judged. */
function justEnded(units: readonly Unit[], seen: { unit: string; pass: Pass } | undefined): Unit | undefined {
  const last = units.at(-1);
  if (!last || !isFinal(last.state)) return undefined;
  const isOldNews = seen && seen.unit !== last.id && seen.pass.finished_at > (last.moves.at(-1)?.at ?? '');
  return isOldNews ? undefined : last;
}

/** What `next` says, in a person's form. Where that is nothing, more work can be started. */
async function findNext(
  session: Session,
  { unit, open, planned }: Omit<WorkspaceStatus, 'next'>,
): Promise<string> {
  if (!unit && open[0]) return nextCommand(open[0]);
  try {
    const step = await next(session);
    if (step.step !== 'finished') return step.byPerson ?? step.next ?? 'b3ubot next';
    return planned[0]
      ? `b3ubot run ${shellWord(planned[0].unit)}`
      : 'nothing is left to do. To start more work: b3ubot run -m "the next goal"';
  } catch (error) {
    if (error instanceof UsageError) return `${error.message.replace(/\.$/, '')}; ${error.next}`;
    throw error;
  }
}

/** `status` answers even when a file cannot be read. */
function unlessRefused<T>(read: () => T, instead: (refusal: UsageError) => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof UsageError) return instead(error);
    throw error;
  }
}

/** Where the review stands if one is under way, and the command that resumes it if that is what comes next. */
async function readReviewStatus(
  session: Session,
  unit: Unit | undefined,
): Promise<{ review?: ReviewStatus; next?: string }> {
  const { home, branch } = session.workspace;
  if (readReviews(home, branch, unit?.id ?? ADOPTED_ID).length === 0) return {};
  try {
    const state = await loadReview(session, unit);
    if (!state.isWorthShowing) return {};
    return { review: state.status, next: describeResumption(state) };
  } catch (error) {
    // `status` answers even when the config cannot be read.
    if (error instanceof UsageError) return {};
    throw error;
  }
}
