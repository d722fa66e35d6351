import { posix } from 'node:path';
import { loadParser } from '../../syntax/tree-sitter.ts';
import type { Reversion, TreeChange } from '../ecosystem.ts';
import { mergeInlineTests } from './inline-tests.ts';
import { itemsIn, type RustItem } from './items.ts';

type Read = (path: string) => string | undefined;
type ParseItems = (source: string | undefined) => RustItem[];

/** Every inline test, doctest and branch on `test` has one of these. */
const MAY_HOLD_TESTS = /test|quickcheck|```/;

/** A changed source file, in both trees. */
interface Module {
  path: string;
  /** The reference's text: under this path or, after a move, under the old one. */
  before?: string;
  after?: string;
  itemsBefore: RustItem[];
  itemsAfter: RustItem[];
}

/** The reversions of changed Rust source files. Tests that moved with their code are put back where it went. */
export async function rustReversions(paths: readonly string[], change: TreeChange): Promise<Reversion[]> {
  if (paths.length === 0) return [];
  const { before, after } = change;
  const parse = await loadParser('rust');
  const parseItems: ParseItems = (source) => (source ? parse(source, (root) => itemsIn(root, source)) : []);
  const [wasForTests, isForTests] = [
    testModuleMatcher(before, parseItems),
    testModuleMatcher(after, parseItems),
  ];
  const wholly = new Set(
    paths.filter((path) => (before(path) === undefined ? isForTests : wasForTests)(path)),
  );
  const modules = pairModules(
    paths.filter((path) => !wholly.has(path)),
    change,
    parseItems,
  );

  const owed = new Map(modules.map((module): [Module, RustItem[]] => [module, []]));
  const arrivals = indexBy(modules, ({ itemsAfter }) => testNames(itemsAfter));
  for (const module of modules) {
    for (const item of module.itemsBefore) owed.get(findHome(item, module, arrivals))?.push(item);
  }

  const merged = [...owed].flatMap(([{ path, before: old, after: text = '', itemsAfter }, items]) => {
    const content = itemsAfter.length === 0 ? text : mergeInlineTests(items, itemsAfter, old ?? '', text);
    return content === text ? [] : [{ path, content, isNew: old === undefined && items.length === 0 }];
  });
  // The tests of a new module take nothing from the old ones, but may need helpers that a replay takes away.
  if (wholly.size === 0 && merged.every(({ isNew }) => isNew)) return [];
  const gone = indexBy([...wholly], (path) => (after(path) === undefined ? [posix.basename(path)] : []));
  return [
    ...[...wholly].map((path) => revertTestModule(path, gone.get(posix.basename(path)) ?? [], change)),
    ...merged.map(({ path, content }) => ({ path, content })),
  ];
}

function pairModules(
  paths: readonly string[],
  { before, after }: TreeChange,
  parseItems: ParseItems,
): Module[] {
  const files = paths.map((path) => ({ path, before: before(path), after: after(path) }));
  const isAnyGone = files.some((file) => file.after === undefined);
  const modules = files.flatMap((file): Module[] => {
    const isNewOrGone = file.before === undefined || file.after === undefined;
    const matters = (isNewOrGone && isAnyGone) || testPart(file.before) !== testPart(file.after);
    return matters
      ? [{ ...file, itemsBefore: parseItems(file.before), itemsAfter: parseItems(file.after) }]
      : [];
  });
  const added = indexBy(modules, ({ before, itemsAfter }) =>
    before === undefined ? itemsAfter.map(({ key }) => key) : [],
  );
  for (const gone of modules.filter((module) => module.after === undefined)) {
    const keys = new Set(gone.itemsBefore.filter((item) => !item.isTest).map(({ key }) => key));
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

/** The text from the first item that may hold a test. Where that is unchanged, a file need not be parsed. */
function testPart(source = ''): string {
  const first = source.search(MAY_HOLD_TESTS);
  return first < 0 ? '' : source.slice(source.lastIndexOf('\n}', first) + 1);
}

function findHome(item: RustItem, origin: Module, arrivals: ReadonlyMap<string, Module[]>): Module {
  const names = item.isTest ? testNames([item]) : [];
  const holds = (items: readonly RustItem[]): boolean =>
    testNames(items).some((name) => names.includes(name));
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
function revertTestModule(path: string, gone: readonly string[], { before }: TreeChange): Reversion {
  const content = gone.length === 1 && before(path) === undefined ? gone.map(before)[0] : undefined;
  return content === undefined ? { path } : { path, content };
}

function testNames(items: readonly RustItem[]): string[] {
  return items.flatMap((item) => {
    if (item.inner) return testNames(item.inner.items);
    return item.key.startsWith('function_item ') && item.isTest ? [item.key] : [];
  });
}

/** Whether the file is only compiled for tests, by its own word or by that of a module above it. */
function testModuleMatcher(read: Read, parseItems: ParseItems): (path: string) => boolean {
  const declarations = new Map<string, Map<string, RustItem[]>>();
  function findDeclaration(parent: string, name: string): RustItem | undefined {
    const items =
      declarations.get(parent) ?? indexBy(parseItems(read(parent)), ({ key, inner }) => (inner ? [] : [key]));
    declarations.set(parent, items);
    return items.get(`mod_item ${name}`)?.[0];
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
      return declared !== undefined && (declared.isTest || isTestModule(parent));
    });
  };
}
