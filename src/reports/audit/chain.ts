import { parseJson } from '../../store/stored.ts';
import { hashRow } from '../../store/verifications.ts';

export interface Flaw {
  /** A file, with its line if there is one. */
  place: string;
  message: string;
}

export function chainLines(text: string): ChainLine[] {
  return text.split('\n').flatMap((line, index) => {
    if (line.trim() === '') return [];
    const data = parseJson(line.trim());
    if (data === undefined) return { line: index + 1 };
    const { prev, hash } = Object(data);
    return { line: index + 1, row: { prev, hash, isIntact: hashRow(Object(data)) === hash } };
  });
}

/** A line of the verification log. One that is no row at all has no `row`. */
export interface ChainLine {
  line: number;
  row?: {
    /** As the row states them. */
    prev: unknown;
    hash: unknown;
    /** Whether the row's content still gives its hash. */
    isIntact: boolean;
  };
}

export interface Break {
  line: number;
  kind: 'edited' | 'removed' | 'reordered' | 'repeated';
}

export const BREAK_WORDS: Record<Break['kind'], string> = {
  edited: 'this row was edited: its content no longer gives its hash',
  removed: 'the row before this one was removed or replaced',
  reordered: 'this row is out of order: the row that it follows is elsewhere',
  repeated: 'this row is a copy of an earlier one',
};

/** Where the chain does not hold. A line that a crash tore breaks nothing, since no row follows on from it. */
export function breaksIn(lines: readonly ChainLine[]): Break[] {
  const hashes = new Set<unknown>([null, ...lines.map(({ row }) => row?.hash)]);
  const seen = new Set<unknown>();
  const breaks: Break[] = [];
  let last: ChainLine['row'];
  for (const { line, row } of lines) {
    if (!row) continue;
    const follows = row.prev === (last ? last.hash : null) || last?.isIntact === false;
    if (!row.isIntact) breaks.push({ line, kind: 'edited' });
    else if (seen.has(row.hash)) {
      breaks.push({ line, kind: 'repeated' });
      continue;
    } else if (!follows) breaks.push({ line, kind: hashes.has(row.prev) ? 'reordered' : 'removed' });
    seen.add(row.hash);
    last = row;
  }
  return breaks;
}
