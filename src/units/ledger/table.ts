import type { UsageError } from '../../core/errors.ts';
import { LIMITS, requireSize } from '../../core/limits.ts';
import { LEDGER_FILE } from '../../core/paths.ts';
import { fencedLines, linesOf, quoted, refusalAt } from '../../core/source-text.ts';
import { cellText, isRule, splitRow, type TableLine, tablesIn } from './markdown-table.ts';

export interface LedgerRow {
  unit: string;
  goal: string;
  state: string;
  step: string;
  tree: string;
  /** The units that it waits for, where the ledger has that column. */
  after?: string;
}

/** `undefined` is a column of the project's own. */
export type Column = keyof LedgerRow | undefined;

export interface LedgerTable {
  lines: string[];
  /** The index of the header's line, and of the line after the last row. */
  start: number;
  end: number;
  columns: Column[];
  rows: { index: number; parts: TableLine; row: LedgerRow }[];
}

const HEADINGS: [keyof LedgerRow, RegExp][] = [
  ['unit', /^(?:unit|uow|unit of work)$/i],
  ['goal', /^goal$/i],
  ['state', /^(?:state|status)$/i],
  ['step', /^step(?: file)?$/i],
  ['tree', /^(?:verified[ _-]?)?tree$/i],
  ['after', /^after$/i],
];

const NEEDED: Column[] = ['unit', 'goal', 'state'];

export function findLedger(text: string): LedgerTable | undefined {
  requireSize(LEDGER_FILE, text, LIMITS.ledgerBytes, 'move old rows or long prose to another file');
  const lines = linesOf(text);
  const isLedgerHeader = (index: number): boolean => namesNeededColumns(lines[index] ?? '');
  const [table, second] = tablesIn(lines).filter(({ start }) => isLedgerHeader(start));
  if (table === undefined) {
    const lone = fencedLines(lines).findIndex((fenced, index) => !fenced && isLedgerHeader(index));
    if (lone < 0) return undefined;
    throw refusal(
      lone,
      "the ledger's header has no `| --- |` line under it, or is joined to another table.",
      'put a blank line above it and a `| --- | --- |` line below',
    );
  }
  if (second) {
    const cause = `a second ledger table; the first is on line ${table.start + 1}.`;
    throw refusal(second.start, cause, 'merge the two, or put the example in a code fence');
  }
  requireHeaderInLine(lines, table.start);
  const columns = clearColumns(table.start, splitRow(lines[table.start] ?? '').cells);
  return { ...table, lines, columns, rows: readRows({ ...table, lines, columns }) };
}

function namesNeededColumns(line: string): boolean {
  const columns = /goal/i.test(line) ? [...new Set(splitRow(line).cells)].map(findColumn) : [];
  return NEEDED.every((name) => columns.includes(name));
}

function refusal(index: number, cause: string, next: string): UsageError {
  return refusalAt({ path: LEDGER_FILE, line: index + 1 }, cause, next);
}

function findColumn(cell: string): Column {
  const heading = cellText(cell);
  return HEADINGS.find(([, pattern]) => pattern.test(heading))?.[0];
}

/** Text before the header's first pipe would pass for a column, and every row would be read one cell off. */
function requireHeaderInLine(lines: readonly string[], start: number): void {
  const header = splitRow(lines[start] ?? '');
  const rule = splitRow(lines.slice(start).find(isRule) ?? '');
  const lacksPipe = rule.opening.includes('|') && !header.opening.includes('|');
  if (lacksPipe && header.cells.length > rule.cells.length && !findColumn(header.cells[0] ?? '')) {
    throw refusal(start, "text stands before the first `|` of the ledger's header.", 'remove it');
  }
}

function clearColumns(index: number, cells: readonly string[]): Column[] {
  if (cells.length > LIMITS.ledgerColumns) {
    throw refusal(
      index,
      `${cells.length} columns, over the limit of ${LIMITS.ledgerColumns}.`,
      'remove some',
    );
  }
  const columns = cells.map(findColumn);
  const repeated = columns.find((name, at) => name !== undefined && columns.indexOf(name) < at);
  if (repeated) throw refusal(index, `the ledger has two ${repeated} columns.`, 'rename one');
  return columns;
}

function readRows({ lines, start, end, columns }: Omit<LedgerTable, 'rows'>): LedgerTable['rows'] {
  const rows = new Map<string, LedgerTable['rows'][number]>();
  for (let index = start + 1; index < end; index++) {
    const line = lines[index] ?? '';
    if (!/[^\s|]/.test(line) || isRule(line)) continue;
    const parts = splitRow(line);
    parts.cells = fitCells(parts.cells, columns, index);
    const row = toRow(parts.cells, columns);
    if (row.unit === '')
      throw refusal(index, 'this ledger row has no unit.', 'name its unit, or remove the row');
    const first = rows.get(row.unit.toLowerCase());
    if (first) {
      throw refusal(
        index,
        `unit ${quoted(row.unit)} is repeated; the first is on line ${first.index + 1}.`,
        'keep one row',
      );
    }
    rows.set(row.unit.toLowerCase(), { index, parts, row });
  }
  return [...rows.values()];
}

function toRow(cells: readonly string[], columns: readonly Column[]): LedgerRow {
  const text = (name: Column): string => cellText(cells[columns.indexOf(name)] ?? '');
  const fact = (name: Column): string => text(name).replace(/^[-–—]$/, '');
  return {
    unit: text('unit'),
    goal: text('goal'),
    state: fact('state').toUpperCase(),
    step: fact('step'),
    tree: fact('tree'),
    ...(columns.includes('after') && { after: fact('after') }),
  };
}

/** A row with too many cells has a bare `|` in some free text. It is read if only one reading makes sense. */
function fitCells(cells: string[], columns: readonly Column[], index: number): string[] {
  const surplus = cells.length - columns.length;
  if (surplus <= 0) return cells;
  const readings = columns
    .flatMap((name, at) => (name === 'goal' || name === undefined ? [at] : []))
    .map((at) => cells.toSpliced(at, surplus + 1, cells.slice(at, at + surplus + 1).join('|')))
    .filter((reading) => isPlausible(toRow(reading, columns)));
  const meanings = new Set(readings.map((reading) => JSON.stringify(toRow(reading, columns))));
  if (readings[0] && meanings.size === 1) return readings[0];
  const cause = `this row has ${cells.length} cells, and the ledger has ${columns.length} columns.`;
  throw refusal(index, cause, 'write a `|` inside a cell as `\\|`');
}

function isPlausible({ unit, state, step, tree }: LedgerRow): boolean {
  return /^\S+$/.test(unit) && /^[A-Z_]+$/.test(state) && /^$|\d/.test(step) && /^[\da-f]*…?$/i.test(tree);
}
