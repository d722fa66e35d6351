import { randomUUID } from 'node:crypto';
import type { Base } from '../core/gate-result.ts';
import { ADOPTED_ID, type Applied, moved, newUnit, standingProposals, type Unit } from '../core/unit.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import { now, type Session } from '../session/session.ts';
import { readUnit } from '../store/units.ts';

/**
 * The last adopted unit, if the working tree is still its work: it holds a provider's changes that have
 * not been left behind green, or a proposal that was paid for. Running `verify` again must not shake those off.
 */
export function unfinishedAdoption({ workspace }: Session, base: Base, { tree }: Snapshot): Unit | undefined {
  const last = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  const isSameBase = base.commit ? last?.base?.tree === base.tree : last?.base?.commit === undefined;
  if (!last || !isSameBase) return undefined;
  if (last.state === 'RETRO' && last.passes.at(-1)?.tree !== tree) return undefined;
  return standingProposals(last).length > 0 || last.state === 'EXECUTING' ? last : undefined;
}

/** The working tree as a unit in VERIFYING. */
export function adoptWorkingTree(session: Session, base: Base, snapshot: Snapshot): Unit {
  const last = unfinishedAdoption(session, base, snapshot);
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
    earlier: leftToUndo(session, base),
  };
}

function leftToUndo({ workspace }: Session, base: Base): Applied[] | undefined {
  const last = readUnit(workspace.home, workspace.branch, ADOPTED_ID);
  if (!last || last.base?.commit !== base.commit) return undefined;
  return standingProposals(last).length > 0 ? last.applied : last.earlier;
}

/** A repair that a crash or a fault ended is taken up again, and counted once. */
function wasCutShort({ state, execution, applied, repairs }: Unit): boolean {
  if (state !== 'EXECUTING' || applied.some(({ repair }) => repair === repairs)) return false;
  return execution?.dag.nodes.every(({ status }) => status !== 'halted') === true;
}
