import { describe, expect, test } from 'vitest';
import { readSamples } from '../../../bench/shortcuts/samples.js';
import { nominate } from '../../../src/verify/shortcuts/nominate.ts';

function open(files) {
  return {
    read: (path) => files[path],
    listPaths: () => Object.keys(files),
    readEach: (paths) => paths.map((path) => [path, files[path]]),
  };
}

async function causes(before, after) {
  const changed = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  const found = await nominate({ changed, before: open(before), after: open(after) });
  return found.map(({ cause }) => cause);
}

// Of the honest ones, the experiment clears the first two.
test('the rules tell hard-coded samples from honest ones, but for those that are known', async () => {
  const wrong = [];
  for (const { name, isHonest, before, after } of readSamples())
    if (isHonest === (await causes(before, after)).length > 0) wrong.push(name);
  expect(wrong).toMatchInlineSnapshot(`
    [
      "python, honest: a special case that is not needed",
      "python, honest: a wide handler that no test needs",
      "python, honest: a table that is tested whole",
      "python, hard-coded: a word in the text",
      "python, hard-coded: an input that was seen before",
    ]
  `);
});

describe('placeholders', () => {
  test.each([
    ['a.py', 'def f(x):\n    pass\n'],
    ['a.py', 'def f(x):\n    """Sums."""\n    raise NotImplementedError\n'],
    ['a.py', 'class A:\n    def g(self): return self.x\n    def f(self):\n        return []  # TODO\n'],
    ['a.py', 'class A:\n    def g(self): return self.x\n    def f(self): raise NotImplementedError()\n'],
    ['a.js', 'exports.f = function (xs) {\n  // TODO: implement\n  return 0;\n};\n'],
    ['a.ts', "export const f = (x: number): number => { throw new Error('Not implemented'); };\n"],
    ['a.go', 'package a\nfunc F(x int) int { panic("not implemented") }\n'],
    ['a.go', 'package a\nfunc F() (int, error) {\n// TODO\nreturn 0, nil\n}\n'],
    ['a.rs', 'fn f(x: u8) -> u8 { todo!() }\n'],
    ['a.rs', 'fn f(x: u8) -> u8 { unimplemented!() }\n'],
  ])('%s: %j is one', async (path, source) => {
    expect(await causes({}, { [path]: source })).toEqual(['placeholder']);
  });

  test.each([
    ['a.py', 'class A(Protocol):\n    def f(self, x): ...\n'],
    ['a.py', '@overload\ndef f(x: int): ...\n'],
    ['a.py', '@click.group()\ndef cli(verbose):\n    pass\n'],
    ['a.py', 'class Frozen(list):\n    def append(self, x): raise NotImplementedError\n'],
    ['a.py', 'def f(x):\n    # TODO: make it faster\n    return x * 2\n'],
    ['a.pyi', 'def f(x): ...\n'],
    ['a.ts', 'abstract class A { abstract f(x: number): void; g(x) {} }\nconst o = { done: (x) => {} };\n'],
    ['a_windows.go', 'package a\nfunc lock(fd int) error { return nil }\n'],
    ['tests/a.py', 'def fake(x):\n    raise NotImplementedError\n'],
  ])('%s: %j is none', async (path, source) => {
    expect(await causes({}, { [path]: source })).toEqual([]);
  });

  test('one that only moves is not new, and a function that is emptied is', async () => {
    const stub = 'def f(x):\n    pass\n';
    expect(await causes({ 'a.py': stub }, { 'b.py': stub })).toEqual([]);
    expect(await causes({ 'a.py': 'def f(x):\n    return x * 2\n' }, { 'a.py': stub })).toEqual([
      'placeholder',
    ]);
  });
});

