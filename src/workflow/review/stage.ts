import type { Config } from '../../model/config.ts';
import type { Pass } from '../../model/gate-result.ts';
import { isReviewed, type Standing } from '../../model/review/due.ts';
import { describeClearance } from '../../model/review/review.ts';
import { isAdopted } from '../../model/unit.ts';
import type { Provider } from '../../providers/provider.ts';
import { commandLine } from '../advice.ts';
import { beginRepair } from '../execution/run-execution.ts';
import { asData, prompt } from '../prompts.ts';
import type { Work } from '../work.ts';
import { conductReview, type Objection, objectionIn } from './conduct.ts';
import { Docket } from './docket.ts';
import { chosenReviewer } from './reviewer.ts';

/** Review as a stage of one `verify`. With `review: off` it objects to nothing. */
export class ReviewStage {
  readonly #work: Work;
  readonly #config: Config;
  #reviewer: Provider | undefined;
  #docket: Docket | undefined;

  constructor(work: Work, config: Config) {
    this.#work = work;
    this.#config = config;
  }

  /** A reviewer that does not exist is refused before anything is spent. */
  async prepare(): Promise<void> {
    const config = this.#config;
    if (isReviewed(config)) this.#reviewer = await chosenReviewer({ session: this.#work.session, config });
  }

  get standing(): Standing | undefined {
    return this.#docket?.standing;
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
    const docket = new Docket(session, { unit, config: this.#config, base, tree });
    this.#docket = docket;
    if (mayRepair && this.owesReflexion) return this.objection;
    return conductReview(docket, { reviewer: this.#reviewer, again: this.#again() });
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
