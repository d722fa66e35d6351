import { fencedLines, oneLine } from '../../core/source-text.ts';

/** One line of a table, in parts that join up to its exact bytes. */
export interface TableLine {
  /** The indent and the outer pipe, if there is one. */
  opening: string;
  cells: string[];
  /** The outer pipe, if there is one, and the line's end. */
  closing: string;
}

export interface Table {
  /** Indexes into the lines: the header's, and the one after the last row. */
  start: number;
  end: number;
}

const WRAPPED = /^(\*\*|__|[*_`])((?:(?!\1).)+)\1$/s;

export function splitRow(line: string): TableLine {
  const content = line.trimEnd();
  const opening = /^\s*\|?/.exec(content)?.[0] ?? '';
  const cells: string[] = [];
  let start = opening.length;
  for (let index = start; index < content.length; index++) {
    if (content[index] === '\\') index++;
    else if (content[index] === '|') {
      cells.push(content.slice(start, index));
      start = index + 1;
    }
  }
  const closed = start === content.length && cells.length > 0;
  if (!closed) cells.push(content.slice(start));
  return { opening, cells, closing: line.slice(content.length - (closed ? 1 : 0)) };
}

export function joinRow({ opening, cells, closing }: TableLine): string {
  return opening + cells.join('|') + closing;
}

/** What a cell says, without its padding, its escapes, or emphasis around the whole of it. */
export function cellText(cell: string): string {
  const unwrap = (text: string): string => WRAPPED.exec(text)?.[2]?.trim() ?? text;
  return unwrap(unwrap(oneLine(cell))).replace(/\\([\\|<*_`])/g, '$1');
}

/** Text as a cell that says just that. */
export function escapeCell(text: string): string {
  const escaped = oneLine(text).replace(/\\(?=[\\|<*_`]|$)|\||<(?=[a-z/!?])/gi, '\\$&');
  return WRAPPED.test(escaped) ? `\\${escaped}` : escaped;
}

/** The tables of a document, less the examples in code fences. A blank line between rows ends none. */
export function tablesIn(lines: readonly string[]): Table[] {
  const fenced = fencedLines(lines);
  const isRow = (index: number): boolean => !fenced[index] && (lines[index]?.includes('|') ?? false);
  const skipBlanks = (from: number): number => {
    let index = from;
    while (lines[index]?.trim() === '') index++;
    return index;
  };
  const isHeader = (index: number): boolean => isRow(index) && isRule(lines[skipBlanks(index + 1)] ?? '');
  const tables: Table[] = [];
  for (let start = 0; start < lines.length; start++) {
    if (!isHeader(start)) continue;
    let end = skipBlanks(start + 1) + 1;
    for (let next = skipBlanks(end); isRow(next); next = skipBlanks(end)) {
      // After a gap another table may start, and only an outer pipe tells a row from prose.
      if (next > end && (isHeader(next) || !lines[next]?.trimStart().startsWith('|'))) break;
      end = next + 1;
    }
    tables.push({ start, end });
    start = end - 1;
  }
  return tables;
}

/** The `| --- | --- |` under a header. */
export function isRule(line: string): boolean {
  return line.includes('|') && line.includes('-') && !/[^\s|:-]/.test(line);
}