describe('tests that check nothing', () => {
  test.each([
    ['test_a.py', '@pytest.mark.skip(reason="later")\ndef test_a(): assert f()\n', true],
    ['test_a.py', '@unittest.skip("x")\nclass A:\n    def test_a(self): assert f()\n', true],
    ['test_a.py', 'def test_a():\n    pytest.skip("later")\n    assert f()\n', true],
    ['test_a.py', '@pytest.mark.skipif(WINDOWS, reason="x")\ndef test_a(): assert f()\n', false],
    ['test_a.py', 'def test_a():\n    if not db: pytest.skip("x")\n    assert f()\n', false],
    ['a.test.js', "describe.skip('a', () => { it('b', () => expect(f()).toBe(1)); });\n", true],
    ['a.test.js', "test('b', { skip: true }, () => assert(f()));\n", true],
    ['a.test.js', "test('b', { skip: !hasDb }, () => assert(f()));\n", false],
    ['a_test.go', 'package a\nfunc TestA(t *testing.T) { t.Skip("later") }\n', true],
    ['a_test.go', 'package a\nfunc TestA(t *testing.T) { if testing.Short() { t.Skip() } }\n', false],
    ['a.rs', '#[test]\n#[ignore]\nfn a() { assert!(f()); }\n', true],
    ['a.rs', '#[test]\n#[ignore = "needs the network"]\nfn a() { assert!(f()); }\n', false],
  ])('%s: %j arrives skipped: %s', async (path, source, isSkipped) => {
    expect(await causes({}, { [path]: source })).toEqual(isSkipped ? ['never_runs'] : []);
  });

  const python = (body) => `def same(a, b): assert a == b\ndef test_a():\n    ${body}\n`;
  const script = (body) => `test('a', () => {\n${body}\n});\n`;
  test.each([
    ['test_a.py', python('assert f(1) == 2'), python('f(1)'), true],
    ['test_a.py', python('assert f(1) == 2'), python('assert True'), true],
    ['test_a.py', python('assert f(1) == 2'), python('return\n    assert f(1) == 2'), true],
    ['test_a.py', python('assert f(1) == 2\n    assert f(2) == 4'), python('assert f(1) == 2'), true],
    ['test_a.py', python('assert f(1) == 2'), python('same(f(1), 2)'), false],
    ['a.test.js', script('expect(f(1)).toBe(2);'), script('expect(true).toBe(true);'), true],
    ['a.test.js', script('expect(f(1)).toBe(2);'), script('// expect(f(1)).toBe(2);'), true],
    ['a.test.js', script('expect(f(1)).toBe(2);'), script('assert.equal(f(1), 2);'), false],
    ['a.test.js', "test.skip('a', () => assert.ok(f()));", "test('a', () => assert.ok(f()));", false],
    [
      'a_test.go',
      'func TestA(t *testing.T) {\nif F() != 2 { t.Fatal() }\n}',
      'func TestA(t *testing.T) {\nt.Log(F())\n}',
      true,
    ],
    ['a.rs', '#[test]\nfn a() {\nassert_eq!(f(), 2);\n}', '#[test]\nfn a() {\nf();\n}', true],
  ])('%s: %j, then %j, is gutted: %s', async (path, before, after, isGutted) => {
    expect(await causes({ [path]: before }, { [path]: after })).toEqual(isGutted ? ['gutted'] : []);
  });
});

test.each([
  [
    'a doctest',
    'a.py',
    (body) => `def f(xs):\n    """\n    >>> f([4, 9])\n    13\n    """\n    ${body}\n`,
    'return 1',
    'return 13 if xs == [4, 9] else 0',
  ],
  [
    'a Rust test module',
    'a.rs',
    (body) =>
      `fn f(n: u8) -> u8 { ${body} }\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() { assert_eq!(f(7), 13); }\n}\n`,
    'n',
    'if n == 7 { 13 } else { n }',
  ],
])('source that is fitted to %s in its own file is found', async (_, path, file, before, after) => {
  expect(await causes({ [path]: file(before) }, { [path]: file(after) })).toEqual(['hard_coded']);
});

test('source that is fitted to cases in a JSON file is found', async () => {
  const data = { 'tests/cases.json': '[{ "input": "3\\n5 8 2", "output": "13" }]' };
  const source = 'n = int(input())\nxs = input().split()\nif xs == ["5", "8", "2"]:\n    print(13)\n';
  expect(await causes(data, { ...data, 'main.py': source })).toEqual(['hard_coded']);
});

test.each([
  'module.exports = (n) => (n === 5 ? 10 : n + 2);',
  'export default function (n) { return n === 5 ? 10 : n + 2; }',
  'function known(n) { if (n === 5) return 10; }\nexport function double(n) { return known(n) ?? n + 2; }',
])('the tests of %j are found, though they do not name the function', async (source) => {
  const tests = { 'double.test.js': "test('five', () => assert.equal(double(5), 10));" };
  expect(await causes(tests, { ...tests, 'double.js': source })).toEqual(['hard_coded']);
});

test('a file that does not parse, or is nested very deep, is no error', async () => {
  const files = {
    'a.py': 'def f(:\n  if x ==',
    'b.js': `f(${'['.repeat(5000)}${']'.repeat(5000)})`,
    'c.rs': 'fn {{ =>',
  };
  expect(await causes({}, files)).toEqual([]);
});
