import { LEDGER_FILE } from '../../core/paths.ts';
import { endsItsLine, gapAfter, lineEndOf, oneLine } from '../../core/source-text.ts';
import { escapeCell, isRule, joinRow, splitRow, type TableLine } from './markdown-table.ts';
import { type Column, findLedger, type LedgerRow, type LedgerTable } from './table.ts';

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
  if (change.after && !table.columns.includes('after')) return withLedgerRow(withAfterColumn(table), change);
  const old = table.rows.find(({ row }) => row.unit.toLowerCase() === oneLine(change.unit).toLowerCase());
  if (old === undefined) return withNewRow(table, change);
  const differs = (name: Column): boolean =>
    name !== undefined && name !== 'unit' && change[name] !== old.row[name];
  const columns = table.columns.map((name) => (differs(name) ? name : undefined));
  return table.lines.with(old.index, filledRow(old.parts, columns, change, columnWidths(table))).join('');
}

/** A row may have fewer cells than the header, so the others stay as they are. */
function withAfterColumn({ lines, start }: LedgerTable): string {
  const rule = lines.findIndex((line, index) => index > start && isRule(line));
  const extended = (line: string, cell: string): string => {
    const parts = splitRow(line);
    return joinRow({ ...parts, cells: [...parts.cells, cell] });
  };
  return lines
    .map((line, index) =>
      index === start ? extended(line, ' After ') : index === rule ? extended(line, ' ----- ') : line,
    )
    .join('');
}

/** The row takes the header's indent and column widths. */
function withNewRow(table: LedgerTable, change: RowChange): string {
  const { lines, start, end, columns } = table;
  const opening = `${/^[ \t]*/.exec(lines[start] ?? '')?.[0]}|`;
  const widths = columnWidths(table);
  const cells = columns.map((_, at) => '  '.padEnd(widths[at] ?? 0));
  const row = filledRow({ opening, cells, closing: '|' }, columns, change, widths);
  const lineEnd = lineEndOf(`${lines[end - 1]}${lines[start]}`);
  const before = lines.slice(0, end).join('');
  return before + (endsItsLine(before) ? row + lineEnd : lineEnd + row) + lines.slice(end).join('');
}

/** The widths of the columns, if the table is drawn with its pipes in line. */
function columnWidths({ lines, start }: LedgerTable): number[] {
  const [header = [], rule = []] = lines
    .slice(start, start + 2)
    .map((line) => splitRow(line).cells.map((cell) => cell.length));
  return header.join() === rule.join() ? header : [];
}

function filledRow(
  parts: TableLine,
  columns: readonly Column[],
  change: RowChange,
  widths: readonly number[],
): string {
  const cells = [...parts.cells];
  columns.forEach((name, at) => {
    const value = name && change[name];
    if (value === undefined) return;
    while (cells.length <= at) cells.push('  ');
    cells[at] = filledCell(cells[at] ?? '', escapeCell(value)).padEnd(widths[at] ?? 0);
  });
  if (!parts.opening.includes('|')) cells[0] = cells[0]?.trimStart() ?? '';
  // Without its outer pipe, an empty cell at either end would vanish.
  const needsPipe = (edge: string, cell = ''): boolean => !edge.includes('|') && cell.trim() === '';
  return joinRow({
    opening: needsPipe(parts.opening, cells[0]) ? `${parts.opening}|` : parts.opening,
    cells,
    closing: needsPipe(parts.closing, cells.at(-1)) ? `|${parts.closing}` : parts.closing,
  });
}

/** A cell that was padded stays so. */
function filledCell(old: string, text: string): string {
  return old === '' || old !== old.trim() ? ` ${text} ` : text;
}
