import { linesOf, oneLine } from '../../core/source-text.ts';

/** A gate, deliverable, lock or question: the block from a line that starts with its id to the next such line. */
export interface Item {
  id: string;
  line: number;
  /** The lines of the block, the first without its id. */
  lines: string[];
}

type ItemStart = (line: string) => { id: string; rest: string } | undefined;

/** What people and models put before an id: a bullet, a list number, a tick box, emphasis, a table's edge. */
const LEADING_MARKS = /^(?:[\s\p{Cf}>#|*_`+•◦▪·‣–—([-]|\d{1,4}[.)]|x\]|\])*/iu;
const MARKS_AFTER_ID = /^[*_`)\]]*[\s:：.|–—-]*(?:[*_]+(?=\s))?/;

function startingWith(pattern: RegExp, idOf: (typed: string) => string): ItemStart {
  return (line) => {
    const text = line.slice(LEADING_MARKS.exec(line.slice(0, 200))?.[0].length);
    const typed = pattern.exec(text)?.[0];
    if (typed === undefined) return undefined;
    return { id: idOf(typed), rest: text.slice(typed.length).replace(MARKS_AFTER_ID, '') };
  };
}

export const gateStart = startingWith(
  /^[GＧ]-?[\d０-９]{1,9}(?![A-Za-z\d])/i,
  (typed) => `G${Number(typed.normalize('NFKC').replace(/\D/g, ''))}`,
);

export const deliverableStart = startingWith(/^D-?\d{1,9}(?![A-Za-z\d])/i, (typed) =>
  typed.toUpperCase().replace('-', ''),
);

export const lockStart = startingWith(/^C-?\d[A-Z\d]*(?:[-.][A-Z\d]{1,4}\b){0,4}/i, (typed) =>
  typed.toUpperCase(),
);

export const questionStart = startingWith(/^Q-?\d[A-Z\d]*(?:[-.][A-Z\d]{1,4}\b){0,4}/i, (typed) =>
  typed.toUpperCase(),
);

/** The items of a text that begins at `firstLine`, and the lines before the first of them. */
export function parseItems(
  text: string,
  firstLine: number,
  startOf: ItemStart,
): { before: string[]; items: Item[] } {
  const before: string[] = [];
  const items: Item[] = [];
  linesOf(text).forEach((line, index) => {
    const start = startOf(line);
    if (start) items.push({ id: start.id, line: firstLine + index, lines: [start.rest] });
    else (items.at(-1)?.lines ?? before).push(line);
  });
  return { before, items };
}

export function itemText(item: Item): string {
  return oneLine(item.lines.join(' '));
}
