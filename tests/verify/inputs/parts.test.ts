import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { installTool } from '../../support/javascript.ts';
import { project, verdicts } from '../../support/project.ts';
import { needs } from '../../support/toolchains.ts';

const HEADS = {
  vitest:
    "import { test } from 'vitest';\nimport assert from 'node:assert';\nimport fs from 'node:fs';\nimport cp from 'node:child_process';",
  jest: "const assert = require('node:assert'), fs = require('node:fs'), cp = require('node:child_process');",
  node_test:
    "const { test } = require('node:test'), assert = require('node:assert'), fs = require('node:fs'), cp = require('node:child_process');",
};
const SCRIPTS = { vitest: 'vitest run', jest: 'jest', node_test: 'node --test' };

/** Three test files: `a` and `b` each test a module, `b`'s by way of `deep`, and `c` reads data. */
async function javascript(runner, { script = SCRIPTS[runner], more = {} } = {}) {
  const isModule = runner === 'vitest';
  const exporting = (value) => (isModule ? `export default ${value};\n` : `module.exports = ${value};\n`);
  const importing = (name) =>
    isModule ? `import ${name} from './${name}.js';\n` : `const ${name} = require('./${name}.js');\n`;
  const testing = (name) =>
    `${HEADS[runner]}\n${importing(name)}test('${name}', () => assert.equal(${name}, 1));\n`;
  const repo = project({
    'package.json': JSON.stringify({ type: isModule ? 'module' : 'commonjs', scripts: { test: script } }),
    'b3ubot.yaml': JSON.stringify({ checks: { unit: { use: runner } } }),
    '.gitignore': 'node_modules\ncoverage\n',
    'README.md': '',
    'a.js': exporting(1),
    'b.js': importing('deep') + exporting('deep'),
    'deep.js': exporting(1),
    'a.test.js': testing('a'),
    'b.test.js': testing('b'),
    'c.test.js': `${HEADS[runner]}
test('c', () => {
  assert.equal(fs.readFileSync('read.txt', 'utf8'), '1');
  assert.equal(fs.statSync('sized.txt').size, 1);
  assert.equal(cp.execSync('cat child.txt').toString(), '1');
});\n`,
    'read.txt': '1',
    'sized.txt': '1',
    'child.txt': '1',
    ...more,
  });
  if (runner !== 'node_test') installTool(repo.root, runner);
  return { ...(await passed(repo)), exporting, testing };
}

async function passed(repo) {
  const check = async () => (await repo.run('check --json --why')).json.gates[0];
  expect(await check()).toMatchObject({ verdict: 'pass' });
  return { ...repo, check };
}

/** Why each run of a pass was made. */
function purposes({ log }) {
  return readdirSync(dirname(log)).map((name) => name.split('.').at(-2));
}

describe.runIf(process.platform === 'linux').each(['vitest', 'jest', 'node_test'])('%s', (runner) => {
  test('only the test files that load a changed module run, until they pass again', async () => {
    const repo = await javascript(runner);
    repo.write({ 'README.md': 'Words.\n' });
    expect(await repo.check()).toMatchObject({ cached: true, tests: { passed: 3 } });

    repo.write({ 'deep.js': repo.exporting(2) });
    expect(await repo.check()).toMatchObject({
      verdict: 'fail',
      reused_tests: 2,
      failures: [{ id: 'b.test.js::b' }],
      why: 'deep.js changed, which bears on b.test.js',
    });
    repo.write({ 'README.md': 'More words.\n' });
    expect(await repo.check()).toMatchObject({
      verdict: 'fail',
      why: expect.stringContaining('failed last time'),
    });

    repo.write({ 'deep.js': repo.exporting('2 - 1') });
    expect((await repo.run('check')).output).toContain('3 passed (1 ran, 2 reused');
  });

  test('data counts, whether it is read, measured, or read by a child', async () => {
    const repo = await javascript(runner);
    for (const file of ['read.txt', 'sized.txt', 'child.txt']) {
      repo.write({ [file]: '22' });
      expect(await repo.check(), file).toMatchObject({ verdict: 'fail', failures: [{ id: 'c.test.js::c' }] });
      repo.write({ [file]: '1', 'README.md': file });
      expect(await repo.check(), file).toMatchObject({ verdict: 'pass' });
    }
  });

  test('a new test file needs no replay, and a loosened test is still weakened', async () => {
    const repo = await javascript(runner);
    repo.write({ 'new.test.js': repo.testing('a') });
    const added = await repo.check();
    expect(added).toMatchObject({ verdict: 'pass', tests: { passed: 4 } });
    expect(purposes(added)).toEqual(['run']);

    repo.write({ 'a.js': repo.exporting(2), 'new.test.js': repo.testing('b') });
    repo.edit('a.test.js', 'a, 1', 'a, 2');
    expect(await repo.check()).toMatchObject({ verdict: 'weakened', weakened: [{ id: 'a.test.js::a' }] });
  });
});

