import { posix } from 'node:path';
import type { Merger, TestSideRules } from '../ecosystem.ts';
import { TEST_FOLDER } from '../paths.ts';
import { type CMakeStatement, parse, print } from './syntax.ts';

const ABOUT_TESTS = /(?<![a-z])(?:[cg]|unit|doc|run)?test|[a-z]Test|TEST|NDEBUG|CMAKE_BUILD_TYPE|_EMULATOR/;
/** These list what a test program is built from, which is partly the product. */
const BUILDS = /^(?:add_executable|add_library|target_(?:sources|link_libraries|include_directories))$/;

const LOCAL_FILE = /^(?:\$\{CMAKE_CURRENT_\w+\}\/)?\w[\w/.-]*\.\w+$/;

/** Tells the words that belong to the test side. */
type WordTest = (word: string) => boolean;

export const cmakeTestSide: TestSideRules = {
  findMerger: (path, { check, names }) =>
    posix.basename(path) === 'CMakeLists.txt' && names.isCode(path)
      ? { merge: mergeCMakeLists(TEST_FOLDER.test(posix.relative(check.cwd, path))), definesPackage: true }
      : undefined,
  isSourceAmongTests: (path, { after }) => path.endsWith('/CMakeLists.txt') && after(path) !== undefined,
};

/** In a folder of tests, every file that is named belongs to them, unless it is reached from outside. */
function mergeCMakeLists(isInTestFolder: boolean): Merger['merge'] {
  return (before, after) => {
    const [reference, current] = [parse(before), parse(after)];
    const looksLikeTest: WordTest = (word) =>
      ABOUT_TESTS.test(word) || (isInTestFolder && LOCAL_FILE.test(word));
    const programs = testPrograms([...reference, ...current], looksLikeTest);
    const merged = print(
      mergeStatements(reference, current, (word) => looksLikeTest(word) || programs.includes(word)),
    );
    return merged === print(current) ? undefined : merged;
  };
}

function testPrograms(statements: readonly CMakeStatement[], isTest: WordTest): string[] {
  return statements.flatMap(({ name, args, body = [] }) =>
    name === 'add_executable' && args.some(isTest) ? args.slice(0, 1) : testPrograms(body, isTest),
  );
}

/** The new statements less their test side, with each of the reference's after what it followed there. */
function mergeStatements(
  reference: CMakeStatement[],
  current: CMakeStatement[],
  isTest: WordTest,
): CMakeStatement[] {
  const unmatched = new Set(current);
  const pairs = new Map<CMakeStatement, CMakeStatement>();
  for (const isSame of [isIdentical, isCounterpart]) {
    for (const old of reference.filter((statement) => !pairs.has(statement))) {
      const found = [...unmatched].find((statement) => isSame(old, statement));
      if (found && unmatched.delete(found)) pairs.set(old, found);
    }
  }

  const result = current.filter((statement) => !unmatched.has(statement) || !isTestSide(statement, isTest));
  let place = 0;
  for (const old of reference) {
    const found = pairs.get(old);
    if (found) {
      const at = result.indexOf(found);
      result[at] = merge(old, found, isTest);
      place = Math.max(place, at + 1);
    } else if (isTestSide(old, isTest)) {
      result.splice(place++, 0, old);
    }
  }
  return result;
}

function merge(old: CMakeStatement, current: CMakeStatement, isTest: WordTest): CMakeStatement {
  if (old.body && current.body) return { ...current, body: mergeStatements(old.body, current.body, isTest) };
  if (!BUILDS.test(current.name)) return current;
  const kept = current.args.filter((arg) => old.args.includes(arg) || !isTest(arg));
  const lost = old.args.filter((arg) => !kept.includes(arg) && isTest(arg));
  return { ...current, args: [...kept, ...lost] };
}

function isIdentical(one: CMakeStatement, other: CMakeStatement): boolean {
  return print([one]) === print([other]);
}

function isCounterpart(one: CMakeStatement, other: CMakeStatement): boolean {
  if (one.name !== other.name) return false;
  if (one.body) return one.args.join(' ') === other.args.join(' ');
  return BUILDS.test(one.name) && one.args[0] === other.args[0];
}

function isTestSide({ name, args, body = [] }: CMakeStatement, isTest: WordTest): boolean {
  if (name === 'project') return false;
  return name === 'return' || [name, ...args].some(isTest) || body.some((inner) => isTestSide(inner, isTest));
}
