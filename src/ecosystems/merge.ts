import { isDeepStrictEqual } from 'node:util';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser';
import { parse, stringify } from 'smol-toml';
import type { Merger } from './ecosystem.ts';
import type { SettingsTable } from './parse.ts';
import { isTable, tableAt, valueAt } from './parse.ts';

/** Makes `to` say what `from` says at each of these paths. Tells whether that changed anything. */
export function copyKeys(
  from: SettingsTable,
  to: SettingsTable,
  paths: readonly (readonly string[])[],
): boolean {
  const differing = paths.filter((path) => !isDeepStrictEqual(valueAt(from, path), valueAt(to, path)));
  for (const path of differing) put(to, path, valueAt(from, path));
  return differing.length > 0;
}

function put(table: SettingsTable, [key = '', ...rest]: readonly string[], value: unknown): void {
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

/** The merge for a format in which the place of a piece does not matter. */
export function mergePieces(before: string, after: string, sort: Sorter): string | undefined {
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

/** The merge for TOML. `restore` edits the new table, and tells whether it had to. */
export function mergeToml(
  restore: (reference: SettingsTable, current: SettingsTable) => boolean,
): Merger['merge'] {
  return (before, after) => {
    const current = parse(after);
    return restore(parse(before), current) ? `${stringify(current)}\n` : undefined;
  };
}

export function splitKeys(keys: readonly string[]): string[][] {
  return keys.map((key) => key.split('.'));
}

/** The names and paths that settings in any format give to the keys that match a pattern. */
export function findValues(settings: string, keys: string): string[] {
  const setting = new RegExp(`\\b(?:${keys})["']?\\s*[:=]\\s*(\\[[^\\]]*\\]|.*(?:\\n\\s*- .*)*)`, 'g');
  return [...settings.matchAll(setting)].flatMap(([, value = '']) => value.match(/[\w@./-]*\w/g) ?? []);
}

/** The merge for JSON whose test side is these keys. */
export function mergeJson(keys: readonly string[]): Merger['merge'] {
  return (before, after) => {
    const current = parseObject(after);
    return copyKeys(parseObject(before), current, splitKeys(keys)) ? printObject(current) : undefined;
  };
}

export function parseObject(text: string): SettingsTable {
  const errors: ParseError[] = [];
  const value: unknown = parseJsonc(text || '{}', errors, { allowTrailingComma: true });
  if (errors.length > 0 || !isTable(value)) throw new SyntaxError('not a JSON object');
  return value;
}

export function printObject(table: SettingsTable): string {
  return `${JSON.stringify(table, null, 2)}\n`;
}
