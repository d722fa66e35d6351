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
