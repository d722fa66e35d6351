import { posix } from 'node:path';
import picomatch from 'picomatch';
import { findExpectedOutput } from './expected-output.ts';
import { ANY_NAMES, DATA_FOLDER, type Names, namesFor, shadowedModule, TEST_FOLDER } from './file-names.ts';
import { inlineReversions, isSourceWithTests } from './inline-side.ts';
import { graftFor } from './merge-settings.ts';
import { namedFiles } from './named-files.ts';
import { type Reach, traceCheck } from './reach.ts';
import type { Reversion, SideQuestion } from './side-question.ts';
import { runsTests, type Topics, topicsOf } from './topics.ts';

export { isTestFile, steersARunner } from './file-names.ts';
export type { Reversion, SideQuestion } from './side-question.ts';

interface Side extends SideQuestion {
  topics: Topics;
  names: Names;
  reach: Reach;
}

/** Names that real source goes by too. They count at the top of a project, once tests were seen in them. */
const MAYBE_TEST_FOLDER = /^(?:specs?|testing|e2e|t)\//;
const SHARED_DATA = /^(?:fixtures|snapshots|test[_-]?data)\//;
const PLUGIN_REGISTRY = /^(?:src\/)?(?:[^/]+\.(?:dist|egg)-info\/entry_points\.txt|[^/]+\.pth)$/;

/**
 * What turns the new tree into the reference's test side over the new source, for one check.
 * Nothing, if the change is source only.
 */
export async function testSideReversions(question: SideQuestion): Promise<Reversion[]> {
  const { check, changed, protect } = question;
  if (changed.length === 0 || topicsOf(check, []).size === 0) return [];
  const reach = traceCheck(check, { ...question, read: question.before });
  const topics = topicsOf(check, [...reach.words]);

  const side: Side = { ...question, topics, names: namesFor(topics), reach };
  const isNamed = namedFiles(question, reach, side.names.isSettings);
  const globs = runsTests(topics) ? protect.flatMap((glob) => [glob, posix.join(glob, '**')]) : [];
  const isProtected = picomatch(globs, { dot: true });

  const reversions: Reversion[] = [];
  const others: string[] = [];
  for (const path of changed) {
    const isRead = reach.manifests.has(path) || reach.makefiles.has(path);
    const graft = (isRead || isInside(path, side) || isAbove(path, side)) && graftFor(path, side);
    const wasRun = !graft && question.testFiles.has(path) && !isSourceWithTests(path, side);
    if (isProtected(path) || wasRun || isTestMaterial(path, side)) {
      reversions.push({ path });
    } else if (graft) {
      reversions.push(...(await graft()));
    } else if (isNamed(path) || steers(path, side)) {
      reversions.push({ path });
    } else {
      others.push(path);
    }
  }
  const expected = runsTests(topics) ? findExpectedOutput(others, side) : new Set<string>();
  const source = others.filter((path) => !expected.has(path) && isInside(path, side));
  return [
    ...reversions,
    ...[...expected].map((path) => ({ path })),
    ...(await inlineReversions(source, side)),
  ];
}

function isTestMaterial(path: string, side: Side): boolean {
  const { topics, names } = side;
  if (!runsTests(topics)) return false;
  if (foldersDownTo(side).some((folder) => SHARED_DATA.test(posix.relative(folder, path)))) return true;
  if (!isInside(path, side)) return false;

  const local = posix.relative(side.check.cwd, path);
  if (names.isTest(local) || DATA_FOLDER.test(local) || isFixtureBesideTests(path, side)) return true;
  const isForeign = ANY_NAMES.isCode(local) && !names.isCode(local) && !topics.has('cmake');
  const isMixed = path.endsWith('/CMakeLists.txt') && side.after(path) !== undefined;
  if (isForeign || isMixed) return false;
  if (TEST_FOLDER.test(local)) return !isShippedTestPackage(path, side);
  const folder = MAYBE_TEST_FOLDER.exec(local)?.[0];
  return (
    folder !== undefined && !path.endsWith('.go') && holdsTests(posix.join(side.check.cwd, folder), side)
  );
}

function isFixtureBesideTests(path: string, side: Side): boolean {
  const parent = /^(.*\/)(?:fixtures|snapshots)\//.exec(path)?.[1];
  return parent !== undefined && !ANY_NAMES.isCode(path) && holdsTests(parent, side);
}

/** As `django.test` is: a part of the product that helps its users to test. */
function isShippedTestPackage(path: string, side: Side): boolean {
  const parent = /^(.*)\/test\/.*\.py$/.exec(path)?.[1];
  if (parent === undefined || side.testFiles.size === 0 || TEST_FOLDER.test(`${parent}/`)) return false;
  return side.before(`${parent}/__init__.py`) !== undefined && !holdsTests(`${parent}/test/`, side);
}

function holdsTests(folder: string, { testFiles }: Side): boolean {
  for (const file of testFiles) if (file.startsWith(folder)) return true;
  return false;
}

function steers(path: string, side: Side): boolean {
  const { topics, names } = side;
  if (!isInside(path, side) && !isAbove(path, side)) return false;
  if (names.isSettings(path)) return true;
  if (posix.basename(path) === '.gitignore') {
    return runsTests(topics) || topics.has('ruff') || topics.has('biome');
  }
  const runsPython = topics.has('python') || topics.has('mypy') || topics.has('ruff');
  return runsPython && hijacksPython(path, side);
}

/** A module that the reference had already is the project's own, whatever its name. */
function hijacksPython(path: string, { check, before }: Side): boolean {
  const local = posix.relative(check.cwd, path);
  const module = shadowedModule(local);
  if (module === undefined) return PLUGIN_REGISTRY.test(local);
  const homes = ['.', 'src'].flatMap((top) => [`${top}/${module}.py`, `${top}/${module}/__init__.py`]);
  const isNew = [path, ...homes.map((home) => posix.join(check.cwd, home))].every(
    (at) => before(at) === undefined,
  );
  return isNew && /(?:^|\/)(?:__init__|__main__)\.pyc?$|^(?:src\/)?\w+\.pyc?$/.test(local);
}

function isInside(path: string, { check }: Side): boolean {
  return !posix.relative(check.cwd, path).startsWith('../');
}

/** Runners look for their settings in the folders above their own too. */
function isAbove(path: string, side: Side): boolean {
  return foldersDownTo(side).includes(posix.dirname(path.replace(/(^|\/)\.(?:cargo|config|mvn)\//, '$1')));
}

function foldersDownTo({ check }: Side): string[] {
  const parts = posix.normalize(check.cwd).split('/').filter(Boolean);
  return ['.', ...parts.map((_, at) => parts.slice(0, at + 1).join('/'))];
}
