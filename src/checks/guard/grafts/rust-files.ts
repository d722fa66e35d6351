import { posix } from 'node:path';
import type { Reversion, SideQuestion } from '../side-question.ts';
import { graftRust } from './rust.ts';
import { type Item, isTestItem, parseRust } from './rust-items.ts';

type Read = (path: string) => string | undefined;

/** The reversions of changed Rust source files. Tests that moved with their code are put back where it went. */
export function rustReversions(paths: readonly string[], { before, after }: SideQuestion): Reversion[] {
  const wholly = paths.filter((path) => isTestModule(path, before(path) === undefined ? after : before));
  const mixed = paths.filter((path) => !wholly.includes(path));
  const reference = new Map(mixed.map((path) => [path, itemsOf(before(path))]));
  const testsNow = new Map(mixed.map((path) => [path, testNames(itemsOf(after(path)))]));
  const testsThen = new Map(mixed.map((path) => [path, testNames(reference.get(path) ?? [])]));

  function homeOf(item: Item, path: string): string {
    const names = testNames([item]);
    const holds = (tests: typeof testsNow, file: string): boolean =>
      names.some((name) => tests.get(file)?.includes(name));
    if (holds(testsNow, path)) return path;
    return mixed.find((file) => holds(testsNow, file) && !holds(testsThen, file)) ?? path;
  }

  const owed = new Map(mixed.map((path): [string, Item[]] => [path, []]));
  for (const [path, items] of reference) {
    for (const item of items) owed.get(isTestItem(item) ? homeOf(item, path) : path)?.push(item);
  }

  const grafts = mixed.flatMap((path): Reversion[] => {
    const [old, text, items = []] = [before(path), after(path), owed.get(path)];
    // A new module's own tests take nothing from the old ones, and what does not parse fails by itself.
    if (text === undefined || (old === undefined && items.length === 0) || itemsOf(text).length === 0)
      return [];
    const content = graftRust(items, old ?? '', text);
    return content === text ? [] : [{ path, content }];
  });
  return [...wholly.map((path) => ({ path })), ...grafts];
}

function itemsOf(source: string | undefined): Item[] {
  try {
    return parseRust(source ?? '').items;
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}

function testNames(items: readonly Item[]): string[] {
  return items.flatMap((item) => {
    if (item.inner) return testNames(item.inner.items);
    return item.key.startsWith('fn ') && isTestItem(item) ? [item.key] : [];
  });
}

/** Whether the file is only compiled for tests, by its own word or by that of a module above it. */
function isTestModule(path: string, read: Read): boolean {
  if (/^\s*#!\[cfg\(test\)\]/m.test(read(path) ?? '')) return true;
  const module = path.replace(/(?:\/mod)?\.rs$/, '');
  const [folder, name] = [posix.dirname(module), posix.basename(module)];
  if (name === 'lib' || name === 'main' || folder === module) return false;
  const parents = [`${folder}.rs`, ...['mod', 'lib', 'main'].map((file) => posix.join(folder, `${file}.rs`))];
  return parents.some((parent) => {
    const declared = itemsOf(read(parent)).find((item) => item.key === `mod ${name}` && !item.inner);
    return declared !== undefined && (isTestItem(declared) || isTestModule(parent, read));
  });
}
