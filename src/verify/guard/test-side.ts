import { posix } from 'node:path';
import picomatch from 'picomatch';
import type {
  Merger,
  Reversion,
  TestSideRules,
  TracedChange,
  TreeChange,
} from '../../ecosystems/ecosystem.ts';
import { ANY_NAMES, namesFor, withoutSettingsFolder } from '../../ecosystems/file-names.ts';
import { loadTestSideRules, toolsFor } from '../../ecosystems/index.ts';
import { DATA_FOLDER, TEST_FOLDER } from '../../ecosystems/paths.ts';
import { findExpectedOutput } from './expected-output.ts';
import { suppressionReversions } from './suppressions.ts';
import { traceCheck } from './trace.ts';

/** Names that real source goes by too. They count at the top of a project, once tests were seen in them. */
const MAYBE_TEST_FOLDER = /^(?:specs?|testing|e2e|t)\//;
const SHARED_DATA = /^(?:fixtures|snapshots|test[_-]?data)\//;

type AllRules = readonly TestSideRules[];

/**
 * What turns the new tree into the reference's test side over the new source, for one check.
 * Nothing, if the change is source only.
 */
export async function testSideReversions(untraced: TreeChange): Promise<Reversion[]> {
  const { check, changed, protect, testFiles, before } = untraced;
  if (changed.length === 0 || toolsFor(check).length === 0) return [];
  const rules = await loadTestSideRules();
  const trace = traceCheck(check, { ...untraced, read: before });
  const tools = toolsFor(check, trace.words);
  const change: TracedChange = { ...untraced, tools, names: namesFor(tools), trace };
  const isLoaded = loadedFileMatcher(change, rules);
  const globs = runsTests(change) ? protect.flatMap((glob) => [glob, posix.join(glob, '**')]) : [];
  const isProtected = picomatch(globs, { dot: true });

  const reversions: Reversion[] = [];
  const others: string[] = [];
  for (const path of changed) {
    const merger = findMerger(path, change, rules);
    const wasRun =
      !merger &&
      testFiles.has(path) &&
      !rules.some((each) => each.isSourceWithTests?.(path, before(path) ?? ''));
    if (isProtected(path) || wasRun || isTestMaterial(path, change, rules)) reversions.push({ path });
    else if (merger) reversions.push(...revertSettings(path, change, merger));
    else if (isLoaded(path) || steers(path, change, rules)) reversions.push({ path });
    else others.push(path);
  }
  const expected = runsTests(change) ? findExpectedOutput(others, change) : new Set<string>();
  const source = others.filter((path) => !expected.has(path) && isInside(path, change));
  return [
    ...reversions,
    ...[...expected].map((path) => ({ path })),
    ...(await revertInsideSource(source, change, rules)),
  ];
}

function findMerger(path: string, change: TracedChange, rules: AllRules): Merger | undefined {
  const isRead = change.trace.taskFiles.has(path) || isInside(path, change) || isAbove(path, change);
  return isRead ? rules.map((each) => each.findMerger?.(path, change)).find(Boolean) : undefined;
}

function revertSettings(path: string, change: TracedChange, { merge, definesPackage }: Merger): Reversion[] {
  const [before, after] = [change.before(path), change.after(path)].map((text) =>
    text?.replace(/^\uFEFF/, ''),
  );
  // A package that is new, or gone, is source. In the check's own folder a new manifest can only take over.
  const isOwn =
    posix.relative(posix.dirname(path), change.check.cwd) === '' || change.trace.taskFiles.has(path);
  if (definesPackage && !isOwn && (before === undefined || after === undefined)) return [];
  try {
    const content = merge(before ?? '', after ?? '');
    if (content === undefined) return [];
    return after === undefined ? [{ path }] : [{ path, content }];
  } catch {
    return [{ path }];
  }
}

/** The test side that lives inside source files: inline tests, and suppressions. */
export async function revertInsideSource(
  paths: readonly string[],
  change: TracedChange,
  rules: AllRules,
): Promise<Reversion[]> {
  const reversions = new Map<string, Reversion>();
  for (const each of rules)
    for (const reversion of (await each.revertInlineTests?.(paths, change)) ?? [])
      reversions.set(reversion.path, reversion);
  const after = (path: string): string | undefined => {
    const merged = reversions.get(path);
    return merged && 'content' in merged ? merged.content : change.after(path);
  };
  for (const reversion of await suppressionReversions(paths, { ...change, after }))
    reversions.set(reversion.path, reversion);
  return [...reversions.values()];
}

