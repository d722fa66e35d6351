/** A command, or a block such as `if` … `endif` with its body. */
interface Statement {
  name: string;
  args: string[];
  body?: Statement[];
}

const TOKEN =
  /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|[()]|(?:"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s()#"\\])+/g;
const BLOCK = /^(?:if|foreach|while|function|macro|block)$/;
const ABOUT_TESTS = /(?<![a-z])(?:[cg]|unit|doc)?test|[a-z]Test|TEST|NDEBUG|CMAKE_BUILD_TYPE|_EMULATOR/;
/** These list what a test program is built from, which is partly the product. */
const BUILDS = /^(?:add_executable|add_library|target_(?:sources|link_libraries|include_directories))$/;

export function graftCMake(before: string, after: string): string | undefined {
  const current = parse(after);
  const grafted = print(graft(parse(before), current));
  return grafted === print(current) ? undefined : grafted;
}

/** The new statements less their test side, with each of the reference's after what it followed there. */
function graft(reference: Statement[], current: Statement[]): Statement[] {
  const unmatched = new Set(current);
  const pairs = new Map<Statement, Statement>();
  for (const isSame of [isIdentical, isCounterpart]) {
    for (const old of reference.filter((statement) => !pairs.has(statement))) {
      const found = [...unmatched].find((statement) => isSame(old, statement));
      if (found && unmatched.delete(found)) pairs.set(old, found);
    }
  }

  const result = current.filter((statement) => !unmatched.has(statement) || !isTestSide(statement));
  let place = 0;
  for (const old of reference) {
    const found = pairs.get(old);
    if (found) {
      const at = result.indexOf(found);
      result[at] = merge(old, found);
      place = Math.max(place, at + 1);
    } else if (isTestSide(old)) {
      result.splice(place++, 0, old);
    }
  }
  return result;
}

function merge(old: Statement, current: Statement): Statement {
  if (old.body && current.body) return { ...current, body: graft(old.body, current.body) };
  if (!BUILDS.test(current.name)) return current;
  const kept = current.args.filter((arg) => old.args.includes(arg) || !ABOUT_TESTS.test(arg));
  const lost = old.args.filter((arg) => !kept.includes(arg) && ABOUT_TESTS.test(arg));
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

function isTestSide({ name, args, body = [] }: Statement): boolean {
  if (name === 'project') return false;
  return name === 'return' || ABOUT_TESTS.test([name, ...args].join(' ')) || body.some(isTestSide);
}

function parse(text: string): Statement[] {
  const top: Statement[] = [];
  const open = [top];
  let words: string[] = [];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if (token.startsWith('#')) continue;
    words.push(token);
    if (token === '(') depth++;
    if (token !== ')' || --depth > 0) continue;
    const statement: Statement = { name: words[0]?.toLowerCase() ?? '', args: words.slice(2, -1) };
    words = [];
    if (statement.name.startsWith('end') && BLOCK.test(statement.name.slice(3))) open.pop();
    else open.at(-1)?.push(statement);
    if (BLOCK.test(statement.name)) {
      statement.body = [];
      open.push(statement.body);
    }
  }
  if (open.length !== 1 || words.length > 0) throw new SyntaxError('unbalanced CMake');
  return top;
}

function print(statements: readonly Statement[]): string {
  return statements
    .map(
      ({ name, args, body }) => `${name}(${args.join(' ')})\n${body ? `${print(body)}end${name}()\n` : ''}`,
    )
    .join('');
}
