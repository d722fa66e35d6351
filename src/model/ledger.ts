import { type Column, findLedger, LEDGER_FILE, type LedgerRow, type LedgerTable } from './ledger-table.ts';
import { escapeCell, joinRow, splitRow, type TableLine } from './markdown-table.ts';
import { endsItsLine, gapAfter, lineEndOf, oneLine } from './source-text.ts';

export { LEDGER_FILE, type LedgerRow };

type RowChange = Partial<LedgerRow> & { unit: string };

const EMPTY_TABLE = ['| Unit | Goal | State | Step | Verified tree |', '| --- | --- | --- | --- | --- |', ''];

/** `undefined` when the document has no ledger table. */
export function ledgerRows(text: string): LedgerRow[] | undefined {
  return findLedger(text)?.rows.map(({ row }) => row);
}

/** Updates or appends a unit's row, and changes no other byte. */
export function withLedgerRow(text: string, change: RowChange): string {
  const lineEnd = lineEndOf(text);
  const table = findLedger(text);
  if (table === undefined)
    return withLedgerRow(text + gapAfter(text, lineEnd) + EMPTY_TABLE.join(lineEnd), change);
  const old = table.rows.find(({ row }) => row.unit.toLowerCase() === oneLine(change.unit).toLowerCase());
  if (old === undefined) return withNewRow(table, change, lineEnd);
  const differs = (name: Column): boolean =>
    name !== undefined && name !== 'unit' && change[name] !== old.row[name];
  const columns = table.columns.map((name) => (differs(name) ? name : undefined));
  return table.lines.with(old.index, filledRow(old.parts, columns, change)).join('');
}

/** The row takes the header's indent and column widths. */
function withNewRow({ lines, start, end, columns }: LedgerTable, change: RowChange, lineEnd: string): string {
  const header = splitRow(lines[start] ?? '');
  const rule = splitRow(lines[start + 1] ?? '');
  const isAligned = header.cells.every((cell, at) => cell.length === rule.cells[at]?.length);
  const cells = header.cells.map((cell) => ' '.repeat(isAligned ? cell.length : 2));
  const row = filledRow(
    { opening: `${/^[ \t]*/.exec(header.opening)?.[0]}|`, cells, closing: '|' },
    columns,
    change,
  );
  const before = lines.slice(0, end).join('');
  return before + (endsItsLine(before) ? row + lineEnd : lineEnd + row) + lines.slice(end).join('');
}

function filledRow(parts: TableLine, columns: readonly Column[], change: RowChange): string {
  const cells = [...parts.cells];
  columns.forEach((name, at) => {
    const value = name && change[name];
    if (value === undefined) return;
    while (cells.length <= at) cells.push('  ');
    cells[at] = filledCell(cells[at] ?? '', escapeCell(value));
  });
  // Without its outer pipe, an empty cell at either end would vanish.
  const needsPipe = (edge: string, cell = ''): boolean => !edge.includes('|') && cell.trim() === '';
  return joinRow({
    opening: needsPipe(parts.opening, cells[0]) ? `${parts.opening}|` : parts.opening,
    cells,
    closing: needsPipe(parts.closing, cells.at(-1)) ? `|${parts.closing}` : parts.closing,
  });
}

/** Keeps the cell's padding, and its width where it was padded to one. */
function filledCell(old: string, text: string): string {
  if (old.trim() === '') return ` ${text} `.padEnd(old.length);
  const left = old.slice(0, old.length - old.trimStart().length);
  const right = old.slice(old.trimEnd().length);
  return right.length > 1 ? `${left}${text} `.padEnd(old.length) : left + text + right;
}
