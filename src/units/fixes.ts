import type { Check } from '../core/check.ts';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import type { GateResult, Pass } from '../core/gate-result.ts';
import { listSome } from '../core/text.ts';
import type { Proposal } from '../core/unit.ts';
import { findConflicts } from '../repo/apply.ts';
import type { Decision } from '../session/events.ts';
import { activePrompter, now } from '../session/session.ts';
import { commandLine } from '../verify/advice.ts';
import { createExecutor } from '../verify/executor/executor.ts';
import { hasFix } from '../verify/gates.ts';
import { nextAction } from '../verify/next-action.ts';
import type { Plan } from '../verify/plan.ts';
import { applyProposal, showProposal, withNote } from './execution/proposals.ts';
import type { UnitWriter } from './unit-writer.ts';

/** One gate's fix may undo another's, as a linter's does a formatter's, so each gets a second turn and no third. */
const MOST_TURNS = 2;

/** The fixes of one `verify`: what the gates' own tools mend, with no provider and no repair. */
export class Fixes {
  readonly #writer: UnitWriter;
  readonly #plan: Plan;
  /** The trees that each gate's fix has led to since the last repair. */
  readonly #results = new Map<string, string[]>();

  constructor(writer: UnitWriter, plan: Plan) {
    this.#writer = writer;
    this.#plan = plan;
  }

  /** Offers the first fix that changes something, and applies it if it is approved. */
  async offer(passes: readonly Pass[], maySendBack: boolean): Promise<Decision | undefined> {
    const pass = passes.at(-1);
    if (!pass || nextAction(pass).kind === 'fix-environment') return undefined;
    for (const result of pass.gates.filter(mayBeFixed)) {
      const check = this.#plan.gates.find(({ id }) => id === result.id)?.check;
      const key = `${this.#writer.unit.repairs} ${result.id}`;
      const earlier = this.#results.get(key) ?? [];
      if (!check || !hasFix(check) || earlier.length >= MOST_TURNS || earlier.includes(pass.tree)) continue;
      const proposal = await this.#propose(pass, check, result);
      this.#results.set(key, [...earlier, proposal?.to ?? pass.tree]);
      if (!proposal?.files.length || passes.some(({ tree }) => tree === proposal.to)) continue;
      return this.#decide(result.id, proposal, maySendBack);
    }
    return undefined;
  }

  /** A fix that cannot run leaves the failure to a repair. */
  async #propose(pass: Pass, check: Check, result: GateResult): Promise<Proposal | undefined> {
    const { session } = this.#writer;
    const { proposeFix } = await import('../verify/fix.ts');
    try {
      return await proposeFix(
        createExecutor(session, this.#plan.target.config),
        this.#plan,
        pass,
        check,
        result,
      );
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      session.emit({
        kind: 'warning',
        text: `the fix for ${result.id} is not offered: ${error.message}; ${error.next}`,
      });
      return undefined;
    }
  }

  async #decide(gate: string, proposal: Proposal, maySendBack: boolean): Promise<Decision> {
    const { session, unit } = this.#writer;
    const origin = {
      call: '',
      provider: `the fix for ${gate}`,
      fix: gate,
      repair: unit.repairs,
      summary: '',
    };
    session.emit({ kind: 'heading', text: `${gate} has a fix of its own, which needs no model` });
    await showProposal(session, { ...proposal, ...origin });
    const offer = { choices: maySendBack ? (['send-back'] as const) : [], files: proposal.files };
    const decision = (await activePrompter(session)?.decide?.(offer)) ?? { choice: 'apply' };
    if (decision.choice === 'send-back') this.#writer.save(withNote(unit, session.mask(decision.note)));
    if (decision.choice !== 'apply') return decision;

    const conflicts = findConflicts(session.workspace, proposal);
    if (conflicts.length > 0)
      throw new UsageError(
        `nothing was written, since these were edited meanwhile: ${listSome(conflicts)}`,
        commandLine('verify', unit, session.options),
      );
    await applyProposal(this.#writer, { ...proposal, ...origin, at: now(), undone: false });
    return decision;
  }
}

/** A check that is known only by its exit code fails as the base did, however much the change adds to that. */
function mayBeFixed({ verdict, check, failures }: GateResult): boolean {
  return verdict === 'fail' || (verdict === 'inherited' && failures.some(({ id }) => id === check));
}
