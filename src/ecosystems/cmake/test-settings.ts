import { parse, print, type Statement } from './syntax.ts';

const ABOUT_TESTS = /(?<![a-z])(?:[cg]|unit|doc|run)?test|[a-z]Test|TEST|NDEBUG|CMAKE_BUILD_TYPE|_EMULATOR/;
/** These list what a test program is built from, which is partly the product. */
const BUILDS = /^(?:add_executable|add_library|target_(?:sources|link_libraries|include_directories))$/;

const LOCAL_FILE = /^(?:\$\{CMAKE_CURRENT_\w+\}\/)?\w[\w/.-]*\.\w+$/;

/** Tells the words that belong to the test side. */
type Sieve = (word: string) => boolean;

/** In a folder of tests, every file that is named belongs to them, unless it is reached from outside. */
export function graftCMake(isInTestFolder: boolean) {
  return (before: string, after: string): string | undefined => {
    const [reference, current] = [parse(before), parse(after)];
    const looksLikeTest: Sieve = (word) =>
      ABOUT_TESTS.test(word) || (isInTestFolder && LOCAL_FILE.test(word));
    const programs = testPrograms([...reference, ...current], looksLikeTest);
    const grafted = print(
      graft(reference, current, (word) => looksLikeTest(word) || programs.includes(word)),
    );
    return grafted === print(current) ? undefined : grafted;
  };
}

function testPrograms(statements: readonly Statement[], isTest: Sieve): string[] {
  return statements.flatMap(({ name, args, body = [] }) =>
    name === 'add_executable' && args.some(isTest) ? args.slice(0, 1) : testPrograms(body, isTest),
  );
}

/** The new statements less their test side, with each of the reference's after what it followed there. */
function graft(reference: Statement[], current: Statement[], isTest: Sieve): Statement[] {
  const unmatched = new Set(current);
  const pairs = new Map<Statement, Statement>();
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

function merge(old: Statement, current: Statement, isTest: Sieve): Statement {
  if (old.body && current.body) return { ...current, body: graft(old.body, current.body, isTest) };
  if (!BUILDS.test(current.name)) return current;
  const kept = current.args.filter((arg) => old.args.includes(arg) || !isTest(arg));
  const lost = old.args.filter((arg) => !kept.includes(arg) && isTest(arg));
  return { ...current, args: [...kept, ...lost] };
}

function isIdentical(one: Statement, other: Statement): boolean {
  return print([one]) === print([other]);
}

function isCounterpart(one: Statement, other: Statement): boolean {
  if (one.name !== other.name) return false;
  if (one.body) return one.args.join(' ') === other.args.join(' ');
  return BUILDS.test(one.name) && one.args[0] === other.args[0];
}

function isTestSide({ name, args, body = [] }: Statement, isTest: Sieve): boolean {
  if (name === 'project') return false;
  return name === 'return' || [name, ...args].some(isTest) || body.some((inner) => isTestSide(inner, isTest));
}
