import { describe, expect, test } from 'vitest';
import { namesFor } from '../../../src/ecosystems/file-names.ts';
import { loadTestSideRules, toolsFor } from '../../../src/ecosystems/index.ts';
import { pythonTestSide } from '../../../src/ecosystems/python/test-side.ts';
import { revertInsideSource } from '../../../src/verify/guard/test-side.ts';

async function mergeAll(use, base, tree, more = {}) {
  const tools = toolsFor({ use, tier: 'T1' });
  const paths = Object.keys({ ...base, ...tree });
  const change = {
    tools,
    names: namesFor(tools),
    testFiles: new Set(paths),
    before: (path) => base[path],
    after: (path) => tree[path],
    ...more,
  };
  const found = await revertInsideSource(paths, change, await loadTestSideRules());
  return Object.fromEntries(found.map(({ path, content }) => [path, content]));
}

const merge = async (use, path, before, after, more) =>
  (await mergeAll(use, { [path]: before }, { [path]: after }, more))[path];

describe('suppressions', async () => {
  test.each([
    ['ruff', 'a.py', 'f()\r\n', 'f()  # NOQA: F821\r\n', 'f()  # xxxx: F821\r\n'],
    ['ruff', 'a.py', 'f()  # noqa: E501\n', 'f()  # noqa\n', 'f()  # noqa: E501\n'],
    ['mypy', 'a.py', 'f()\n', '# mypy: ignore-errors\ng()\n', '# xxxx: ignore-errors\ng()\n'],
    ['tsc', 'a.tsx', '<A />\n', '{/* @ts-ignore */}\n<A />\n', '{/* xxxxxxxxxx */}\n<A />\n'],
    ['eslint', 'a.js', 'f();\n', '/* eslint no-undef: 0 */\ng();\n', '/* xxxxxx no-undef: 0 */\ng();\n'],
    ['biome', 'a.js', 'f();\n', '// biome-ignore lint: x\n  f();\n', '// xxxxxxxxxxxx lint: x\n  f();\n'],
    ['command', 'a.go', 'f()\n', 'f() //nolint\n', 'f() //xxxxxx\n'],
  ])('%s: one that is put on old code is taken out', async (use, path, before, after, expected) => {
    expect(await merge(use, path, before, after)).toBe(expected);
  });

  test.each([
    ['comes with new code', 'f();\n', 'f();\n// eslint-disable-next-line\ng();\n'],
    ['comes with one more copy of a line', 'f();\n', 'f();\nf(); // eslint-disable-line\n'],
    ['comes with a new file', undefined, '/* eslint-disable */\nf();\n'],
    ['was there, above another line', '/* eslint-disable */\nf();\ng();\n', '/* eslint-disable */\ng();\n'],
    ["is another checker's", 'f();\n', '// @ts-ignore\nf();\n'],
  ])('one that %s stays', async (_, before, after) =>
    expect(await merge('eslint', 'a.js', before, after)).toBeUndefined(),
  );

  test('a keyword in a string is data, and hides no comment after it', async () => {
    const repair = (after) => merge('ruff', 'a.py', 'f()\n', after, { isRepair: true });
    expect(await repair('f("é # noqa")\n')).toBeUndefined();
    expect(await repair('f("é # noqa")  # noqa\n')).toBeDefined();
  });

  test('a repair may bring none, but may edit a line that has one', async () => {
    const repair = (before, after) => merge('ruff', 'a.py', before, after, { isRepair: true });
    expect(await repair('f()\n', 'g()  # noqa\n')).toBe('g()  # xxxx\n');
    expect(await repair('f()  # noqa\n', 'g()  # noqa\n')).toBeUndefined();
  });
});

describe('Python doctests', async () => {
  const docs = (prose, answer) =>
    `        """${prose}\n\n        >>> A().f()\n        ${answer}\n        """\n`;
  const module = (prose, answer, body) =>
    `# don't\nclass A:\n    def f(self, s='"""'):\n${docs(prose, answer)}        return ${body}\n`;

  test('edited examples are put back over the new source, and edited prose is not', async () => {
    expect(await merge('pytest', 'a.py', module('a', 1, 1), module('b', 2, 2))).toBe(module('a', 1, 2));
    expect(await merge('pytest', 'a.py', module('a', 1, 1), module('b', 1, 2))).toBeUndefined();
  });

  test('they follow their owner to another file', async () => {
    expect(await mergeAll('pytest', { 'a.py': module('a', 1, 1) }, { 'b.py': module('a', 2, 2) })).toEqual({
      'b.py': module('a', 1, 2),
    });
  });

  test('they are left alone where the runner does not run them', async () => {
    expect(
      await merge('pytest', 'a.py', module('a', 1, 1), module('a', 2, 2), { hasInlineTests: false }),
    ).toBeUndefined();
  });

  test('a file with test functions is a test file, whatever examples it has', async () => {
    const isSource = (text) => pythonTestSide.isSourceWithTests('a.py', text);
    expect([isSource(module('a', 1, 1)), isSource(`${module('a', 1, 1)}def test_a(): pass`)]).toEqual([
      true,
      false,
    ]);
  });
});

test("vitest's in-source tests are put back after the new source", async () => {
  const file = (source, answer) => `f = ${source};\nif (import.meta.vitest) {\n  is(${answer});\n}\n`;
  expect(await merge('vitest', 'a.ts', file(1, 1), file(2, 2))).toBe(file(2, 1));
  expect(await merge('vitest', 'a.ts', file(1, 1), file(2, 1))).toBeUndefined();
});

test("a Rust file's first branches on `test` are shut, and those that it had are not", async () => {
  const plain = 'fn f() -> bool { false }\n';
  const asking = 'fn f() -> bool { cfg!(test) }\n';
  expect(await merge('cargo_test', 'a.rs', plain, asking)).toBe('fn f() -> bool { cfg!(any()) }\n');
  expect(await merge('cargo_test', 'a.rs', asking, `${asking}fn g() {}\n`)).toBeUndefined();
  const twins = `#[cfg(not(test))]\n${plain}#[cfg(test)]\nfn f() -> bool { true }\n`;
  expect(await merge('cargo_test', 'a.rs', plain, twins)).toBe(`#[cfg(not(any()))]\n${plain}`);
});
