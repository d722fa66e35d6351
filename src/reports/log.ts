import { ADOPTED_ID, isOpen } from '../core/unit.ts';
import type { Verdict } from '../core/verdict.ts';
import { listStepFiles } from '../repo/own-files.ts';
import type { Session } from '../session/session.ts';
import { listFormerHomes } from '../store/home.ts';
import { rowsFromEnd } from '../store/rows.ts';
import { readUnits } from '../store/units.ts';
import { VERIFICATIONS, type VerificationRow, verificationSchema } from '../store/verifications.ts';
import { readFrozen } from '../units/evidence/frozen.ts';
import { currentUnit } from '../units/find-unit.ts';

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
  rows: VerificationRow[];
  /** Whether more matched than the limit allows. */
  more: boolean;
}

/** The rows of the log, with those that only a closed unit's frozen evidence or a removed worktree's home holds. */
export function log(
  session: Session,
  { all, gate = [], verdict = [], since, limit = Infinity }: LogFilters,
): Log {
  const { workspace, unitName } = session;
  const isOneOpen = readUnits(workspace.home, workspace.branch).filter(isOpen).length === 1;
  const unit = unitName !== undefined || (isOneOpen && !all) ? currentUnit(session) : undefined;
  const id = unit?.id ?? (unitName === ADOPTED_ID ? ADOPTED_ID : null);

  // Another branch may have a unit of the same name.
  const isStartedHere = unit?.step !== undefined && unit.ratification !== undefined;
  const names = gate.map((name) => name.toLowerCase());
  const isWanted = (row: VerificationRow): boolean =>
    (id === null || (isStartedHere ? row.instance === unit.instance : row.uow === id)) &&
    (names.length === 0 || [row.gate, row.check].some((name) => names.includes(name.toLowerCase()))) &&
    (verdict.length === 0 || verdict.includes(row.verdict)) &&
    (since === undefined || new Date(row.ts) >= since);

  const latest: VerificationRow[] = [];
  for (const row of rowsFromEnd(workspace.home, VERIFICATIONS, verificationSchema)) {
    if (isWanted(row)) latest.push(row);
    if (latest.length > limit) break;
  }
  const frozen = listStepFiles(workspace.root).flatMap((step) => readFrozen(workspace, step)?.rows ?? []);
  const former = (id === null ? listFormerHomes(workspace.home) : []).flatMap((home) =>
    [...rowsFromEnd(home, VERIFICATIONS, verificationSchema)].reverse(),
  );
  const known = new Map(
    [...[...frozen, ...former].filter(isWanted), ...latest.reverse()].map((row) => [row.hash, row]),
  );
  const rows = [...known.values()].sort((a, b) => Date.parse(a.ts) - Date.parse(b.ts));
  return { unit: id, rows: rows.slice(-limit), more: rows.length > limit };
}
