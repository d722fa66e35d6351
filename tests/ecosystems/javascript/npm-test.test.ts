import { expect, test } from 'vitest';
import { npmTest } from '../../../src/ecosystems/javascript/test-runners.ts';
import { failures, nodeProject } from '../../support/javascript.ts';
import { observeIn, statuses } from '../../support/observe.ts';

const withScript = (script, files = {}) =>
  nodeProject({ 'package.json': { scripts: { test: script } }, ...files });

test("reads tape's TAP from each command of a chain", async () => {
  const root = withScript('tape a.js && tape b.js | cat', {
    'a.js':
      "require('tape')('first', (t) => { console.log('noise'); t.ok(1, 'holds'); t.skip('later'); t.end(); });",
    'b.js': "require('tape')('second', (t) => {\n t.equal(2, 3, 'sums'); t.end(); });",
  });
  const run = await observeIn(root, npmTest);
  expect(run.report.problem).toBeUndefined();
  expect(statuses(run)).toEqual({
    'first > holds': 'passed',
    'first > later': 'skipped',
    'second > sums': 'failed',
  });
  expect(failures(run)).toMatchObject([{ file: 'b.js', line: 2, message: 'expected 3, got 2' }]);
});

test('reads nested TAP', async () => {
  const tap =
    'TAP version 14\n# Subtest: sum\n    ok 1 - adds\n    not ok 2 - carries\n    1..2\nnot ok 1 - sum\nok 2 - flat\n1..2\n';
  const run = await observeIn(withScript('cat tap', { tap }), npmTest);
  expect(statuses(run)).toEqual({ 'sum > adds': 'passed', 'sum > carries': 'failed', flat: 'passed' });
});

test.each([
  ["printf 'TAP version 13\\nok 1 a\\n'", { report: { problem: 'the TAP output ends with no plan' } }],
  ["printf '1..2\\nok 1 a\\n'", { report: { problem: 'the TAP output plans 2 tests and holds 1' } }],
  ["echo 'ok 3 files built'; ls", { exitCode: 0, report: { kind: 'exit' } }],
  ['echo "no tests yet"', { exitCode: 1, report: { tests: [] } }],
  ['no-such-runner', { ending: 'unrunnable', cause: 'no-such-runner is not installed' }],
])('the script %s', async (script, expected) => {
  expect(await observeIn(withScript(script), npmTest)).toMatchObject(expected);
});

test("a script shell that runs nothing, and tape's .only, are no pass", async () => {
  const root = withScript('tape a.js', {
    '.npmrc': 'script-shell=/bin/true',
    'a.js': "require('tape').only('a', (t) => { t.pass(); t.end(); });",
  });
  expect((await observeIn(root, npmTest)).exitCode).toBe(1);
});

test('a declared runner is found behind a script file, and one that its tests start is left alone', async () => {
  const root = nodeProject({
    'package.json': { scripts: { test: 'sh test.sh' }, devDependencies: { mocha: '11' } },
    'test.sh': 'mocha "$@" outer.js',
    'outer.js': "it('nests', () => require('node:child_process').spawnSync('mocha', ['inner.js']));",
    'inner.js': "it('fails on purpose', () => { throw new Error(); });",
  });
  expect(statuses(await observeIn(root, npmTest, { args: ['--timeout=0'] }))).toEqual({
    'outer.js::nests': 'passed',
  });
});

test('a script that builds and then fans out lists the tests of each package', async () => {
  const root = nodeProject({
    'package.json': {
      workspaces: ['a', 'b'],
      scripts: { pretest: 'echo built', test: 'npm test --workspaces' },
    },
    'a/package.json': { name: 'a', scripts: { test: 'mocha' } },
    'a/test/a.js': "it('holds', () => {});",
    'a/.mocharc.cjs': `const words = process.argv.slice(2).filter((word) => !word.startsWith('-'));
      module.exports = { spec: words.length > 0 ? words : 'test' };`,
    'b/package.json': { name: 'b', scripts: { test: 'node --test' } },
    'b/b.test.js': "require('node:test')('breaks', () => { throw new Error(); });",
  });
  expect(statuses(await observeIn(root, npmTest))).toEqual({
    'a/test/a.js::holds': 'passed',
    'b/b.test.js::breaks': 'failed',
  });
});
