import { UsageError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { oneLine } from '../../core/source-text.ts';
import { canMove, isFinal, nextCommand, STATES, type State } from '../../core/states.ts';
import { listSome, shellWord } from '../../core/text.ts';
import type { Unit } from '../../core/unit.ts';
import { readFile, writeFile } from '../../repo/own-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { readFrozen } from '../evidence/frozen.ts';
import { findNamedUnit, requireUnitName } from '../find-unit.ts';
import { LEDGER_FILE, type LedgerRow, ledgerRows, withLedgerRow } from './rows.ts';

interface Ledger {
  text: string;
  /** Absent when the workspace keeps no ledger. */
  rows?: LedgerRow[];
}

export function readLedger(workspace: Workspace): Ledger {
  const text = readFile(workspace, LEDGER_FILE, LIMITS.ledgerBytes) ?? '';
  return { text, rows: ledgerRows(text) };
}

/** The goals that have no step yet. */
export function plannedRows(workspace: Workspace, known: readonly Unit[]): LedgerRow[] {
  const { rows = [] } = readLedger(workspace);
  const ids = new Set(known.map(({ id }) => id.toLowerCase()));
  return rows.filter(
    ({ unit, state, step }) => state === 'DRAFTING' && !step && !ids.has(unit.toLowerCase()),
  );
}

/** Makes the ledger too, if there is none. */
export function addLedgerRow(workspace: Workspace, name: string, goal: string): LedgerRow {
  const ledger = readLedger(workspace);
  requireUnitName(name);
  if (findRow(ledger, name)) throw new UsageError(`${name} is in the ledger already`, 'b3ubot ledger list');
  const unit = findUnit(workspace, name);
  const row = { unit: name, goal: oneLine(goal) || unit?.goal || '', state: unit?.state ?? 'DRAFTING' };
  if (row.goal === '')
    throw new UsageError(
      `${name} needs a goal`,
      `b3ubot ledger add ${name} "what should be true afterwards"`,
    );
  return write(workspace, ledger, { ...row, ...readRowRecords(workspace, unit) });
}

/** The row of a unit with a step says where that unit stands. Any other row moves along the same edges. */
export function moveLedgerRow(workspace: Workspace, name: string, to: State): LedgerRow {
  const ledger = readLedger(workspace);
  const row = findRow(ledger, name);
  if (!row) {
    const units = listSome(ledger.rows?.map(({ unit }) => unit) ?? [], 10);
    const found = ledger.rows ? `its units are: ${units || 'none'}` : 'it has no ledger table';
    throw new UsageError(
      `${LEDGER_FILE} has no row for ${name}; ${found}`,
      `b3ubot ledger add ${shellWord(name)} "the goal"`,
    );
  }
  const unit = findUnit(workspace, row.unit);
  if (unit && unit.state !== to) {
    const next = to === 'ABANDONED' ? `b3ubot close --abandon ${unit.id}` : nextCommand(unit);
    throw new UsageError(`${unit.id} is in ${unit.state}, so its row cannot say ${to}`, next);
  }
  if (!unit) requireEdge(row, to);
  return write(workspace, ledger, { ...row, state: to, ...(unit && readRowRecords(workspace, unit)) });
}

/** For `close`. A workspace without a ledger needs none, and a row keeps the goal that a person gave it. */
export function settleLedgerRow(workspace: Workspace, row: LedgerRow): void {
  const ledger = readLedger(workspace);
  if (ledger.rows) write(workspace, ledger, { ...row, goal: findRow(ledger, row.unit)?.goal || row.goal });
}

/** Work that was done without b3ubot can be closed from any open state. It has no verified tree. */
function requireEdge(row: LedgerRow, to: State): void {
  const from = STATES.find((state) => state === row.state);
  if (from === undefined || from === to) return;
  const legal = STATES.filter((state) => canMove(from, state) || (isFinal(state) && !isFinal(from)));
  if (legal.includes(to)) return;
  const next = isFinal(from)
    ? 'b3ubot ledger add UNIT "the next goal"'
    : `b3ubot ledger transition ${row.unit} ${legal.join('|')}`;
  throw new UsageError(`${row.unit} is in ${from}, and there is no edge from there to ${to}`, next);
}

function findRow({ rows }: Ledger, name: string): LedgerRow | undefined {
  return rows?.find(({ unit }) => unit.toLowerCase() === name.toLowerCase());
}

function findUnit(workspace: Workspace, name: string): Unit | undefined {
  const unit = findNamedUnit(workspace, name);
  return unit?.id.toLowerCase() === name.toLowerCase() ? unit : undefined;
}

function readRowRecords(workspace: Workspace, unit: Unit | undefined): Pick<LedgerRow, 'step' | 'tree'> {
  const step = unit?.step ?? '';
  return { step, tree: (unit?.state === 'CLOSED' && readFrozen(workspace, step)?.evidence.tree) || '' };
}

function write(workspace: Workspace, { text }: Ledger, row: LedgerRow): LedgerRow {
  const edited = withLedgerRow(text, row);
  if (edited !== text) writeFile(workspace, LEDGER_FILE, edited);
  return row;
}
