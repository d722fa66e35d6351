import { frontierOf } from '../graph/frontier.ts';
import type { Pass } from '../model/gate-result.ts';
import type { Standing } from '../model/review/due.ts';
import { nextCommand } from '../model/states.ts';
import { ADOPTED_ID, isAdopted, isOpen, type Unit } from '../model/unit.ts';
import { readLatestPass } from '../store/latest-pass.ts';
import { unitsOn } from '../store/units.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { currentUnit, unstartedUnits } from './find-unit.ts';
import { reviewStatus } from './review/status.ts';
import type { Session } from './session.ts';

export interface Status {
  branch: string;
  /** The unit that was named, or the only open one. */
  unit?: Unit;
  /** The other units that are open, and the steps that were never started. */
  open: Unit[];
  unstarted: Unit[];
  /** The latest pass, and whether the working tree is still the one that it judged. */
  latest?: { pass: Pass; isCurrent: boolean };
  /** Where an execution will resume. */
  resumesAt?: string;
  review?: Standing;
  next: string;
}

/** Where am I, and what next? */
export function status(session: Session): Status {
  const { workspace, unitName } = session;
  const { home, branch } = workspace;
  const units = unitsOn(home, branch);
  const open = units.filter(isOpen);
  const unstarted = unstartedUnits(workspace);
  const isIdle = open.length === 0 && unstarted.length === 0;
  const last = isIdle && units.at(-1)?.step ? units.at(-1) : undefined;
  const unit = unitName === undefined && open.length > 1 ? undefined : (currentUnit(session) ?? last);

  const seen = readLatestPass(home, branch);
  const pass = seen && seen.unit === (unit?.id ?? ADOPTED_ID) ? seen.pass : unit?.passes.at(-1);
  const latest = pass && { pass, isCurrent: pass.tree === takeSnapshot(workspace).tree };
  const worked =
    unit ??
    units.find((each) => isAdopted(each) && each.passes.at(-1)?.tree === pass?.tree && latest?.isCurrent);
  const dag = worked?.state === 'EXECUTING' ? worked.execution?.dag : undefined;
  const reviewed =
    open.length > 1 && !unit ? {} : reviewStatus(session, unit && isOpen(unit) ? unit : undefined);
  const others = (list: Unit[]): Unit[] => list.filter(({ id }) => id !== unit?.id);
  const subject = unit ?? open[0] ?? unstarted[0];
  const isStale = unit?.state === 'RETRO' && latest?.isCurrent === false;
  const next =
    !subject || isAdopted(subject)
      ? 'b3ubot verify'
      : isStale
        ? `b3ubot close --reverify ${subject.id}`
        : nextCommand(subject);
  return {
    branch,
    unit,
    open: others(open),
    unstarted: others(unstarted),
    latest,
    resumesAt: dag && frontierOf(dag)[0]?.id,
    review: reviewed.review,
    next: reviewed.next ?? next,
  };
}
