import { UsageError, UserFacingError } from '../core/errors.ts';
import type { Result, VerifyResult } from '../core/result.ts';
import { oneLine } from '../core/source-text.ts';
import type { State } from '../core/states.ts';
import { isFinal } from '../core/states.ts';
import { isAdopted, type Unit } from '../core/unit.ts';
import { totalSpending } from '../core/usage.ts';
import { chosenProvider, drafterName } from '../providers/call.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readConfig } from '../session/config.ts';
import { requirePersonOrYes, type Session } from '../session/session.ts';
import { readUnit } from '../store/units.ts';
import { commandLine } from '../verify/advice.ts';
import { close, reverify } from './close.ts';
import { draft, draftReason } from './draft.ts';
import { execute } from './execute.ts';
import { currentUnit, findNamedUnit, startableUnit, unstartedUnits } from './find-unit.ts';
import { ratify } from './ratify.ts';
import { verify } from './verify.ts';

const NEXT_GOAL = 'b3ubot run -m "the goal"';

/** Every stage in a row, from wherever the unit stands, until it is closed or a stage does not end green. */
export async function run(
  session: Session,
  { adopt = false, until }: { adopt?: boolean; until?: State } = {},
): Promise<Result | VerifyResult> {
  const found = unitToGoOnWith(session);
  if (found) requireRunnable(found);
  requirePersonOrYes(session, 'run');
  const config = readConfig(session.workspace);
  const provider = await chosenProvider(session, config);
  const drafter = await chosenProvider(session, config, drafterName(session, config));

  let result: Result | VerifyResult = found ? await advance(session, found, adopt) : await draft(session);
  while (
    result.outcome === 'green' &&
    result.unit &&
    !isFinal(result.unit.state) &&
    result.unit.state !== until
  ) {
    const unit: Unit = result.unit;
    const handwork = (unit.state === 'DRAFTING' ? drafter : provider)
      ? undefined
      : manualStep(session, unit, adopt);
    if (handwork) return { ...result, outcome: 'needs_person', ...handwork };
    session.emit({ kind: 'note', text: `${unit.id} is in ${unit.state}: ${result.message}` });
    const next: Result = await advance(session, unit, adopt).catch((error) =>
      stoppedBy(session, unit, error),
    );
    // The closing result keeps the passes that earned it.
    result = 'passes' in result ? { ...result, ...next } : next;
  }
  return { ...result, spending: totalSpending(session.calls) };
}

async function advance(session: Session, unit: Unit, adopt: boolean): Promise<Result> {
  switch (unit.state) {
    case 'DRAFTING':
      return ratify(session, unit);
    case 'RATIFIED':
    case 'EXECUTING':
      return execute(session, unit, { adopt });
    case 'VERIFYING':
      return verify(session, unit);
    default: {
      const isVerified = unit.passes.at(-1)?.tree === (await takeSnapshot(session.workspace)).tree;
      return isVerified
        ? await close(session, unit)
        : reverify(session, unit, 'the tree changed after it was verified');
    }
  }
}

/** `undefined` when there is a step to draft first. The same goal again goes on with its unit. */
export function unitToGoOnWith(session: Session): Unit | undefined {
  const { workspace, unitName, options } = session;
  if (unitName === undefined && options.goal === undefined) {
    const unit = startableUnit(session);
    if (!unit)
      throw new UsageError('no unit of work is open on this branch, and no goal is given', NEXT_GOAL);
    return unit;
  }
  const goal = options.goal && oneLine(options.goal);
  const unit = unitName === undefined ? currentUnit(session) : findNamedUnit(workspace, unitName);
  if (!unit) return unstartedUnits(workspace).find((each) => unitName === undefined && each.goal === goal);
  if (goal === undefined || isFinal(unit.state)) return unit;
  if (goal === unit.goal || unit.moves[0]?.reason === draftReason(goal)) return unit;
  throw new UsageError(
    `${unit.id} is in ${unit.state}, with another goal: ${unit.goal}`,
    `b3ubot run ${unit.id}   (or give it up: b3ubot close --abandon ${unit.id})`,
  );
}

export function requireRunnable(unit: Unit): void {
  if (isAdopted(unit)) throw new UsageError('the working tree has no step to run', 'b3ubot verify');
  if (isFinal(unit.state))
    throw new UsageError(`${unit.id} is in ${unit.state}, so there is nothing left to run`, NEXT_GOAL);
}

/** With no provider, the plan and the change are a person's to write. */
function manualStep(
  { options }: Session,
  unit: Unit,
  adopt: boolean,
): Pick<Result, 'message' | 'next'> | undefined {
  const again = commandLine('run', unit, options);
  if (unit.state === 'DRAFTING') {
    const message = `no provider is named, so ${unit.step} is only a skeleton`;
    return { message, next: `fill it in, then: ${again}` };
  }
  if (unit.state !== 'RATIFIED' || adopt) return undefined;
  return {
    message: 'the plan is frozen, and no provider is named to carry it out',
    next: `make the change, then: ${again} --adopt   (or have it made: ${again} --provider NAME)`,
  };
}

/** Earlier stages have moved the unit, so the answer says where it now stands. */
function stoppedBy({ workspace, options }: Session, unit: Unit, error: unknown): Result {
  if (!(error instanceof UserFacingError)) throw error;
  const { outcome, message, limit } = error;
  const next = limit ? error.nextWith(commandLine('run', unit, options)) : error.next;
  return { outcome, message, next, limit, unit: readUnit(workspace.home, unit.branch, unit.id) };
}
