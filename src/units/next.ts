import { type Pass, passOutcome } from '../core/gate-result.ts';
import { nextCommand } from '../core/states.ts';
import { ADOPTED_ID, isAdopted, type Unit } from '../core/unit.ts';
import { packagePath, readStats } from '../os/files.ts';
import { isReviewed } from '../review/due.ts';
import type { Instruction } from '../review/instructions.ts';
import { reviewInstruction } from '../review/instructions.ts';
import type { ReviewState } from '../review/state.ts';
import { passOn } from '../review/state.ts';
import type { Session } from '../session/session.ts';
import { readUnit } from '../store/units.ts';
import { commandLine, describeAction, summarisePass } from '../verify/advice.ts';
import { formatDiagnostics } from '../verify/diagnostics.ts';
import { needsEdit, nextAction } from '../verify/next-action.ts';
import { describeExecutionResumption } from './execution/run-execution.ts';
import { currentUnit, unitClosedOn, unstartedUnits } from './find-unit.ts';
import { loadReview } from './review-stage.ts';
import { UnitWriter } from './unit-writer.ts';

export interface Next extends Instruction {
  unit?: Unit;
  /** The skill's file on how to do this step, where it has one. */
  handler?: string;
}

/** The one next instruction, from the records alone: it runs no gate, calls no model and changes nothing. */
export async function next(session: Session): Promise<Next> {
  const found = currentUnit(session);
  const unit = found && !isAdopted(found) ? found : undefined;
  const instruction = unit ? await forUnit(session, unit) : await forWorkingTree(session);
  const handler = packagePath(`assets/skill/handlers/${instruction.step}.md`);
  return { ...instruction, unit, handler: readStats(handler) && handler };
}

async function forUnit(session: Session, unit: Unit): Promise<Instruction> {
  switch (unit.state) {
    case 'DRAFTING':
      return toRatify(unit);
    case 'RATIFIED':
    case 'EXECUTING':
      return toResume(session, unit, 'execute') ?? toImplement(unit);
    case 'VERIFYING': {
      const state = await loadReview(session, unit);
      const verify = state.command('verify', { yes: true });
      return toJudge(state) ?? plain('verify', 'Have the verification stamped.', verify);
    }
    case 'RETRO':
      return unit.passes.at(-1)?.tree === (await loadReview(session, unit)).tree
        ? plain('close', 'The work is verified. Close the unit.', nextCommand(unit))
        : plain(
            'verify',
            'The tree has changed since it was verified.',
            commandLine('close --reverify', unit, {}),
          );
    default:
      return plain('finished', `${unit.id} is ${unit.state}. Nothing is left to do.`);
  }
}

async function forWorkingTree(session: Session): Promise<Instruction> {
  const { workspace } = session;
  const state = await loadReview(session, undefined);
  const adopted = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  const resumption = adopted?.passes.at(-1)?.tree === state.tree && toResume(session, adopted, 'verify');
  if (resumption) return resumption;

  const closed = unitClosedOn(workspace, state.tree);
  if (closed || (isUntouched(state) && !passOn(state))) {
    const [unstarted] = unstartedUnits(workspace);
    const since = closed ? `${closed.id} was closed` : state.review.base.label;
    return unstarted ? toRatify(unstarted) : plain('finished', `Nothing has changed since ${since}.`);
  }
  const reviewed =
    isReviewed(state.config) && state.due.kind === 'nothing' ? ', and the review has cleared it' : '';
  return toJudge(state) ?? plain('finished', `The gates are green on this tree${reviewed}.`);
}

/** The gates, then the review. Nothing, once both have let the tree through. */
function toJudge(state: ReviewState): Instruction | undefined {
  const pass = passOn(state);
  if (!pass) return plain('check', 'The gates have not run on this tree.', state.command('check'));
  if (passOutcome(pass) !== 'green') return toMend(state, pass);
  const hasWork = state.isUnderWay || !isUntouched(state);
  return isReviewed(state.config) && hasWork ? reviewInstruction(state) : undefined;
}

function toMend(state: ReviewState, pass: Pass): Instruction {
  const check = state.command('check');

  const diagnostics = formatDiagnostics(pass.gates);
  if (diagnostics && needsEdit(nextAction(pass)))
    return {
      step: 'repair',
      text: `${summarisePass(pass)}. Mend that.`,
      details: [diagnostics],
      next: check,
    };
  return {
    step: 'person',
    text: `Stop, and tell a person that ${summarisePass(pass)}. No edit could mend that.`,
    details: pass.gates.flatMap(({ id, verdict, detail }) =>
      verdict && verdict !== 'pass' ? `${id}: ${detail}` : [],
    ),
    next: describeAction(nextAction(pass), check),
  };
}

function toRatify(unit: Unit): Instruction {
  return plain('person', `Stop, and ask a person to read and ratify ${unit.step}.`, nextCommand(unit));
}

function toImplement(unit: Unit): Instruction {
  return {
    step: 'implement',
    text: `Make the change that ${unit.step} describes, then hand it in.`,
    details: unit.execution?.feedback ?? [unit.ratification?.targets ?? []].flat(),
    next: commandLine('execute --adopt', unit, { yes: true }),
  };
}

function toResume(session: Session, unit: Unit, command: string): Instruction | undefined {
  const text = describeExecutionResumption(new UnitWriter(session, unit));
  return text === undefined ? undefined : plain('resume', text, commandLine(command, unit, {}));
}

/** With no commit, the base is the tree itself, and nothing says what has changed. */
function isUntouched({ tree, review: { base, head } }: ReviewState): boolean {
  return tree === base.tree && head !== undefined;
}

function plain(step: Instruction['step'], text: string, next?: string): Instruction {
  return { step, text, details: [], next };
}
