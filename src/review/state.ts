import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../core/config/schema.ts';
import type { Base } from '../core/gate-result.ts';
import { ADOPTED_ID, isAdopted, standingProposals, type Unit } from '../core/unit.ts';
import { readChanges } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Session } from '../session/session.ts';
import { newRunId } from '../store/egress.ts';
import { commandLine } from '../verify/advice.ts';
import { type Due, dueIn, isReviewed, type ReviewStatus } from './due.ts';
import type { Finding } from './record.ts';
import { isReviewOf, newReview, type Review, readAgainst } from './record.ts';
import { readReviewFindings, readReviews, saveReview } from './store.ts';

/** The work that is to be reviewed. */
interface Subject {
  unit: Unit | undefined;
  config: Config;
  base: Base;
  tree: string;
  /** Nobody chose the base, so a review that is under way keeps its own. */
  isBaseAssumed?: boolean;
}

/** A review in hand, for one tree. It is on disk from its first change, and each change is there first. */
export class ReviewState {
  readonly session: Session;
  /** The named unit. A working tree's review outlives the units that adopt it. */
  readonly unit: Unit | undefined;
  readonly config: Config;
  readonly tree: string;
  /** The files that a provider has changed. */
  readonly proposed: readonly string[];
  /** The review as it was found on disk. */
  readonly #found: Review | undefined;
  review: Review;

  constructor(session: Session, subject: Subject) {
    const { workspace } = session;
    const { tree } = subject;
    const unit = subject.unit && !isAdopted(subject.unit) ? subject.unit : undefined;
    const base = unit?.base ?? subject.base;
    const plan = unit?.ratification?.step_hash;
    const head = unit
      ? undefined
      : workspace.git.lookUp(['rev-parse', '--revs-only', 'HEAD']).toString().trim() || undefined;
    const id = unit?.id ?? ADOPTED_ID;

    // The oldest that fits, so that a later one never stands in for a review with rejects.
    const found = readReviews(workspace.home, workspace.branch, id).find((review) =>
      unit ? review.instance === unit.instance : isReviewOf(review, { base: base.tree, head, tree }),
    );
    const review = found ?? newReview({ id: newRunId(), unit: id, instance: unit?.instance, base, plan });
    const keepsBase = subject.isBaseAssumed || covers(workspace, review.base, base, tree);

    this.session = session;
    this.unit = unit;
    this.config = subject.config;
    this.tree = tree;
    this.proposed = subject.unit ? standingProposals(subject.unit).flatMap(({ files }) => files) : [];
    this.#found = found;
    this.review = { ...readAgainst(review, keepsBase ? review.base : base, plan), tree, head };
  }

  get isUnderWay(): boolean {
    return this.#found !== undefined;
  }

  /** With `review: off`, a second opinion is news only while its tree stands. */
  get isWorthShowing(): boolean {
    return this.isUnderWay && (isReviewed(this.config) || this.review.history.at(-1)?.tree === this.tree);
  }

  get findings(): Finding[] {
    return readReviewFindings(this.session.workspace.home, this.review);
  }

  get status(): ReviewStatus {
    const { review, findings, tree } = this;
    return { mode: this.config.review ?? 'off', review, findings, tree };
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
