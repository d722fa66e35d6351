import { randomUUID } from 'node:crypto';
import { basename, dirname, posix, resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { stepNumberOf } from '../core/paths.ts';
import { ADOPTED_ID, isOpen, newUnit, type Unit } from '../core/unit.ts';
import { readStats } from '../os/files.ts';
import { listStepFiles } from '../repo/own-files.ts';
import type { Workspace } from '../repo/workspace.ts';
import { locateWorkspace } from '../repo/workspace.ts';
import type { Ports } from '../session/events.ts';
import type { Session } from '../session/session.ts';
import { readUnits } from '../store/units.ts';
import type { StepFile } from '../syntax/step-file/step-file.ts';
import { followBranch } from './follow.ts';
import { readStep, stampedEnd } from './step/stamps.ts';

/** By its id, or by its step's number or file name. One with no state here is made up from its step file. */
export function findNamedUnit(workspace: Workspace, name: string): Unit | undefined {
  const answersTo = ({ id, step = '' }: Unit): boolean => {
    const number = stepNumberOf(step);
    const names = number === undefined ? [id] : [id, number, `step.${number}`, posix.basename(step)];
    return names.some((each) => each.toLowerCase() === name.toLowerCase());
  };
  const units = readUnits(workspace.home, workspace.branch);
  return units.findLast(answersTo) ?? unitsOfOtherSteps(workspace, units).find(answersTo);
}

/** The unit that the person named, or else the one that is open on this branch. */
export function currentUnit({ workspace, unitName }: Session): Unit | undefined {
  if (unitName === undefined)
    return theOnly(readUnits(workspace.home, workspace.branch).filter(isOpen), 'open');
  const named = findNamedUnit(workspace, unitName);
  if (named || unitName === ADOPTED_ID) return named;
  throw new UsageError(`${unitName} is neither a unit on this branch nor a folder`, 'b3ubot status');
}

/** As `currentUnit`, and failing that a step file that was never started. */
export function startableUnit(session: Session): Unit | undefined {
  return currentUnit(session) ?? theOnly(unstartedUnits(session.workspace), 'not started');
}

/** As `currentUnit`, and failing that the one that moved last, which may be the adopted working tree. */
export function latestUnit(session: Session): Unit | undefined {
  return currentUnit(session) ?? readUnits(session.workspace.home, session.workspace.branch).at(-1);
}

/** The unit that was closed on this very tree, whose change may still be uncommitted. */
export function unitClosedOn({ home, branch }: Workspace, tree: string): Unit | undefined {
  return readUnits(home, branch).findLast(
    ({ state, passes }) => state === 'CLOSED' && passes.at(-1)?.tree === tree,
  );
}

export function unstartedUnits(workspace: Workspace): Unit[] {
  const units = unitsOfOtherSteps(workspace, readUnits(workspace.home, workspace.branch));
  return units.filter(({ state }) => state === 'DRAFTING');
}

export function requireUnit(unit: Unit | undefined): Unit {
  if (unit) return unit;
  throw new UsageError('no unit of work is open on this branch', 'b3ubot draft -m "the goal"');
}

export function requireUnitName(name: string): void {
  if (name !== ADOPTED_ID && /^[\p{L}\p{N}][\p{L}\p{N}_.-]*$/u.test(name)) return;
  throw new UsageError(
    `${name} cannot name a unit: use letters, digits, dots and dashes`,
    'b3ubot draft U1 -m "the goal"',
  );
}

function unitOfStep({ branch }: Workspace, step: StepFile, reason: string): Unit {
  const identity = { id: step.unit, instance: randomUUID(), branch, step: step.path, goal: step.title };
  return newUnit({ ...identity, state: stampedEnd(step) ?? 'DRAFTING' }, new Date().toISOString(), reason);
}

export function unitsOfOtherSteps(workspace: Workspace, known: readonly Unit[]): Unit[] {
  return listStepFiles(workspace.root)
    .filter((path) => !known.some(({ step }) => step === path))
    .map((path) => unitOfStep(workspace, readStep(workspace, path), `found ${path}`));
}

function theOnly(units: readonly Unit[], standing: string): Unit | undefined {
  const [first, second] = units;
  if (!second) return first;
  const list = units.map(({ id, state }) => `${id} (${state})`).join(', ');
  throw new UsageError(
    `several units are ${standing}: ${list}`,
    `name one, as in: b3ubot status ${first?.id}`,
  );
}

/** Reads a command's `[workspace] [unit]`. A lone word is a unit if it names one here, or names no folder. */
export async function locate(
  [first, second]: readonly string[],
  { cwd, shell }: Ports,
): Promise<Pick<Session, 'workspace' | 'unitName'>> {
  const at = async (folder: string): Promise<Workspace> => {
    const workspace = await locateWorkspace(resolve(cwd, folder), shell.B3UBOT_HOME);
    followBranch(workspace);
    return workspace;
  };
  if (first === undefined || second !== undefined)
    return { workspace: await at(first ?? '.'), unitName: second };
  const isFolder = readStats(`${resolve(cwd, first)}/`) !== undefined;
  if (first.includes('/') || first.startsWith('.')) {
    if (isFolder || !/\.txt$/i.test(first)) return { workspace: await at(first) };
    const workspace = await at(dirname(first).replace(/(^|\/)steps$/, '$1.'));
    return { workspace, unitName: basename(first) };
  }
  const here = await at('.');
  return isFolder && !findNamedUnit(here, first)
    ? { workspace: await at(first) }
    : { workspace: here, unitName: first };
}
