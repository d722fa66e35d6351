import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../core/config/schema.ts';
import type { Base, Pass } from '../core/gate-result.ts';
import { gatesLeftOut, passOutcome } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import type { Finding, Resolution, Review, ReviewStatus, Round } from '../core/review.ts';
import { ADOPTED_ID, type Unit } from '../core/unit.ts';
import { findChangedPaths, readChanges } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Session } from '../session/session.ts';
import { newRunId } from '../store/egress.ts';
import { readLatestPass } from '../store/verifications.ts';
import { commandLine } from '../verify/advice.ts';
import type { Target } from '../verify/target.ts';
import { namedUnit } from '../verify/target.ts';
import { type Due, dueIn, isReviewed } from './due.ts';
import { coversWork, newReview, readAgainst } from './record.ts';
import { reopened, speaksFor, stepsAffectedBy } from './reopen.ts';
import { REVIEW_STEPS } from './steps.ts';
import { appendResolutions, readReviewFindings, readReviews, saveReview } from './store.ts';

/** A review in hand, for one tree. It is on disk from its first change, and each change is there first. */
export class ReviewState {
  readonly session: Session;
  /** The named unit. A working tree's review outlives the units that adopt it. */
  readonly unit: Unit | undefined;
  readonly config: Config;
  readonly tree: string;
  readonly target: Target;
  /** The review as it was found on disk. */
  readonly #found: Review | undefined;
  review: Review;
  findings: Finding[] = [];

  private constructor(session: Session, target: Target, review: Review, found: Review | undefined) {
    this.session = session;
    this.target = target;
    this.unit = namedUnit(target);
    this.config = target.config;
    this.tree = target.tree;
    this.review = review;
    this.#found = found;
  }

  /** With `isBaseAssumed`, nobody chose the target's base, so a review that is under way keeps its own. */
  static load(session: Session, target: Target, { isBaseAssumed = false } = {}): ReviewState {
    const { workspace, tree } = target;
    const unit = namedUnit(target);
    const base = unit?.base ?? target.base;
    const plan = unit?.ratification?.step_hash;
    const head = unit ? undefined : target.head;
    const id = unit?.id ?? ADOPTED_ID;
    const reviews = readReviews(workspace.home, workspace.branch, id);
    const keepsSteps = (review: Review): boolean =>
      review === reviews.at(-1) &&
      review.round !== undefined &&
      stepsAffectedBy(findChangedPaths(workspace, review.round.tree, tree)).length < REVIEW_STEPS.length;
    // The oldest that fits, so that a later one never stands in for a review with rejects.
    const found = reviews.find((review) =>
      unit
        ? review.instance === unit.instance
        : coversWork(review, { base: base.tree, head, tree, keepsSteps }),
    );
    const review = found ?? newReview({ id: newRunId(), unit: id, instance: unit?.instance, base, plan });
    const keepsBase = isBaseAssumed || covers(workspace, review.base, base, tree);
    const state = new ReviewState(
      session,
      target,
      { ...readAgainst(review, keepsBase ? review.base : base, plan), tree, head },
      found,
    );
    state.loadFindings();
    return state;
  }

  get isUnderWay(): boolean {
    return this.#found !== undefined;
  }

  /** With `review: off`, a second opinion is news only while its tree stands. */
  get isWorthShowing(): boolean {
    return this.isUnderWay && (isReviewed(this.config) || this.review.history.at(-1)?.tree === this.tree);
  }

  loadFindings(): void {
    this.findings = readReviewFindings(this.session.workspace.home, this.review);
  }

  /** What the verifier has cleared, it cleared without having seen these. */
  resolve(findings: readonly Finding[], how: Pick<Resolution, 'status' | 'reason'>): void {
    const { session, review, tree } = this;
    if (findings.length === 0) return;
    if (review.cleared === tree && review.history.at(-1)?.verdict !== 'override')
      this.save({ cleared: undefined });
    const ids = findings.map(({ id }) => id);
    const reason = how.reason && session.mask(how.reason);
    appendResolutions(session.workspace.home, review, ids, { ...how, reason, round: review.rounds, tree });
    this.loadFindings();
  }

  /** The round on disk if it speaks for this tree, or else what the edits since have left of it. */
  get round(): Round | undefined {
    const { session, review, findings, tree } = this;
    if (!review.round || speaksFor(review.round, findings, tree)) return review.round;
    const edited = findChangedPaths(session.workspace, review.round.tree, tree);
    return reopened(review.round, stepsAffectedBy(edited), tree);
  }

  get status(): ReviewStatus {
    const { review, findings, tree, round } = this;
    return { mode: this.config.review ?? 'off', review, findings, tree, round };
  }

  get due(): Due {
    return dueIn(this.status);
  }

  save(changes: Partial<Review> = {}): void {
    const { home, branch } = this.session.workspace;
    const review = { ...this.review, ...changes };
    saveReview(home, branch, review);
    this.review = review;
  }

  /** Notes a hook's base. A hook holds no lock, so it writes only what is new. */
  pin(pin: string): void {
    const marksOf = (review?: Review): unknown[] => [
      review?.base.tree,
      review?.tree,
      review?.head,
      review?.pin,
    ];
    if (!isDeepStrictEqual(marksOf({ ...this.review, pin }), marksOf(this.#found))) this.save({ pin });
  }

  /** A command about this review, as it would be typed. */
  command(words: string, flags: { yes?: boolean } = {}): string {
    return commandLine(words, this.unit, { base: this.session.options.base, ...flags });
  }
}

/** Whether the change since `read` shows every file that has changed since `asked`. */
function covers(workspace: Workspace, read: Base, asked: Base, tree: string): boolean {
  if (read.tree === asked.tree) return true;
  const shown = new Set(readChanges(workspace, read.tree, tree).map(({ path }) => path));
  return readChanges(workspace, asked.tree, tree).every(({ path }) => shown.has(path));
}

/** The latest pass, if it judged this tree by every gate. */
export function passOn({ session: { workspace }, review, tree }: ReviewState): Pass | undefined {
  const latest = readLatestPass(workspace.home, workspace.branch);
  if (latest?.unit !== review.unit || latest.pass.tree !== tree) return undefined;
  return gatesLeftOut(latest.pass).length === 0 ? latest.pass : undefined;
}

/** Review follows green gates. Gives their judgement if they are not, running them where that is not known. */
export async function notGreen(state: ReviewState): Promise<VerifyResult | undefined> {
  const known = passOn(state);
  if (known && passOutcome(known) === 'green') return undefined;
  const { session, target, review } = state;
  const { check } = await import('../verify/check.ts');
  const checked = await check(
    session,
    session.options.base === undefined ? { ...target, base: review.base } : target,
  );
  if (checked.outcome !== 'green') return checked;
  if (checked.passes[0]?.tree === state.tree) return undefined;
  return { ...checked, outcome: 'error', message: 'the gates changed the tree', next: 'run this again' };
}