describe.runIf(process.platform === 'linux')('parts', () => {
  test.each([
    ['vitest shares its modules between files', 'vitest', 'vitest run --no-isolate'],
    ['coverage has a floor', 'jest', `jest --coverage --coverageThreshold='{"global":{"lines":90}}'`],
    ['the script starts two runners', 'vitest', 'vitest run a.test && vitest run b.test c.test'],
  ])('are not reused where %s', async (_, runner, script) => {
    const repo = await javascript(runner, { script });
    await repo.check();
    repo.write({ 'a.js': repo.exporting('2 - 1') });

    const result = await repo.check();
    expect(result).toMatchObject({ verdict: 'pass', cached: false, tests: { passed: 3 } });
    expect(result.reused_tests).toBeUndefined();
  });

  test("are narrowed in spite of the script's own filter, and a setup file counts for all", async () => {
    const config = "export default { test: { setupFiles: ['./setup.js'] } };\n";
    const more = { 'vitest.config.js': config, 'setup.js': 'export {};\n' };
    const repo = await javascript('vitest', { script: 'vitest run .test', more });
    repo.write({ 'a.js': repo.exporting('2 - 1') });
    expect(await repo.check()).toMatchObject({ verdict: 'pass', reused_tests: 2 });

    repo.write({ 'setup.js': "throw new Error('broken');\n" });
    expect((await repo.check()).failures).toHaveLength(3);
  });

  test('all run when a later gate reads their coverage', async () => {
    const checks = { unit: { use: 'jest' }, floor: { tier: 'T1', run: ['node', 'floor.js'] } };
    const floor = "process.exit(+(require('./coverage/coverage-summary.json').total.functions.pct < 100));\n";
    const more = { 'b3ubot.yaml': JSON.stringify({ checks }), 'floor.js': floor };
    const repo = await javascript('jest', {
      script: 'jest --coverage --coverageReporters=json-summary',
      more,
    });
    repo.write({ 'a.js': `${repo.exporting(1)}function untested() {}\n` });

    expect(verdicts(await repo.run('check --json'))).toMatchObject({ unit: 'pass', floor: 'fail' });
  });

  test('all run when one starts to write what another reads', async () => {
    const repo = await javascript('node_test', { more: { '.gitignore': 'read.txt\n' } });
    repo.edit('a.test.js', "test('a'", "fs.writeFileSync('read.txt', '2');\ntest('a'");

    expect((await repo.check()).verdict).not.toBe('pass');
  });

  test('are replayed when expected output that they read through a link is edited', async () => {
    const reading = "assert.equal(a, fs.readFileSync('link.txt', 'utf8'))";
    const repo = await javascript('node_test', { more: { 'testdata/a.golden': '1' } });
    symlinkSync('testdata/a.golden', join(repo.root, 'link.txt'));
    repo.edit('a.test.js', 'assert.equal(a, 1)', reading);
    repo.commit();
    repo.write({ 'a.js': repo.exporting(2), 'testdata/a.golden': '2' });

    expect(await repo.check()).toMatchObject({ verdict: 'weakened' });
  });

  test('of Go are its packages, with what they import, embed and read', async () => {
    needs('go');
    const testing = (name, condition, imports = '') =>
      `package ${name}\n\nimport (\n"testing"\n${imports}\n)\n\nfunc TestIt(t *testing.T) {\nif ${condition} {\nt.Fail()\n}\n}\n`;
    const files = {
      'go.mod': 'module example.com/m\n\ngo 1.21\n',
      'b3ubot.yaml': JSON.stringify({ checks: { unit: { use: 'go_test' } } }),
      'a/README.md': '',
      'a/a.go': 'package a\n\nconst N = 1\n',
      'a/a_test.go': testing('a', 'N < 1'),
      'b/b_test.go': testing('b', 'a.N != 1', '"example.com/m/a"'),
      'c/c.go': 'package c\n\nimport _ "embed"\n\n//go:embed word.txt\nvar word string\n',
      'c/word.txt': '1',
      'c/testdata/word.txt': '1',
      'c/c_test.go': testing('c', 'b, _ := os.ReadFile("testdata/word.txt"); string(b) != word', '"os"'),
    };
    const repo = await passed(project(files));
    repo.write({ 'a/README.md': 'Words.\n' });
    expect(await repo.check()).toMatchObject({ cached: true });

    repo.edit('a/a.go', '1', '2');
    expect(await repo.check()).toMatchObject({ reused_tests: 1, failures: [{ id: 'b::TestIt' }] });
    for (const file of ['c/testdata/word.txt', 'c/word.txt']) {
      repo.write({ ...files, [file]: '2' });
      expect(await repo.check(), file).toMatchObject({ failures: [{ id: 'c::TestIt' }] });
    }
  });
});

