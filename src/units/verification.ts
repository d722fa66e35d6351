import { UsageError, UserFacingError } from '../core/errors.ts';
import { type Pass, passOutcome } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import { nextCommand, requireLegal } from '../core/states.ts';
import { count } from '../core/text.ts';
import { isAdopted, type Unit } from '../core/unit.ts';
import { totalSpending } from '../core/usage.ts';
import type { Outcome } from '../core/verdict.ts';
import { usableProviders } from '../providers/call.ts';
import type { Provider } from '../providers/provider.ts';
import { keepTrees } from '../repo/trees.ts';
import type { ReviewBlock } from '../review/run-review.ts';
import { now, requirePersonOrYes, type Session } from '../session/session.ts';
import { commandLine, describeAction, summarisePass } from '../verify/advice.ts';
import { nextAction } from '../verify/next-action.ts';
import { recordPass, runPass } from '../verify/pass.ts';
import { type Plan, planChecks } from '../verify/plan.ts';
import { namedUnit } from '../verify/target.ts';
import { describeHalt, type FinalHalt, runExecution } from './execution/run-execution.ts';
import { ReviewStage } from './review-stage.ts';
import { stamp } from './step/stamps.ts';
import { adoptWorkingTree, resolveTarget } from './target.ts';
import { UnitWriter } from './unit-writer.ts';

/** One `verify`: its passes, and the ways in which it can end. */
export class Verification {
  readonly writer: UnitWriter;
  readonly plan: Plan;
  readonly review: ReviewStage;
  readonly passes: Pass[] = [];
  readonly #start: Unit;

  static async open(session: Session, given: Unit | undefined): Promise<Verification> {
    const { options } = session;
    const named = namedUnit({ unit: given });
    if (named) requireLegal('verify', named);
    requirePersonOrYes(session, 'verify');
    const narrowing = named && (options.gate?.length ? '--gate' : options.base !== undefined && '--base');
    if (narrowing) {
      throw new UsageError(
        `${named.id} is verified by all its gates against its own base, so ${narrowing} cannot be used`,
        `b3ubot check ${narrowing} …`,
      );
    }
    const target = await resolveTarget(session, named);
    const unit = named ?? adoptWorkingTree(session, target);
    return new Verification(session, unit, planChecks(session, { ...target, unit }, 'verify'));
  }

  constructor(session: Session, unit: Unit, plan: Plan) {
    this.plan = plan;
    this.writer = new UnitWriter(session, unit);
    this.review = new ReviewStage(this.writer, plan.target);
    this.#start = unit;
  }

  get repairs(): number {
    return this.writer.unit.repairs - this.#start.repairs;
  }

  async pass(): Promise<Pass> {
    const { writer, passes } = this;
    const { session, unit } = writer;
    // A crash between the stamp and the move to RETRO leaves a stamp that this pass has yet to earn.
    stamp(session.workspace, unit, 'verification');
    const after = this.repairs > 0 ? `, after ${count(this.repairs, 'repair')}` : '';
    const { target } = this.plan;
    const snapshot = passes.length === 0 ? target.snapshot : undefined;
    const pass = await runPass(
      session,
      { ...this.plan, target: { ...target, unit, snapshot } },
      {
        kind: 'verify',
        title: `Verifying ${isAdopted(unit) ? 'the working tree' : unit.id}, pass ${passes.length + 1}${after}`,
        number: unit.passes.length + 1,
        publishDag: (dag) => writer.publishDag(dag),
      },
    );
    passes.push(pass);
    writer.save({ passes: [...unit.passes, pass] });
    return pass;
  }

  /** Makes a `check` of this tree the unit's next pass, with rows of its own. */
  adopt(checked: Pass): Pass {
    const { session, unit } = this.writer;
    const gates = checked.gates.map((gate) => ({ ...gate, cached: false }));
    const pass = { ...checked, number: unit.passes.length + 1, gates };
    recordPass(session, unit, pass);
    this.passes.push(pass);
    this.writer.save({ passes: [...unit.passes, pass] });
    return pass;
  }

