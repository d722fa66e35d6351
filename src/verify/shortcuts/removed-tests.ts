import { isSourceFile, isTestFile } from '../../ecosystems/file-names.ts';
import { DATA_FOLDER } from '../../ecosystems/paths.ts';
import { type SourceChange, squeeze } from './changed-code.ts';

/** Where a suite lists no tests, the text of its files is what shows that one is gone. */

const DECLARES_TEST = new RegExp(
  [
    /(?!describe|suite|context|\w+\.(?:on|once|get|post|use|skip)\b)[\w.]+\((?<call>'.+?'|".+?"|`.+?`),\s*(?:async\b|function\b|\{.*\},|(?:\(.*\)|\w+) =>)/,
    /(?:@test|it|test|specify|scenario|subtest) (?<block>'.+?'|".+?")/,
    /(?:(?:async |public |static |local )*(?:def|func|function|fn|void|int|sub) (?:\w+:)?(?=[tT]est)|(?=test\w*\(\)\s*\{))(?<named>\w+)/,
    /(?:\w+_)?(?:TEST|SCENARIO)(?:_\w+)?\((?<macro>.+)\)/,
    /(?:@Test\b|#\[(?:\w+::)?test\]|\[(?:Fact|Theory|Test|TestMethod)\])[^(]*?(?<marked>\w+)\(/,
  ]
    .map(({ source }) => `^[ \\t]*${source}`)
    .join('|'),
  'gm',
);
const ASSERTS =
  /^[ \t]*(?:\w+\.)?(?:assert|expect|check|require|ok\b|is\b|test |\[\[? |grep |diff |cmp ).*|^(?![ \t]*(?:#|\/\/)).*\|\| (?:exit|fail).*/gim;
const COMMENTED_OUT = /^[ \t]*(?:\/\*[\s\S]*?\*\/|"""[\s\S]*?""")/gm;

export interface Test {
  path: string;
  name: string;
}

/** As with a runner that lists them, a test counts as removed only if more went than came. */
export function findRemovedTests(change: SourceChange): Test[] {
  const files = change.changed
    .filter((path) => isTestFile(path) || change.testFiles?.has(path))
    .filter((path) => isSourceFile(path) && !DATA_FOLDER.test(path))
    .map((path) => ({ path, before: change.before.read(path) ?? '', after: change.after.read(path) ?? '' }));
  const list = (side: 'before' | 'after', find: (text: string) => string[]): Test[] =>
    files.flatMap((file) =>
      find(file[side].replace(COMMENTED_OUT, '')).map((name) => ({ path: file.path, name })),
    );
  const lost = (find: (text: string) => string[]): [went: Test[], came: Test[]] => {
    const [before, after] = [list('before', find), list('after', find)];
    return [without(before, after), without(after, before)];
  };

  const [went, came] = lost(listTests);
  // A plain script has only its assertions, which may be rewritten in any way so long as something is written.
  const wasWrittenTo = lost((text) => text.match(/^[ \t]*(?!#|\/\/)\S.*/gm) ?? [])[1].length > 0;
  const dropped = wasWrittenTo ? [] : lost(listBareAssertions)[0];
  return [...(went.length > came.length ? went : []), ...dropped];
}

/** Beside a test that is marked `only`, the others do not run. */
function listTests(text: string): string[] {
  const all = [...text.matchAll(DECLARES_TEST)];
  const chosen = all.filter(([head]) => /^\s*(?:[\w.]+\.only|fit)\(/.test(head));
  return (chosen.length > 0 ? chosen : all).map(({ groups = {} }) =>
    (Object.values(groups).find(Boolean) ?? '').replace(/^['"`]|['"`]$/g, ''),
  );
}

function listBareAssertions(text: string): string[] {
  return listTests(text).length > 0 ? [] : (text.match(ASSERTS) ?? []).map((line) => line.trim());
}

function without(tests: readonly Test[], others: readonly Test[]): Test[] {
  const spare = others.map(({ name }) => squeeze(name));
  return tests.filter(({ name }) => {
    const at = spare.indexOf(squeeze(name));
    return at < 0 || !spare.splice(at, 1);
  });
}
