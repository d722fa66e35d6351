import { posix } from 'node:path';
import type { Reversion, SideQuestion } from '../side-question.ts';
import { graftRust } from './rust.ts';
import { type Item, isTestItem, parseRust } from './rust-items.ts';

type Read = (path: string) => string | undefined;

/** A changed source file, in both trees. */
interface Module {
  path: string;
  /** The reference's text: under this path or, after a move, under the old one. */
  before?: string;
  after?: string;
  itemsBefore: Item[];
  itemsAfter: Item[];
}

/** The reversions of changed Rust source files. Tests that moved with their code are put back where it went. */
export function rustReversions(paths: readonly string[], question: SideQuestion): Reversion[] {
  const { before, after } = question;
  const wholly = paths.filter((path) => isTestModule(path, before(path) === undefined ? after : before));
  const modules = modulesOf(
    paths.filter((path) => !wholly.includes(path)),
    question,
  );

  const owed = new Map(modules.map((module): [Module, Item[]] => [module, []]));
  for (const module of modules) {
    for (const item of module.itemsBefore) owed.get(homeOf(item, module, modules))?.push(item);
  }
  // What does not parse fails by itself.
  const grafts = [...owed].flatMap(([{ path, before: old, after: text = '', itemsAfter }, items]) => {
    const content = itemsAfter.length === 0 ? text : graftRust(items, old ?? '', text);
    return content === text ? [] : [{ path, content, isNew: old === undefined && items.length === 0 }];
  });
  // The tests of a new module take nothing from the old ones, but may need helpers that a replay takes away.
  if (wholly.length === 0 && grafts.every(({ isNew }) => isNew)) return [];
  return [
    ...wholly.map((path) => revertTestModule(path, wholly, question)),
    ...grafts.map(({ path, content }) => ({ path, content })),
  ];
}

function modulesOf(paths: readonly string[], { before, after }: SideQuestion): Module[] {
  const modules = paths.map((path): Module => {
    const texts = { before: before(path), after: after(path) };
    return { path, ...texts, itemsBefore: itemsOf(texts.before), itemsAfter: itemsOf(texts.after) };
  });
  for (const gone of modules.filter((module) => module.after === undefined)) {
    const keys = new Set(gone.itemsBefore.filter((item) => !isTestItem(item)).map(({ key }) => key));
    const shared = ({ itemsAfter }: Module): number => itemsAfter.filter(({ key }) => keys.has(key)).length;
    const [heir] = modules
      .filter((module) => module.before === undefined)
      .sort((a, b) => shared(b) - shared(a));
    if (!heir || shared(heir) * 2 <= keys.size) continue;
    [heir.before, heir.itemsBefore, gone.itemsBefore] = [gone.before, gone.itemsBefore, []];
  }
  return modules;
}

function homeOf(item: Item, origin: Module, modules: readonly Module[]): Module {
  const names = isTestItem(item) ? testNames([item]) : [];
  const holds = (items: readonly Item[]): boolean => testNames(items).some((name) => names.includes(name));
  if (names.length === 0 || holds(origin.itemsAfter)) return origin;
  return modules.find(({ itemsBefore, itemsAfter }) => holds(itemsAfter) && !holds(itemsBefore)) ?? origin;
}

/** `a/tests.rs` goes along when `a` is renamed. */
function revertTestModule(
  path: string,
  others: readonly string[],
  { before, after }: SideQuestion,
): Reversion {
  const gone = others.filter(
    (other) => after(other) === undefined && posix.basename(other) === posix.basename(path),
  );
  const content = gone.length === 1 && before(path) === undefined ? gone.map(before)[0] : undefined;
  return content === undefined ? { path } : { path, content };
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
