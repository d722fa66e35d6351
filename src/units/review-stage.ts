import type { Config } from '../core/config/schema.ts';
import type { Pass } from '../core/gate-result.ts';
import { isAdopted } from '../core/unit.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Provider } from '../providers/provider.ts';
import { isReviewed, type ReviewStatus } from '../review/due.ts';
import { describeClearance } from '../review/record.ts';
import { chosenReviewer } from '../review/reviewer.ts';
import { type Objection, objectionIn, runReview } from '../review/run-review.ts';
import { ReviewState } from '../review/state.ts';
import { commandLine } from '../verify/advice.ts';
import { beginRepair } from './execution/run-execution.ts';
import type { UnitWriter } from './unit-writer.ts';

/** Review as a stage of one `verify`. With `review: off` it objects to nothing. */
export class ReviewStage {
  readonly #work: UnitWriter;
  readonly #config: Config;
  #reviewer: Provider | undefined;
  #docket: ReviewState | undefined;

  constructor(work: UnitWriter, config: Config) {
    this.#work = work;
    this.#config = config;
  }

  /** A reviewer that does not exist is refused before anything is spent. */
  async prepare(): Promise<void> {
    const config = this.#config;
    if (isReviewed(config)) this.#reviewer = await chosenReviewer({ session: this.#work.session, config });
  }

  get standing(): ReviewStatus | undefined {
    return this.#docket?.status;
  }

  /** What the review holds against the tree that it judged last. */
  get objection(): Objection | undefined {
    return this.#docket && objectionIn(this.#docket, this.#again());
  }

  /** How the tree was let through, for the stamp. */
  get clearance(): string | undefined {
    const ruling = this.#docket?.review.history.at(-1);
    return ruling && describeClearance(ruling);
  }

  /** With `mayRepair`, a reject that has yet to get its Reflexion is not asked about again. */
  async judge({ base, tree }: Pass, mayRepair: boolean): Promise<Objection | undefined> {
    if (!isReviewed(this.#config)) return undefined;
    const { session, unit } = this.#work;
    const state = new ReviewState(session, { unit, config: this.#config, base, tree });
    this.#docket = state;
    if (mayRepair && this.owesReflexion) return this.objection;
    return runReview(state, { reviewer: this.#reviewer, again: this.#again() });
  }

  /** One that a crash cut short is still owed. A named unit that got as far as EXECUTING resumes by `execute`. */
  get owesReflexion(): boolean {
    const { unit } = this.#work;
    const { due, review } = this.#docket ?? {};
    const repair = review?.reflexion_repair;
    if (due?.kind === 'reflexion') return true;
    return due?.kind === 'rejected' && repair !== undefined && (isAdopted(unit) || unit.repairs < repair);
  }

  /** VERIFYING → EXECUTING: the original prompt, with the critique. */
  beginReflexion(): void {
    const reasons = this.#docket?.review.history.at(-1)?.reasons ?? [];
    this.#docket?.save({ reflexion_used: true, reflexion_repair: this.#work.unit.repairs + 1 });
    const critique = asData(reasons.map((reason) => `- ${reason}`).join('\n'));
    beginRepair(this.#work, 'the reviewer rejected it', prompt('reflexion', { reasons: critique }));
  }

  /** The provider has answered, and the person has decided. */
  endReflexion(): void {
    if (this.#docket?.review.reflexion_repair !== undefined)
      this.#docket.save({ reflexion_repair: undefined });
  }

  #again(): string {
    return commandLine('verify', this.#work.unit, this.#work.session.options);
  }
}
