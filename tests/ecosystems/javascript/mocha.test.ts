import { expect, test } from 'vitest';
import { mocha } from '../../../src/ecosystems/javascript/test-runners.ts';
import { failures, nodeProject } from '../../support/javascript.ts';
import { observeIn, statuses } from '../../support/observe.ts';

const SUM = `const assert = require('node:assert');
describe('sum', () => {
  it('adds', () => {});
  it('carries', () => assert.equal(1 + 1, 3));
  it('later');
});`;

test('reports from the middle of a yarn chain with a reporter of its own, and runs a failure alone', async () => {
  const scripts = {
    pretest: 'cp sum.txt sum.js',
    test: 'NODE_OPTIONS= mocha -R dot --no-warnings sum.js && echo done',
  };
  const root = nodeProject({ 'package.json': { scripts }, 'yarn.lock': '', 'sum.txt': SUM });
  const run = await observeIn(root, mocha);
  expect(statuses(run)).toEqual({
    'sum.js::sum > adds': 'passed',
    'sum.js::sum > carries': 'failed',
    'sum.js::sum > later': 'skipped',
  });
  expect(failures(run)).toMatchObject([
    { file: 'sum.js', line: 4, message: expect.stringContaining('2 == 3') },
  ]);
  expect(run.report.bailed).toBe(true);
  const alone = await observeIn(root, mocha, {}, { only: failures(run) });
  expect(statuses(alone)).toEqual({ 'sum.js::sum > carries': 'failed' });
});

test.each([
  ['a file that does not load', 'it(', { bailed: true, tests: [{ id: 'test/a.js', kind: 'unloaded' }] }],
  ['an early exit', "it('a', () => process.exit(0));", { problem: expect.stringContaining('mocha stopped') }],
  [
    '.only',
    "it.only('a', () => {}); it('b', () => {});",
    { tests: [{ message: expect.stringContaining('.only') }] },
  ],
])('%s is no pass', async (_name, source, report) => {
  expect((await observeIn(nodeProject({ 'test/a.js': source }), mocha)).report).toMatchObject(report);
});

test('a script that stops before the runner has no report', async () => {
  const root = nodeProject({ 'package.json': { scripts: { test: 'false && mocha' } } });
  expect((await observeIn(root, mocha)).report.problem).toBe('the script ended before mocha ran');
});