  /** Runs the repair that has begun. With no ending, its change is in the tree, or it is the turn of the next repairer. */
  async repair(pass: Pass, provider: Provider, hasSuccessor: boolean): Promise<VerifyResult | undefined> {
    const { config } = this.plan.target;
    const failedTrees = this.passes.map(({ tree }) => tree);
    try {
      const halt = await runExecution(this.writer, { config, provider: async () => provider, failedTrees });
      this.review.endRepair();
      const hasDismissed = (!halt || halt.kind === 'no-change') && this.review.takeDismissals();
      if (!halt) return undefined;
      if (hasDismissed) {
        this.writer.move('VERIFYING', 'the provider dismissed findings, and changed nothing');
        return undefined;
      }
      if (!hasSuccessor || !['gave-up', 'no-change', 'going-in-circles'].includes(halt.kind))
        return this.#halt(pass, halt);
      this.writer.session.emit({
        kind: 'note',
        text: `${provider.label} did not mend it: ${describeHalt(halt)}`,
      });
      this.writer.move('VERIFYING', describeHalt(halt));
      return undefined;
    } catch (error) {
      if (!(error instanceof UserFacingError)) throw error;
      const ended = this.#end(error.outcome, error.message, error.nextWith(this.#resume()));
      // The same repair is taken up again after a limit.
      return error.limit ? { ...ended, limit: error.limit, repairs: ended.repairs - 1 } : ended;
    }
  }

  async green(pass: Pass): Promise<VerifyResult> {
    const { writer } = this;
    const { workspace } = writer.session;
    const { passes, repairs, instance, step } = writer.unit;
    const notes = pass.gates.flatMap((gate) => gate.notes.map((note) => `${gate.id} ${note}`));
    const review = this.review.clearance;
    if (step) await keepTrees(workspace, [pass.tree]);
    stamp(workspace, writer.unit, 'verification', {
      gates: pass.gates.map(({ id, tier, check }) => `${id} ${tier}:${check} pass`).join(', '),
      passes: String(passes.length),
      repairs: String(repairs),
      tree: pass.tree,
      base: pass.base.tree,
      instance,
      at: now(),
      ...(review && { review }),
      ...(notes.length > 0 && { notes: notes.join('; ') }),
    });
    writer.move('RETRO', `pass ${pass.number} was green`);
    const message = review ? `${summarisePass(pass)}; review: ${review}` : summarisePass(pass);
    return this.#end('green', message, step && nextCommand(writer.unit));
  }

  /** The gates are green, and the review has not let the tree through. */
  heldBack({ outcome, message, next, escalated, limit }: ReviewBlock): VerifyResult {
    return { ...this.#end(outcome, `the gates passed, but ${message}`, next), escalated, limit };
  }

  declineFix(): VerifyResult {
    return this.#end(
      'needs_person',
      'the fix was declined, and nothing was written',
      `mend it, then: ${this.#again('verify')}`,
    );
  }

  /** What is wrong is for a person to settle. */
  stop(pass: Pass): VerifyResult {
    const ended = this.#end(
      passOutcome(pass),
      `${summarisePass(pass)}. No repair could mend that`,
      describeAction(nextAction(pass), this.#again('verify')),
    );
    return { ...ended, escalated: this.repairs > 0 };
  }

  async escalateWithoutProvider(pass: Pass): Promise<VerifyResult> {
    const usable = await usableProviders(this.writer.session, this.plan.target.config);
    const ended = this.escalate(
      pass,
      `no provider is named to repair it${usable.length > 0 ? ` (usable here: ${usable.join(', ')})` : ''}`,
    );
    return { ...ended, next: `${ended.next}   (or have it repaired: add --provider ${usable[0] ?? 'NAME'})` };
  }

  escalate(pass: Pass, why: string): VerifyResult {
    const block = passOutcome(pass) === 'green' ? this.review.block : undefined;
    if (block) return this.heldBack({ ...block, message: `${block.message}, and ${why}` });
    const ended = this.#end(
      passOutcome(pass),
      `${summarisePass(pass)}, and ${why}`,
      describeAction(nextAction(pass), this.#again('verify')),
    );
    return { ...ended, escalated: true };
  }

  #halt(pass: Pass, halt: FinalHalt): VerifyResult {
    if (halt.kind !== 'no-change' && halt.kind !== 'going-in-circles') {
      return this.#end('needs_person', describeHalt(halt), this.#resume());
    }
    this.writer.move('VERIFYING', describeHalt(halt));
    return this.escalate(pass, describeHalt(halt));
  }

  #again(command: string): string {
    return commandLine(command, this.writer.unit, this.writer.session.options);
  }

  #resume(): string {
    const { unit, session } = this.writer;
    // Without it, the repair of an old failure would not be taken up again.
    const verify =
      this.#again('verify') + (session.options.inherited ? ` --inherited ${session.options.inherited}` : '');
    return isAdopted(unit) ? verify : `${this.#again('execute')} && ${verify}`;
  }

  #end(outcome: Outcome, message: string, next: string | undefined): VerifyResult {
    const { passes, repairs } = this;
    const { unit, session } = this.writer;
    const applied = unit.applied.slice(this.#start.applied.length);
    const facts = {
      unit,
      passes,
      repairs,
      applied,
      review: this.review.standing,
      spending: totalSpending(session.calls),
      evidence: session.workspace.home.root,
    };
    return { outcome, message, next, escalated: false, ...facts };
  }
}
