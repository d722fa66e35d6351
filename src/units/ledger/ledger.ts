import { UsageError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { oneLine } from '../../core/source-text.ts';
import { canMove, isFinal, nextCommand, STATES, type State } from '../../core/states.ts';
import { listSome, shellWord } from '../../core/text.ts';
import type { Unit } from '../../core/unit.ts';
import { isSideBranch } from '../../repo/base.ts';
import { listStepFiles, readFile, writeFile } from '../../repo/own-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { readFrozen } from '../evidence/frozen.ts';
import { findNamedUnit, requireUnitName } from '../find-unit.ts';
import { parseStamps } from '../step/records.ts';
import { findStep, STAMPS, stampedEnd } from '../step/stamps.ts';
import { resolveDependencies } from './dependencies.ts';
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

/** The rows, with what the step files here say of the units that have ended. */
export function readCurrentRows(workspace: Workspace): LedgerRow[] {
  const { rows } = readLedger(workspace);
  if (!rows) return [];
  const current = new Map(rows.map((row) => [row.unit.toLowerCase(), row]));
  for (const ended of readEndedRows(workspace, rows)) {
    const { unit = ended.unit, goal } = current.get(ended.unit.toLowerCase()) ?? {};
    current.set(unit.toLowerCase(), {
      ...current.get(unit.toLowerCase()),
      ...ended,
      unit,
      goal: goal || ended.goal,
    });
  }
  return [...current.values()];
}

/** For the steps that are stamped as ended, where no row says so yet. */
function readEndedRows(workspace: Workspace, rows: readonly LedgerRow[]): LedgerRow[] {
  const settled = rows.filter(hasEnded);
  return listStepFiles(workspace.root).flatMap((path) => {
    const step = settled.some((row) => row.step === path) ? undefined : findStep(workspace, path);
    const state = step && stampedEnd(step);
    if (!state || findRow({ rows: settled }, step.unit)) return [];
    const tree = parseStamps(step).find(({ title }) => title === STAMPS.close)?.fields.tree ?? '';
    return { unit: step.unit, goal: step.title, state, step: path, tree };
  });
}

export function hasEnded({ state }: LedgerRow): boolean {
  return state === 'CLOSED' || state === 'ABANDONED';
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
export function addLedgerRow(
  workspace: Workspace,
  name: string,
  goal: string,
  after: readonly string[] = [],
): LedgerRow {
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
  const waits = after.length > 0 && { after: requireEarlierUnits(workspace, name, after).join(', ') };
  return write(workspace, ledger, { ...row, ...readRowRecords(workspace, unit), ...waits });
}

function requireEarlierUnits(
  workspace: Workspace,
  unit: string,
  after: readonly string[],
): readonly string[] {
  const steps = listStepFiles(workspace.root).flatMap((path) => findStep(workspace, path)?.unit ?? []);
  const others = new Set([...steps, ...(readLedger(workspace).rows ?? []).map((row) => row.unit)]);
  const [resolved] = resolveDependencies(
    [{ unit, after }],
    [...others],
    'add that unit first, or correct --after',
  );
  return resolved?.after ?? [];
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

/**
 * For `close`. A workspace without a ledger needs none, and a row keeps the goal that a person gave it.
 * git cannot merge edits to neighbouring rows, so only the default branch writes them, and it catches up
 * on the units that were merged into it.
 */
export function settleLedgerRow(workspace: Workspace, row: LedgerRow): void {
  const ledger = readLedger(workspace);
  if (!ledger.rows || isSideBranch(workspace)) return;
  const merged = readEndedRows(workspace, ledger.rows).filter(({ unit }) => findRow(ledger, unit));
  const text = [...merged, row].reduce(
    (edited, each) => withLedgerRow(edited, { ...each, goal: findRow(ledger, each.unit)?.goal || each.goal }),
    ledger.text,
  );
  if (text !== ledger.text) writeFile(workspace, LEDGER_FILE, text);
}

/** Work that was done without b3ubot can be closed from any open state. It has no verified tree. */
function requireEdge(row: LedgerRow, to: State): void {
  const from = STATES.find((state) => state === row.state);
  if (from === undefined || from === to) return;
  const legal = STATES.filter((state) => !isFinal(from) && (canMove(from, state) || isFinal(state)));
  if (legal.includes(to)) return;
  const next = isFinal(from)
    ? 'b3ubot ledger add UNIT "the next goal"'
    : `b3ubot ledger transition ${row.unit} ${legal.join('|')}`;
  throw new UsageError(`${row.unit} is in ${from}, and there is no edge from there to ${to}`, next);
}

export function findRow({ rows }: Pick<Ledger, 'rows'>, name: string): LedgerRow | undefined {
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
