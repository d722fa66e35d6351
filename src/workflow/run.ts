import { Refusal } from '../model/problem.ts';
import { oneLine } from '../model/source-text.ts';
import { isFinal, nextCommand } from '../model/states.ts';
import { isAdopted, type Unit } from '../model/unit.ts';
import { totalSpending } from '../model/usage.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { commandLine } from './advice.ts';
import { close, reverify } from './close.ts';
import { readConfig } from './config.ts';
import { draft, draftReason } from './draft.ts';
import { execute } from './execute.ts';
import { currentUnit, findNamedUnit, requireUnit, startableUnit, unstartedUnits } from './find-unit.ts';
import { chosenProvider } from './provider-call.ts';
import { ratify } from './ratify.ts';
import type { Judgement, Result } from './result.ts';
import { requirePersonOrYes, type Session } from './session.ts';
import { verify } from './verify.ts';

/** Every stage in a row, from wherever the unit stands, until it is closed or a stage does not end green. */
export async function run(session: Session, { adopt = false } = {}): Promise<Result | Judgement> {
  requirePersonOrYes(session, 'run');
  const provider = await chosenProvider(session, readConfig(session.workspace));
  const found = unitToGoOnWith(session);
  let result: Result | Judgement = found ? await resume(session, found, adopt) : await draft(session);
  if (!found && !provider && result.unit) {
    const next = `fill in ${result.unit.step}, then: ${commandLine('run', result.unit, session.options)} --provider NAME`;
    return { ...result, outcome: 'needs_person', message: `with no provider, ${result.message}`, next };
  }
  while (result.outcome === 'green' && result.unit && !isFinal(result.unit.state)) {
    session.emit({ kind: 'note', text: `${result.unit.id} is in ${result.unit.state}: ${result.message}` });
    const next = await advance(session, result.unit, adopt);
    // The closing result keeps the passes that earned it.
    result = 'passes' in result ? { ...result, ...next } : next;
  }
  return { ...result, spending: totalSpending(session.calls) };
}

/** `undefined` when there is a step to draft first. The same goal again goes on with its unit. */
function unitToGoOnWith(session: Session): Unit | undefined {
  const { workspace, unitName, options } = session;
  if (unitName === undefined && options.goal === undefined) return requireUnit(startableUnit(session));
  const goal = options.goal && oneLine(options.goal);
  const unit = unitName === undefined ? currentUnit(session) : findNamedUnit(workspace, unitName);
  if (!unit) return unstartedUnits(workspace).find((each) => unitName === undefined && each.goal === goal);
  if (goal === undefined || goal === unit.goal || unit.moves[0]?.reason === draftReason(goal)) return unit;
  throw new Refusal(
    `${unit.id} is in ${unit.state}, with another goal: ${unit.goal}`,
    isFinal(unit.state)
      ? 'b3ubot run -m "the next goal"'
      : `b3ubot run ${unit.id}   (or give it up: b3ubot close --abandon ${unit.id})`,
  );
}

/** A tree that has changed since it was verified is verified again. */
function resume(session: Session, unit: Unit, adopt: boolean): Promise<Result> | Result {
  if (isAdopted(unit)) throw new Refusal('the working tree has no step to run', 'b3ubot verify');
  const isStale = unit.state === 'RETRO' && unit.passes.at(-1)?.tree !== takeSnapshot(session.workspace).tree;
  return isStale ? reverify(session, unit) : advance(session, unit, adopt);
}

function advance(session: Session, unit: Unit, adopt: boolean): Promise<Result> | Result {
  switch (unit.state) {
    case 'DRAFTING':
      return ratify(session, unit);
    case 'RATIFIED':
    case 'EXECUTING':
      return execute(session, unit, { adopt });
    case 'VERIFYING':
      return verify(session, unit);
    case 'RETRO':
      return close(session, unit);
    default:
      throw new Refusal(`${unit.id} is in ${unit.state}, so there is nothing left to run`, nextCommand(unit));
  }
}
