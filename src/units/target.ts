import { randomUUID } from 'node:crypto';
import type { Config } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import type { Base } from '../core/gate-result.ts';
import type { Applied, Unit } from '../core/unit.ts';
import { ADOPTED_ID, appliedProposals, moved, newUnit } from '../core/unit.ts';
import { chooseBase } from '../repo/base.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { writeStagedTree } from '../repo/staged.ts';
import type { Workspace } from '../repo/workspace.ts';
import { loadConfigText, readConfig, readJudgingConfig, readTreeConfigText } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { now } from '../session/session.ts';
import { readUnit } from '../store/units.ts';
import type { StepFile } from '../syntax/step-file/step-file.ts';
import type { Target } from '../verify/target.ts';
import { namedUnit } from '../verify/target.ts';
import { frozenGates, stepGates } from './gates.ts';
import { frozenText } from './step/records.ts';
import { readStep } from './step/stamps.ts';

/** What a caller has settled beforehand, as a hook does when a turn begins. A unit's own base wins over it. */
export interface Pinned {
  base?: Base;
  config?: Config;
  snapshot?: Snapshot;
}

/** The working tree as it stands, with the base and the config that judge it, for this unit or for none. */
export async function resolveTarget(
  session: Session,
  found: Unit | undefined,
  pinned: Pinned = {},
): Promise<Target> {
  const { workspace, options, shell } = session;
  if (options.staged) return resolveStaged(session);
  const named = namedUnit({ unit: found });
  const snapshot = pinned.snapshot ?? (await takeSnapshot(workspace));
  const { tree, head } = snapshot;
  const given = options.base === undefined ? (named?.base ?? pinned.base) : undefined;
  const chosen = given ?? (await chooseBase(workspace, snapshot, options.base, shell));
  const unit = named ?? readUnfinishedAdoption(workspace, chosen, tree);
  const config = pinned.config ?? readJudgingConfig(workspace, unit);
  const step = named && openStep(session, named, config, tree);
  return { workspace, base: (!named && unit?.base) || chosen, tree, head, config, unit, step, snapshot };
}

/** The next commit, by the config that it holds. It may be any part of a unit's work, so no unit judges it. */
async function resolveStaged({ workspace, options, shell, cwd, unitName }: Session): Promise<Target> {
  if (unitName !== undefined)
    throw new UsageError(
      `${unitName} is judged on the working tree, so --staged cannot be used`,
      'leave out one of the two',
    );
  const tree = await writeStagedTree(workspace, shell, cwd);
  const snapshot = await takeSnapshot(workspace);
  const base = await chooseBase(workspace, { ...snapshot, tree }, options.base, shell);
  const text = readTreeConfigText(workspace, tree);
  const isPersonal = text === undefined && readTreeConfigText(workspace, base.tree) === undefined;
  const config = isPersonal ? readConfig(workspace) : loadConfigText(workspace, text ?? '');
  return { workspace, base, tree, isOffDisk: true, head: snapshot.head, config, snapshot };
}

function openStep({ workspace, options }: Session, unit: Unit, config: Config, tree: string): Target['step'] {
  const read = (): StepFile => readStep(workspace, unit.step ?? '');
  return {
    readGates: () => [
      ...(unit.ratification
        ? frozenGates(workspace, unit, unit.ratification, config)
        : stepGates(workspace, read(), config, tree).gates),
      ...(options.moreGates ?? []),
    ],
    readText: () => frozenText(read()),
  };
}

/**
 * The last adopted unit, if the working tree is still its work: it holds a provider's changes that have
 * not been left behind green, or a proposal that was paid for. Running `verify` again must not shake those off.
 */
function readUnfinishedAdoption(workspace: Workspace, base: Base, tree: string): Unit | undefined {
  const last = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  const isSameBase = base.commit ? last?.base?.tree === base.tree : last?.base?.commit === undefined;
  if (!last || !isSameBase) return undefined;
  if (last.state === 'RETRO' && last.passes.at(-1)?.tree !== tree) return undefined;
  return appliedProposals(last).length > 0 || last.state === 'EXECUTING' ? last : undefined;
}

/** The working tree as a unit in VERIFYING. */
export function adoptWorkingTree(session: Session, { unit: last, base }: Target): Unit {
  if (last?.state === 'VERIFYING') return last;
  if (last) {
    const repairs = wasCutShort(last) ? last.repairs - 1 : last.repairs;
    return { ...moved(last, 'VERIFYING', now(), 'verify was run again'), repairs };
  }
  const goal = session.options.goal ?? "Make the project's checks pass";
  const identity = { id: ADOPTED_ID, instance: randomUUID(), branch: session.workspace.branch, goal };
  return {
    ...newUnit({ ...identity, state: 'VERIFYING' }, now(), `adopted the changes since ${base.label}`),
    base,
    earlier: readLeftToUndo(session, base),
  };
}

function readLeftToUndo({ workspace }: Session, base: Base): Applied[] | undefined {
  const last = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  if (!last || last.base?.commit !== base.commit) return undefined;
  return appliedProposals(last).length > 0 ? last.applied : last.earlier;
}

/** A repair that a crash or a fault ended is taken up again, and counted once. */
function wasCutShort({ state, execution, applied, repairs }: Unit): boolean {
  if (state !== 'EXECUTING' || applied.some(({ repair }) => repair === repairs)) return false;
  return execution?.dag.nodes.every(({ status }) => status !== 'halted') === true;
}
