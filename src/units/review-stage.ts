import { UsageError } from '../core/errors.ts';
import type { Pass } from '../core/gate-result.ts';
import type { Finding, ReviewStatus } from '../core/review.ts';
import { requireLegal } from '../core/states.ts';
import { listSome } from '../core/text.ts';
import type { Unit } from '../core/unit.ts';
import { isAdopted } from '../core/unit.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Provider } from '../providers/provider.ts';
import { readDismissals } from '../review/answers.ts';
import { isReviewed } from '../review/due.ts';
import { describeClearance, findingInFull } from '../review/record.ts';
import { chosenReviewer } from '../review/reviewer.ts';
import { findBlock, type ReviewBlock, runReview } from '../review/run-review.ts';
import { ReviewState } from '../review/state.ts';
import type { Session } from '../session/session.ts';
import { findEgress } from '../store/egress.ts';
import { commandLine } from '../verify/advice.ts';
import type { Target } from '../verify/target.ts';
import { namedUnit } from '../verify/target.ts';
import { beginRepair } from './execution/run-execution.ts';
import { currentUnit } from './find-unit.ts';
import { resolveTarget } from './target.ts';
import type { UnitWriter } from './unit-writer.ts';

/** Review as a stage of one `verify`. With `review: off` it objects to nothing. */
export class ReviewStage {
  readonly #work: UnitWriter;
  readonly #target: Target;
  #reviewer: Provider | undefined;
  #state: ReviewState | undefined;

  constructor(writer: UnitWriter, target: Target) {
    this.#work = writer;
    this.#target = target;
  }

  /** A reviewer that does not exist is refused before anything is spent. */
  async prepare(): Promise<void> {
    const { config } = this.#target;
    if (isReviewed(config)) this.#reviewer = await chosenReviewer({ session: this.#work.session, config });
  }

  get standing(): ReviewStatus | undefined {
    return this.#state?.status;
  }

  /** What the review holds against the tree that it judged last. */
  get block(): ReviewBlock | undefined {
    return this.#state && findBlock(this.#state, this.#again());
  }

  /** How the tree was let through, for the stamp. */
  get clearance(): string | undefined {
    const ruling = this.#state?.review.history.at(-1);
    return ruling && describeClearance(ruling);
  }

  /** With `mayRepair`, a reject that has yet to get its Reflexion is not asked about again. */
  async judge({ tree }: Pass, mayRepair: boolean): Promise<ReviewBlock | undefined> {
    if (!isReviewed(this.#target.config)) return undefined;
    const { session, unit } = this.#work;
    const state = ReviewState.load(session, { ...this.#target, unit, tree, snapshot: undefined });
    this.#state = state;
    if (mayRepair && this.#owesReflexion) return this.block;
    return runReview(state, { reviewer: this.#reviewer, again: this.#again() });
  }

  /** Whether a provider can answer what holds the tree back: open findings, or a first reject. */
  get owesRepair(): boolean {
    return this.#openFindings.length > 0 || this.#owesReflexion;
  }

  get #openFindings(): Finding[] {
    const due = this.#state?.due;
    return due?.kind === 'step' ? due.open : [];
  }

  /** One that a crash cut short is still owed. A named unit that got as far as EXECUTING resumes by `execute`. */
  get #owesReflexion(): boolean {
    const { unit } = this.#work;
    const { due, review } = this.#state ?? {};
    const repair = review?.reflexion_repair;
    if (due?.kind === 'reflexion') return true;
    return due?.kind === 'rejected' && repair !== undefined && (isAdopted(unit) || unit.repairs < repair);
  }

  /** VERIFYING → EXECUTING: the original prompt, with the findings or the verifier's critique. */
  beginRepair(): void {
    const open = this.#openFindings;
    if (open.length > 0) {
      const findings = asData(open.map(findingInFull).join('\n'));
      beginRepair(
        this.#work,
        `the review found ${listSome(open.map(({ id }) => id))}`,
        prompt('findings', { findings }),
      );
      return;
    }
    const reasons = this.#state?.review.history.at(-1)?.reasons ?? [];
    this.#state?.save({ reflexion_used: true, reflexion_repair: this.#work.unit.repairs + 1 });
    const critique = asData(reasons.map((reason) => `- ${reason}`).join('\n'));
    beginRepair(this.#work, 'the reviewer rejected it', prompt('reflexion', { reasons: critique }));
  }

  /** The provider has answered, and the person has decided. */
  endRepair(): void {
    if (this.#state?.review.reflexion_repair !== undefined) this.#state.save({ reflexion_repair: undefined });
  }

  /** Records the findings that the repair's answer dismisses, and says whether there were any. */
  takeDismissals(): boolean {
    const { session, unit } = this.#work;
    const reasons = readDismissals(
      findEgress(session.workspace.home, unit.execution?.call)?.reply?.text ?? '',
    );
    const dismissed = this.#openFindings.filter(({ id }) => reasons.has(id));
    for (const finding of dismissed) {
      const reason = reasons.get(finding.id);
      this.#state?.resolve([finding], { status: 'dismissed', reason });
      session.emit({ kind: 'note', text: `The provider dismisses ${finding.id}: ${reason}` });
    }
    return dismissed.length > 0;
  }

  #again(): string {
    return commandLine('verify', this.#work.unit, this.#work.session.options);
  }
}

/** The review of the working tree as it stands, for this unit or for none. */
export async function loadReview(session: Session, unit: Unit | undefined): Promise<ReviewState> {
  return ReviewState.load(session, await resolveTarget(session, unit), {
    isBaseAssumed: session.options.base === undefined,
  });
}

/** For a command that adds to a review. A named unit is reviewed in VERIFYING, against its frozen step. */
export async function loadReviewForWriting(session: Session): Promise<ReviewState> {
  const unit = namedUnit({ unit: currentUnit(session) });
  if (unit) requireLegal('review', unit);
  if (unit && session.options.base !== undefined)
    throw new UsageError(`${unit.id} is reviewed against its own base`, 'leave out --base');
  const state = await loadReview(session, unit);
  state.target.step?.readGates();
  return state;
}