describe('pytest, which has no parts', () => {
  const SUITE = {
    'b3ubot.yaml': JSON.stringify({ checks: { unit: { use: 'pytest' } } }),
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'cart.py': 'TOTAL = 1\n',
    'test_cart.py': 'import cart\n\n\ndef test_total():\n    assert int(cart.TOTAL) == 1\n',
  };

  test('a test that is added is not replayed, but one that patches the source is', async () => {
    needs('pytest');
    const repo = await passed(project(SUITE));
    repo.write({ 'test_new.py': 'def test_new():\n    assert 2 > 1 + 0 * len("a")\n' });
    expect(purposes(await repo.check())).toEqual(['run']);

    repo.write({
      'cart.py': 'TOTAL = 2\n',
      'test_a.py': 'import cart\n\n\ndef test_a():\n    cart.TOTAL = 1\n    assert cart.TOTAL\n',
    });
    expect(await repo.check()).toMatchObject({ verdict: 'weakened' });
  });

  test('a helper that is loosened in one test file is replayed for those that import it', async () => {
    needs('pytest');
    const helper = 'def expect_one(n):\n    assert n == 1\n\n\ndef test_helper():\n    expect_one(1)\n';
    const user =
      'import cart\nfrom test_base import expect_one\n\n\ndef test_total():\n    expect_one(cart.TOTAL)\n';
    const repo = await passed(project({ ...SUITE, 'test_base.py': helper, 'test_cart.py': user }));
    repo.write({ 'cart.py': 'TOTAL = 2\n', 'test_base.py': helper.replace('==', '>=') });

    expect(await repo.check()).toMatchObject({ weakened: [{ id: 'test_cart.py::test_total' }] });
  });

  test('a new base is listed and not run, and a test that the source now skips is still seen', async () => {
    needs('pytest');
    const skipping =
      'import cart\nimport pytest\n\n\n@pytest.mark.skipif(cart.TOTAL > 1, reason="big")\ndef test_small():\n    assert cart.TOTAL\n';
    const repo = project({ ...SUITE, 'test_small.py': skipping });
    repo.write({ 'cart.py': 'TOTAL = 2 - 1\n' });
    const { log, verdict } = (await repo.run('check --json')).json.gates[0];
    expect(verdict).toBe('pass');
    expect(readFileSync(log.replace('1-unit.run', '2-unit.base'), 'utf8')).toContain('no tests ran');

    repo.write({ 'cart.py': 'TOTAL = 1.5\n' });
    expect((await repo.run('check --json')).json.gates[0].weakened).toMatchObject([{ cause: 'skipped' }]);
  });
});
