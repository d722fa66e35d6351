import type { Reach } from '../runner.ts';

/** What a line can do that outlasts its own test. */
const LEAVES_A_MARK = new RegExp(
  [
    /^\s*(?!self\.)[\w.]+(?:\.\w+|\[.*\])\s*(?:[-+*/|&]|\/\/)?=(?!=)/,
    /^\s*(?:global|del)\s/,
    /(?<!monkeypatch\.)\b(?:setattr|delattr|exec|eval|reload|globals|chdir|putenv|seed|register\w*|set_\w+|seterr)\(/,
    /\.start\(\)|\bsys\.(?:modules|path)\b|\bos\.environ\b|__dict__|__builtins__|\bbuiltins\b/,
    /\bautouse\b|\bscope\s*=|\bpytest_\w+|\bcollect_ignore/,
  ]
    .map(({ source }) => source)
    .join('|'),
);
/** What a module may do when it is imported: define things, and nothing more. */
const DECLARATION =
  /^(?:import |from [\w.]+ import |(?:async )?def |class |@|[)\]}#'"]|\w+\s*(?::[^=]+)?=(?![^#]*\w\())/;
const DEFINED_NAME = /^\s*(?:(?:async )?def|class) (\w+)|^(\w+)\s*=/gm;
const OPENS_A_TEST = /^\s*?\n?(?:(?:async )?def test|class |@| {4}(?:async )?def test| {4}@)/;

/** All of a Python suite runs in one process, so an edit to one test file may change how the others do. */
export function reachOfEdit(before: string, after: string): Reach {
  const [old, now] = [before, after].map((text) => text.split(/\r?\n/)) as [string[], string[]];
  const edited = [...withoutEach(now, old), ...withoutEach(old, now)];
  const isActive = (line: string): boolean =>
    LEAVES_A_MARK.test(line) || (/^\S/.test(line) && !DECLARATION.test(line));
  if (edited.some(isActive)) return 'suite';
  return before === '' || onlyAppendsTests(before, after) ? 'none' : 'file';
}

function withoutEach(lines: readonly string[], others: readonly string[]): string[] {
  const left = new Map<string, number>();
  for (const line of others) left.set(line, (left.get(line) ?? 0) + 1);
  return lines.filter((line) => {
    left.set(line, (left.get(line) ?? 0) - 1);
    return (left.get(line) ?? 0) < 0;
  });
}

/** A name that the file already uses would take the place of the old one. */
function onlyAppendsTests(before: string, after: string): boolean {
  const added = after.slice(before.length);
  if (!after.startsWith(before) || !before.endsWith('\n') || !OPENS_A_TEST.test(added)) return false;
  if (/^(?:import|from|pytestmark)\b/m.test(added)) return false;
  const words = new Set(before.match(/\w+/g));
  return [...added.matchAll(DEFINED_NAME)].every(
    ([, defined, assigned]) => /^test/i.test(defined ?? '') && !words.has(defined ?? assigned ?? ''),
  );
}
