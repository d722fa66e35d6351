import { ADOPTED_ID, isOpen } from '../model/unit.ts';
import type { Verdict } from '../model/verdict.ts';
import { unitsOn } from '../store/units.ts';
import type { Verification } from '../store/verifications.ts';
import { stepFilesIn } from '../workspace/own-files.ts';
import { readFrozen } from './evidence/frozen.ts';
import { allRows } from './evidence/rows.ts';
import { currentUnit } from './find-unit.ts';
import type { Session } from './session.ts';

export interface LogFilters {
  /** Every unit, even while one is open. */
  all?: boolean;
  gate?: readonly string[];
  verdict?: readonly Verdict[];
  since?: Date;
  limit?: number;
}

export interface Log {
  /** `null` when the rows are those of every unit. */
  unit: string | null;
  /** Oldest first. */
  rows: Verification[];
  /** How many more matched than the limit allows. */
  earlier: number;
}

/** The rows of the log, with those that only a closed unit's frozen evidence holds in this clone. */
export function log(session: Session, { all, gate = [], verdict = [], since, limit }: LogFilters): Log {
  const { workspace, unitName } = session;
  const isOneOpen = unitsOn(workspace.home, workspace.branch).filter(isOpen).length === 1;
  const unit = unitName !== undefined || (isOneOpen && !all) ? currentUnit(session) : undefined;
  const id = unit?.id ?? (unitName === ADOPTED_ID ? ADOPTED_ID : null);

  const frozen = stepFilesIn(workspace.root).flatMap((step) => readFrozen(workspace, step)?.rows ?? []);
  const known = new Map([...frozen, ...allRows(workspace)].map((row) => [row.hash, row]));
  // Another branch may have a unit of the same name.
  const isStartedHere = unit?.step !== undefined && unit.ratification !== undefined;
  const names = gate.map((name) => name.toLowerCase());
  const rows = [...known.values()]
    .filter((row) => id === null || (isStartedHere ? row.instance === unit.instance : row.uow === id))
    .filter(
      (row) => names.length === 0 || [row.gate, row.check].some((name) => names.includes(name.toLowerCase())),
    )
    .filter((row) => verdict.length === 0 || verdict.includes(row.verdict))
    .filter((row) => since === undefined || new Date(row.ts) >= since)
    .sort((a, b) => a.ts.localeCompare(b.ts));
  const earlier = Math.max(0, rows.length - (limit ?? rows.length));
  return { unit: id, rows: rows.slice(earlier), earlier };
}
