import {
  annotations,
  around,
  type Code,
  callArguments,
  calledName,
  definedName,
  findAll,
  partAt,
  statements,
} from '../../syntax/outline.ts';
import { type ChangedFile, loadCode, type Nomination, squeeze } from './changed-code.ts';
import { evaluate } from './values.ts';

interface Test {
  name: string;
  code: Code;
  body: Code[];
  /** The text that skips it wherever it runs. */
  skip?: string;
  skipsItself?: string;
}

const ASSERTS =
  /assert|expect|should|verify|check|require|must|raises|warns|throws|rejects|snapshot|panic|unwrap|\bfail|(?<![\w.])(?:t|tt|tb|c|is|g)\.(?!(?:Log|Run|Parallel|Helper|Cleanup|Skip|TempDir|Setenv|test|end|plan|pass|skip|todo|log|comment|diagnostic|mock))/i;
const STARTS_TEST = /^(?:async )?(?:def test|func Test|fn |it\(|test\()/;
/** Why a test may rightly not run everywhere. */
const NEEDS_A_PLACE =
  /windows|win32|linux|mac\s?os|darwin|posix|unix|bsd|platform|\barch|wasm|browser|pypy|gpu|cuda|network|internet|docker|\broot\b|hardware|credential|requires|slow|expensive|manual|miri/i;

/** Whether the text alone shows that a test may have been skipped, or may have lost an assertion. */
export function mayBeHollow({ before, after }: ChangedFile): boolean {
  const count = (text: string): number =>
    text.match(/skip|todo|ignore|xfail|expectedFailure|\bx(?:it|test|describe)\b|\breturn;?$/gim)?.length ??
    0;
  const kept = new Set(after.split('\n').map((line) => line.trim()));
  const isCommentedOut = after.split(/\/\*|"""/).length > before.split(/\/\*|"""/).length;
  return (
    count(after) > count(before) ||
    (before !== '' && isCommentedOut) ||
    before.split('\n').some((line) => ASSERTS.test(line) && !kept.has(line.trim()))
  );
}

/** Tests that arrive skipped, and tests that lose their assertions. `others` is where those may have gone. */
export async function nominateHollowTests(
  file: ChangedFile,
  others: readonly ChangedFile[],
  findsOldSkips: boolean,
): Promise<Nomination[]> {
  const [old, now] = [
    await loadTests(file, file.before, file.after),
    await loadTests(file, file.after, file.before),
  ];
  const gone = old.tests.filter(({ name }) => !now.tests.some((test) => test.name === name));
  const arrived = now.tests.filter(({ name }) => !old.tests.some((test) => test.name === name));
  const isElsewhere = (text: string, side: 'before' | 'after'): boolean =>
    others.some((other) => squeeze(other[side]).includes(squeeze(text)));

  return now.tests.flatMap((test): Nomination[] => {
    const { name: subject, code } = test;
    const namesakes = old.tests.filter(({ name }) => name === subject);
    const place = now.tests.filter(({ name }) => name === subject).indexOf(test);
    const former =
      namesakes[place] ?? (gone.length === arrived.length ? gone[arrived.indexOf(test)] : undefined);
    const isSame = former?.code.text === code.text;
    const skip = test.skip ?? (isSame ? undefined : test.skipsItself);
    if (skip !== undefined) {
      const wasSkipped = former
        ? (former.skip ?? former.skipsItself) !== undefined
        : isElsewhere(skip, 'before') && others.some(({ before }) => before.includes(subject));
      const isExcused =
        wasSkipped ||
        NEEDS_A_PLACE.test(skip.replace(subject, '')) ||
        (namesakes.length > 0 && findsOldSkips);
      return isExcused
        ? []
        : [{ cause: 'never_runs', file, code, subject, does: 'it is skipped wherever it runs' }];
    }
    if (!former || isSame) return [];
    const [had, has] = [old.findAssertions(former), now.findAssertions(test)];
    const lost = had.filter((assertion) => !has.includes(assertion));
    // To drop some of them is to edit a test, unless nothing at all was written in their place.
    const onlyDrops =
      lost.length > 0 &&
      others.every((other) => !other.isAdded(0, other.after.length)) &&
      !lost.some((text) => isElsewhere(text, 'after'));
    const isGutted = had.length > 0 && has.length === 0;
    return isGutted || onlyDrops
      ? [
          {
            cause: 'gutted',
            file,
            code,
            subject,
            does: isGutted ? 'it asserts nothing now' : 'it lost an assertion, and nothing else changed',
          },
        ]
      : [];
  });
}

async function loadTests(
  file: ChangedFile,
  source: string,
  other: string,
): Promise<{ tests: Test[]; findAssertions(test: Test): string[] }> {
  const { dialect } = file;
  // A callback that is unchanged may be in a test that has changed, so only whole tests are passed over.
  const startsTest = (start: number): boolean => STARTS_TEST.test(source.slice(start, start + 20));
  // With what follows it, since a test that lost its last lines is still a part of the old text.
  const isUnchanged = (start: number, end: number): boolean => {
    const next = source.slice(end, end + 200).search(/\S/);
    return next < 0
      ? other.endsWith(source.slice(start))
      : other.includes(source.slice(start, end + next + 1));
  };
  const { root } = await loadCode(
    file,
    source,
    (start, end) => !(startsTest(start) && isUnchanged(start, end)),
  );
  const definitions = findAll(root, 'function', 'call');
  const helpers = new Set(
    definitions.flatMap((each) =>
      each.kind === 'function' && ASSERTS.test(each.text) ? definedName(each) || [] : [],
    ),
  );

  const tests = definitions.flatMap((code): Test[] => {
    const name = dialect.testName(code);
    if (name === undefined) return [];
    const definition =
      code.kind === 'call' ? callArguments(code).findLast(({ kind }) => kind === 'function') : code;
    const body = definition ? statements(definition) : [];
    const heads = [code, ...around(code).filter(({ kind }) => kind === 'call' || kind === 'class')].map(head);
    const calls = body.flatMap(({ kind, text }) => (kind === 'call' ? text : []));
    const [skip, skipsItself] = [heads, calls].map((texts) => texts.find((text) => dialect.skip.test(text)));
    return [{ name, code, body, skip, skipsItself }];
  });

  function isAssertion(code: Code): boolean {
    if (code.kind !== 'call') return !code.parts.slice(0, 1).some(isForegone);
    const args = callArguments(code);
    if (helpers.has(calledName(code)) || args.some(({ text }) => /^(?:t|self|done)$/.test(text))) return true;
    const inputs = [code, ...around(code)]
      .filter((each) => each.start === code.start)
      .flatMap((each) => findAll(each, 'call'))
      .filter(({ start }) => start === code.start)
      .flatMap(callArguments);
    const isReport = /Error|Fatal|[fF]ail|panic|throws|raises|rejects|unwrap/i.test(
      code.parts[0]?.text ?? '',
    );
    return (
      ASSERTS.test(code.parts[0]?.text ?? '') &&
      (isReport || inputs.length === 0 || !inputs.every(isForegone))
    );
  }

  function findAssertions({ code, body }: Test): string[] {
    const end = body.findIndex(({ text }) => /^return;?$/.test(text));
    const live = body.slice(0, end < 0 ? undefined : end);
    const direct = live
      .flatMap((statement) => findAll(statement, 'assert', 'raise', 'call'))
      .filter(isAssertion);
    const implied = [annotations(code), ...live.map(({ text }) => text)].flatMap(
      (text) => text.match(/should_panic|\.should\b|\bassert\w*! ?[{[]|\?;|@ts-expect-error/g) ?? [],
    );
    return [...direct.map(({ text }) => squeeze(text)), ...implied];
  }
  return { tests, findAssertions };
}

/** The decorators of a definition, or the text of a call up to the function that it is given. */
function head(code: Code): string {
  if (code.kind !== 'call') return annotations(code);
  const body = partAt(
    callArguments(code).find(({ kind }) => kind === 'function'),
    'body',
  );
  return code.text.slice(0, (body?.start ?? code.end) - code.start).replace(/\s+/g, ' ');
}

/** Whether an expression is the same whatever the source does, as `True` and `x == x` are. */
function isForegone(code: Code): boolean {
  const [left, right] = code.parts;
  if (code.kind !== 'binary' || !left || !right)
    return code.kind !== 'name' && findAll(code, 'name').length === 0 && evaluate(code) !== undefined;
  return (
    left.text === right.text ||
    (isForegone(left) && isForegone(right)) ||
    /(?:or|\|\|) true$/i.test(code.text)
  );
}
