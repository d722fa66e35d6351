import { posix } from 'node:path';
import type { Reversion, SideQuestion } from '../../verify/guard/side-question.ts';
import { graftRust } from './inline-tests.ts';
import { type Item, isTestItem, parseRust } from './items.ts';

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
  const [wasForTests, isForTests] = [testModuleMatcher(before), testModuleMatcher(after)];
  const wholly = new Set(
    paths.filter((path) => (before(path) === undefined ? isForTests : wasForTests)(path)),
  );
  const modules = modulesOf(
    paths.filter((path) => !wholly.has(path)),
    question,
  );

  const owed = new Map(modules.map((module): [Module, Item[]] => [module, []]));
  const arrivals = indexBy(modules, ({ itemsAfter }) => testNames(itemsAfter));
  for (const module of modules) {
    for (const item of module.itemsBefore) owed.get(homeOf(item, module, arrivals))?.push(item);
  }
  // What does not parse fails by itself.
  const grafts = [...owed].flatMap(([{ path, before: old, after: text = '', itemsAfter }, items]) => {
    const content = itemsAfter.length === 0 ? text : graftRust(items, old ?? '', text);
    return content === text ? [] : [{ path, content, isNew: old === undefined && items.length === 0 }];
  });
  // The tests of a new module take nothing from the old ones, but may need helpers that a replay takes away.
  if (wholly.size === 0 && grafts.every(({ isNew }) => isNew)) return [];
  const gone = indexBy([...wholly], (path) => (after(path) === undefined ? [posix.basename(path)] : []));
  return [
    ...[...wholly].map((path) => revertTestModule(path, gone.get(posix.basename(path)) ?? [], question)),
    ...grafts.map(({ path, content }) => ({ path, content })),
  ];
}

function modulesOf(paths: readonly string[], { before, after }: SideQuestion): Module[] {
  const modules = paths.map((path): Module => {
    const texts = { before: before(path), after: after(path) };
    return { path, ...texts, itemsBefore: itemsOf(texts.before), itemsAfter: itemsOf(texts.after) };
  });
  const added = indexBy(modules, ({ before, itemsAfter }) =>
    before === undefined ? itemsAfter.map(({ key }) => key) : [],
  );
  for (const gone of modules.filter((module) => module.after === undefined)) {
    const keys = new Set(gone.itemsBefore.filter((item) => !isTestItem(item)).map(({ key }) => key));
    const shared = new Map<Module, number>();
    for (const key of keys) {
      for (const module of added.get(key) ?? [])
        if (module.before === undefined) shared.set(module, (shared.get(module) ?? 0) + 1);
    }
    const heir = [...shared].sort(([, a], [, b]) => b - a).find(([, amount]) => amount * 2 > keys.size)?.[0];
    if (!heir) continue;
    [heir.before, heir.itemsBefore, gone.itemsBefore] = [gone.before, gone.itemsBefore, []];
  }
  return modules;
}

function homeOf(item: Item, origin: Module, arrivals: ReadonlyMap<string, Module[]>): Module {
  const names = isTestItem(item) ? testNames([item]) : [];
  const holds = (items: readonly Item[]): boolean => testNames(items).some((name) => names.includes(name));
  if (names.length === 0 || holds(origin.itemsAfter)) return origin;
  return (
    names.flatMap((name) => arrivals.get(name) ?? []).find(({ itemsBefore }) => !holds(itemsBefore)) ?? origin
  );
}

function indexBy<T>(values: readonly T[], keysFor: (value: T) => string[]): Map<string, T[]> {
  const index = new Map<string, T[]>();
  for (const value of values) {
    for (const key of new Set(keysFor(value))) index.get(key)?.push(value) ?? index.set(key, [value]);
  }
  return index;
}

/** `a/tests.rs` goes along when `a` is renamed. */
function revertTestModule(path: string, gone: readonly string[], { before }: SideQuestion): Reversion {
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
function testModuleMatcher(read: Read): (path: string) => boolean {
  const declarations = new Map<string, Map<string, Item[]>>();
  function findDeclaration(parent: string, name: string): Item | undefined {
    const items =
      declarations.get(parent) ?? indexBy(itemsOf(read(parent)), ({ key, inner }) => (inner ? [] : [key]));
    declarations.set(parent, items);
    return items.get(`mod ${name}`)?.[0];
  }
  return function isTestModule(path: string): boolean {
    if (/^\s*#!\[cfg\(test\)\]/m.test(read(path) ?? '')) return true;
    const module = path.replace(/(?:\/mod)?\.rs$/, '');
    const [folder, name] = [posix.dirname(module), posix.basename(module)];
    if (name === 'lib' || name === 'main' || folder === module) return false;
    const parents = [
      `${folder}.rs`,
      ...['mod', 'lib', 'main'].map((file) => posix.join(folder, `${file}.rs`)),
    ];
    return parents.some((parent) => {
      const declared = findDeclaration(parent, name);
      return declared !== undefined && (isTestItem(declared) || isTestModule(parent));
    });
  };
}
