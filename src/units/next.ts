import { UsageError } from '../core/errors.ts';
import { type Pass, passOutcome } from '../core/gate-result.ts';
import { nextCommand } from '../core/states.ts';
import { ADOPTED_ID, isAdopted, isOpen, type Unit } from '../core/unit.ts';
import { packagePath, readStats } from '../os/files.ts';
import { lookUp } from '../repo/trees.ts';
import { isReviewed } from '../review/due.ts';
import type { Instruction } from '../review/instructions.ts';
import { nameReviewer, reviewInstruction } from '../review/instructions.ts';
import { reviewerName } from '../review/reviewer.ts';
import type { ReviewState } from '../review/state.ts';
import { passOn } from '../review/state.ts';
import { readJudgingConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { readUnit } from '../store/units.ts';
import { commandLine, describeAction, summarisePass } from '../verify/advice.ts';
import { formatDiagnostics } from '../verify/diagnostics.ts';
import { needsEdit, nextAction } from '../verify/next-action.ts';
import { describeExecutionResumption } from './execution/run-execution.ts';
import { currentUnit, unitClosedOn, unstartedUnits } from './find-unit.ts';
import { frozenGates } from './gates.ts';
import { loadReview } from './review-stage.ts';
import { UnitWriter } from './unit-writer.ts';

interface Step extends Instruction {
  /** The same step as a person takes it, where an agent's flags would skip their prompts. `status` shows this. */
  byPerson?: string;
}

export interface Next extends Step {
  unit?: Unit;
  /** The skill's file on how to do this step, where it has one. */
  handler?: string;
}

/** The one next instruction, from the records alone: it runs no gate, calls no model and changes nothing. */
export async function next(session: Session): Promise<Next> {
  const found = currentUnit(session);
  const unit = found && !isAdopted(found) ? found : undefined;
  const instruction = unit
    ? (toUnblock(session, unit) ?? (await forUnit(session, unit)))
    : await forWorkingTree(session);
  const handler = packagePath(`assets/skill/handlers/${instruction.step}.md`);
  return { ...instruction, unit, handler: readStats(handler) && handler };
}

async function forUnit(session: Session, unit: Unit): Promise<Step> {
  switch (unit.state) {
    case 'DRAFTING':
      return toRatify(unit);
    case 'RATIFIED':
    case 'EXECUTING':
      return toResume(session, unit, 'execute') ?? toImplement(unit);
    case 'VERIFYING': {
      const state = await loadReview(session, unit);
      const byPerson = state.command('verify');
      const verify = state.command('verify', { yes: true });
      const stamping = { ...plain('verify', 'Have the verification stamped.', verify), byPerson };
      // With no review to come between, one run both judges the tree and stamps it.
      const judging = {
        next: isReviewed(state.config) ? state.command('check') : `${verify} --max-repairs 0`,
        byPerson,
      };
      return toJudge(state, judging) ?? stamping;
    }
    case 'RETRO': {
      const reopen = commandLine('close --reverify', unit, {});
      return unit.passes.at(-1)?.tree === (await loadReview(session, unit)).tree
        ? plain('close', 'The work is verified. Close the unit.', nextCommand(unit))
        : {
            ...plain('verify', 'The tree has changed since it was verified.', reopen),
            byPerson: `${reopen} && ${commandLine('verify', unit, {})}`,
          };
    }
    default:
      return plain('finished', `${unit.id} is ${unit.state}. Nothing is left to do.`);
  }
}

async function forWorkingTree(session: Session): Promise<Step> {
  const { workspace } = session;
  const state = await loadReview(session, undefined);
  const adopted = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  const resumption = adopted?.passes.at(-1)?.tree === state.tree && toResume(session, adopted, 'verify');
  if (resumption) return resumption;

  // A step that was just written is the plan for this work. One that is committed may be anyone's.
  const { head } = state.review;
  const isNew = ({ step = '' }: Unit): boolean =>
    !head || lookUp(workspace, ['ls-tree', head, '--', step]).length === 0;
  const unstarted = unstartedUnits(workspace);
  const planned = passOn(state) ? undefined : unstarted.find(isNew);
  if (planned) return toRatify(planned);

  const closed = unitClosedOn(workspace, state.tree);
  if (closed || (isUntouched(state) && !passOn(state))) {
    const since = closed ? `${closed.id} was closed` : state.review.base.label;
    return unstarted[0] ? toRatify(unstarted[0]) : plain('finished', `Nothing has changed since ${since}.`);
  }
  const reviewed =
    isReviewed(state.config) && state.due.kind === 'nothing' ? ', and the review has cleared it' : '';
  return (
    toJudge(state) ??
    (unstarted[0] && toRatify(unstarted[0])) ??
    plain('finished', `The gates are green on this tree${reviewed}.`)
  );
}

/** The command that runs the gates. */
type Judging = { next: string; byPerson?: string };

/** The gates, then the review. Nothing, once both have let the tree through. */
function toJudge(state: ReviewState, judging: Judging = { next: state.command('check') }): Step | undefined {
  const pass = passOn(state);
  if (!pass) return { ...plain('check', 'The gates have not run on this tree.'), ...judging };
  if (passOutcome(pass) !== 'green') return toMend(state, pass, judging);
  const hasWork = state.isUnderWay || !isUntouched(state);
  return isReviewed(state.config) && hasWork ? toReview(state, judging) : undefined;
}

/** The `verify` that a person runs in a unit calls the verifier too. */
function toReview(state: ReviewState, { byPerson: verify }: Judging): Step | undefined {
  const instruction = reviewInstruction(state);
  if (!instruction || !verify) return instruction;
  if (state.due.kind === 'verifier' && reviewerName(state) === undefined)
    return { ...instruction, byPerson: nameReviewer(verify) };
  return ['verifier', 'reflexion'].includes(instruction.step)
    ? { ...instruction, byPerson: verify }
    : instruction;
}

function toMend(state: ReviewState, pass: Pass, { next: check, byPerson: again = check }: Judging): Step {
  const byPerson = describeAction(nextAction(pass), again);
  const diagnostics = formatDiagnostics(pass.gates);
  if (diagnostics && needsEdit(nextAction(pass)))
    return {
      step: 'repair',
      text: `${summarisePass(pass)}. Mend that.`,
      details: [diagnostics],
      next: check,
      byPerson:
        again === check ? `${byPerson}   (or have it repaired: ${state.command('verify')})` : byPerson,
    };
  return {
    step: 'person',
    text: `Stop, and tell a person that ${summarisePass(pass)}. No edit could mend that.`,
    details: pass.gates.flatMap(({ id, verdict, detail }) =>
      verdict && verdict !== 'pass' ? `${id}: ${detail}` : [],
    ),
    next: byPerson,
  };
}

/** What would make the unit's next command refuse, such as an edit to its frozen step. */
function toUnblock({ workspace }: Session, unit: Unit): Step | undefined {
  const { ratification, state } = unit;
  if (!ratification || !isOpen(unit) || state === 'DRAFTING' || state === 'RETRO') return undefined;
  try {
    frozenGates(workspace, unit, ratification, readJudgingConfig(workspace, unit));
    return undefined;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const cause = error.message.replace(/\.$/, '');
    return {
      ...plain('person', `Stop, and tell a person that ${cause}.`, error.next),
      byPerson: `${cause}; ${error.next}`,
    };
  }
}

function toRatify(unit: Unit): Step {
  return plain('person', `Stop, and ask a person to read and ratify ${unit.step}.`, nextCommand(unit));
}

function toImplement(unit: Unit): Step {
  return {
    step: 'implement',
    text: `Make the change that ${unit.step} describes, then hand it in.`,
    details: unit.execution?.feedback ?? [unit.ratification?.targets ?? []].flat(),
    next: commandLine('execute --adopt', unit, { yes: true }),
    byPerson: nextCommand(unit),
  };
}

function toResume(session: Session, unit: Unit, command: string): Step | undefined {
  const text = describeExecutionResumption(new UnitWriter(session, unit));
  return text === undefined ? undefined : plain('resume', text, commandLine(command, unit, {}));
}

/** With no commit, the base is the tree itself, and nothing says what has changed. */
function isUntouched({ tree, review: { base, head } }: ReviewState): boolean {
  return tree === base.tree && head !== undefined;
}

function plain(step: Instruction['step'], text: string, next?: string): Step {
  return { step, text, details: [], next };
}
