import { isDeepStrictEqual } from 'node:util';

export type Table = Record<string, unknown>;
type KeyPath = readonly string[];

export function isTable(value: unknown): value is Table {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function valueAt(table: unknown, path: KeyPath): unknown {
  return path.reduce((value, key) => (isTable(value) ? value[key] : undefined), table);
}

export function tableAt(table: unknown, path: KeyPath): Table {
  const value = valueAt(table, path);
  return isTable(value) ? value : {};
}

/** Makes `to` say what `from` says at each of these paths. Tells whether that changed anything. */
export function copyKeys(from: Table, to: Table, paths: readonly KeyPath[]): boolean {
  const differing = paths.filter((path) => !isDeepStrictEqual(valueAt(from, path), valueAt(to, path)));
  for (const path of differing) put(to, path, valueAt(from, path));
  return differing.length > 0;
}

function put(table: Table, [key = '', ...rest]: KeyPath, value: unknown): void {
  if (rest.length > 0) {
    const inner = tableAt(table, [key]);
    table[key] = inner;
    put(inner, rest, value);
  } else if (value === undefined) {
    delete table[key];
  } else {
    table[key] = value;
  }
}

/** Cuts a text into its test side and the rest. */
type Sorter = (text: string) => { tests: string[]; source: string };

/** The graft for a format in which the place of a piece does not matter. */
export function graftPieces(before: string, after: string, sort: Sorter): string | undefined {
  const [reference, current] = [sort(before), sort(after)];
  if (sameWords(reference.tests.join('\n'), current.tests.join('\n'))) return undefined;
  return `${[current.source, ...reference.tests].map((piece) => piece.trimEnd()).join('\n')}\n`;
}

/** Sorts a text that `pieces` spells out. */
export function sortPieces(
  pieces: readonly string[],
  isTestSide: (piece: string) => boolean,
): ReturnType<Sorter> {
  return { tests: pieces.filter(isTestSide), source: pieces.filter((piece) => !isTestSide(piece)).join('') };
}

export function sameWords(one: string, other: string): boolean {
  return one.trim().split(/\s+/).join(' ') === other.trim().split(/\s+/).join(' ');
}
