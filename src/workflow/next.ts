import { diagnosticsOf } from '../model/diagnostics.ts';
import { outcomeOfPass, type Pass } from '../model/gate-result.ts';
import type { Instruction } from '../model/instruction.ts';
import { isReviewed } from '../model/review/due.ts';
import { nextCommand } from '../model/states.ts';
import { ADOPTED_ID, isAdopted, type Unit } from '../model/unit.ts';
import { readUnit } from '../store/units.ts';
import { packagePath } from '../system/assets.ts';
import { entryAt } from '../system/files.ts';
import { adviceOn, commandLine, summaryOf } from './advice.ts';
import { resumptionOf } from './execution/run-execution.ts';
import { currentUnit, unitClosedOn, unstartedUnits } from './find-unit.ts';
import { docketOf, passOn } from './review/current.ts';
import type { Docket } from './review/docket.ts';
import { reviewInstruction } from './review/instructions.ts';
import type { Session } from './session.ts';
import { Work } from './work.ts';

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
  return { ...instruction, unit, handler: entryAt(handler) && handler };
}

async function forUnit(session: Session, unit: Unit): Promise<Instruction> {
  switch (unit.state) {
    case 'DRAFTING':
      return toRatify(unit);
    case 'RATIFIED':
    case 'EXECUTING':
      return toResume(session, unit, 'execute') ?? toImplement(unit);
    case 'VERIFYING': {
      const docket = await docketOf(session, unit);
      const verify = docket.command('verify', { yes: true });
      return toJudge(docket) ?? plain('verify', 'Have the verification stamped.', verify);
    }
    case 'RETRO':
      return unit.passes.at(-1)?.tree === (await docketOf(session, unit)).tree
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
  const docket = await docketOf(session, undefined);
  const adopted = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  const resumption = adopted?.passes.at(-1)?.tree === docket.tree && toResume(session, adopted, 'verify');
  if (resumption) return resumption;

  const closed = unitClosedOn(workspace, docket.tree);
  if (closed || (isUntouched(docket) && !passOn(docket))) {
    const [unstarted] = unstartedUnits(workspace);
    const since = closed ? `${closed.id} was closed` : docket.review.base.label;
    return unstarted ? toRatify(unstarted) : plain('finished', `Nothing has changed since ${since}.`);
  }
  const reviewed =
    isReviewed(docket.config) && docket.due.kind === 'nothing' ? ', and the review has cleared it' : '';
  return toJudge(docket) ?? plain('finished', `The gates are green on this tree${reviewed}.`);
}

/** The gates, then the review. Nothing, once both have let the tree through. */
function toJudge(docket: Docket): Instruction | undefined {
  const pass = passOn(docket);
  if (!pass) return plain('check', 'The gates have not run on this tree.', docket.command('check'));
  if (outcomeOfPass(pass) !== 'green') return toMend(docket, pass);
  const hasWork = docket.isUnderWay || !isUntouched(docket);
  return isReviewed(docket.config) && hasWork ? reviewInstruction(docket) : undefined;
}

function toMend(docket: Docket, pass: Pass): Instruction {
  const check = docket.command('check');
  const verdicts = pass.gates.map(({ verdict }) => verdict);
  const diagnostics = diagnosticsOf(pass.gates);
  if (diagnostics && !verdicts.includes('error') && !verdicts.includes('timeout'))
    return { step: 'repair', text: `${summaryOf(pass)}. Mend that.`, details: [diagnostics], next: check };
  return {
    step: 'person',
    text: `Stop, and tell a person that ${summaryOf(pass)}. No edit could mend that.`,
    details: pass.gates.flatMap(({ id, verdict, detail }) =>
      verdict && verdict !== 'pass' ? `${id}: ${detail}` : [],
    ),
    next: adviceOn(pass, check),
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
  const text = resumptionOf(new Work(session, unit));
  return text === undefined ? undefined : plain('resume', text, commandLine(command, unit, {}));
}

/** With no commit, the base is the tree itself, and nothing says what has changed. */
function isUntouched({ tree, review: { base, head } }: Docket): boolean {
  return tree === base.tree && head !== undefined;
}

function plain(step: Instruction['step'], text: string, next?: string): Instruction {
  return { step, text, details: [], next };
}