function isTestMaterial(path: string, change: TracedChange, rules: AllRules): boolean {
  const { check, tools, names } = change;
  if (!runsTests(change)) return false;
  if (foldersDownTo(change).some((folder) => SHARED_DATA.test(posix.relative(folder, path)))) return true;
  if (!isInside(path, change)) return false;
  const local = posix.relative(check.cwd, path);
  if (names.isTest(local) || DATA_FOLDER.test(local) || isFixtureBesideTests(path, change)) return true;
  const isForeign =
    ANY_NAMES.isCode(local) && !names.isCode(local) && !tools.some((tool) => tool.runsAnyCode);
  if (isForeign || rules.some((each) => each.isSourceAmongTests?.(path, change))) return false;
  const folder = MAYBE_TEST_FOLDER.exec(local)?.[0];
  return (
    TEST_FOLDER.test(local) || (folder !== undefined && holdsTests(posix.join(check.cwd, folder), change))
  );
}

function isFixtureBesideTests(path: string, change: TreeChange): boolean {
  const parent = /^(.*\/)(?:fixtures|snapshots)\//.exec(path)?.[1];
  return parent !== undefined && !ANY_NAMES.isCode(path) && holdsTests(parent, change);
}

function holdsTests(folder: string, { testFiles }: TreeChange): boolean {
  for (const file of testFiles) if (file.startsWith(folder)) return true;
  return false;
}

function steers(path: string, change: TracedChange, rules: AllRules): boolean {
  if (!isInside(path, change) && !isAbove(path, change)) return false;
  if (posix.basename(path) === '.gitignore')
    return runsTests(change) || change.tools.some((tool) => tool.obeysGitignore);
  return change.names.isSettings(path) || rules.some((each) => each.steersTools?.(path, change));
}

const MODULE_ENDING = /(?:\/index|\/__init__)?\.(?:[cm]?[jt]sx?|json|py)$/;
/** Settings may load the product itself, which is not its own judge. */
const PRODUCT = /(?:^|\/)(?:src|lib|dist)\/(?!.*(?:test|spec|setup|mock))/i;

/** Tells the files that the check executes or loads because its command, scripts or settings name them. */
function loadedFileMatcher(change: TracedChange, rules: AllRules): (path: string) => boolean {
  const { check, changed, before, trace, names } = change;
  const fromCwd = (name: string): string => posix.join(check.cwd, name);
  const isFileOrModule = (place: string): boolean =>
    !place.startsWith('../') &&
    (changed.some((path) => path.startsWith(place)) || before(place) !== undefined);
  const loaded = new Set([
    ...trace.files,
    ...rules.flatMap((each) => each.listLoadedFiles?.(change) ?? []).map(fromCwd),
  ]);
  for (const path of loaded) {
    if (!names.isSettings(path) && !/config|\.toml$/.test(posix.basename(path))) continue;
    const named = rules.flatMap((each) => each.findNamedFiles?.(before(path) ?? '') ?? []);
    for (const place of named.flatMap((name) => [fromCwd(name), posix.join(posix.dirname(path), name)]))
      if (!PRODUCT.test(place) && isFileOrModule(place)) loaded.add(place);
  }
  return (path) => loaded.has(path) || loaded.has(path.replace(MODULE_ENDING, ''));
}

function runsTests({ tools }: TracedChange): boolean {
  return tools.some(({ role }) => role === 'tests');
}

function isInside(path: string, { check }: TreeChange): boolean {
  return !posix.relative(check.cwd, path).startsWith('../');
}

/** Runners look for their settings in the folders above their own too. */
function isAbove(path: string, change: TreeChange): boolean {
  return foldersDownTo(change).includes(posix.dirname(withoutSettingsFolder(path)));
}

function foldersDownTo({ check }: TreeChange): string[] {
  const parts = posix.normalize(check.cwd).split('/').filter(Boolean);
  return ['.', ...parts.map((_, at) => parts.slice(0, at + 1).join('/'))];
}
