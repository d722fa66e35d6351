import { expect, test } from 'vitest';
import { jest } from '../../../src/ecosystems/javascript/test-runners.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { failures, nodeProject } from '../../support/javascript.ts';
import { observeIn, statuses } from '../../support/observe.ts';

const SUM = `describe('sum', () => {
  test('adds', () => expect(process.env.MODE).toBe('ci'));
  test('carries (twice)', () => {
    expect(1 + 1).toBe(3);
  });
  test.skip('later', () => {});
});`;

test('reports each test of a script that watches, sets NODE_OPTIONS and hides its exit code', async () => {
  const scripts = { test: 'npm run unit', unit: 'MODE=ci NODE_OPTIONS=--no-warnings jest --watchAll | cat' };
  const root = nodeProject({
    'web/package.json': { scripts },
    'web/sum.test.js': SUM,
    'web/broken.test.js': "\nrequire('./gone');",
  });
  const run = await observeIn(root, jest, { cwd: 'web' });
  expect(statuses(run)).toEqual({
    'web/broken.test.js': 'failed',
    'web/sum.test.js::sum > adds': 'passed',
    'web/sum.test.js::sum > carries (twice)': 'failed',
    'web/sum.test.js::sum > later': 'skipped',
  });
  const [unloaded, failed] = failures(run);
  expect(unloaded).toMatchObject({ kind: 'unloaded', message: expect.stringContaining('./gone') });
  expect(failed).toMatchObject({ file: 'web/sum.test.js', line: 4 });
  expect(failed.message).toContain('Expected: 3 Received: 2');

  const alone = await observeIn(root, jest, { cwd: 'web' }, { only: [failed] });
  expect(alone.report.tests.filter(({ status }) => status !== 'skipped')).toEqual([failed]);
});

test('an early exit is a problem, and a bail is told apart from it', async () => {
  const root = nodeProject({ 'package.json': {}, 'a.test.js': "test('a', () => process.exit(0));" });
  const exited = await observeIn(root, jest);
  expect(exited).toMatchObject({ exitCode: 0, report: { problem: expect.stringContaining('jest stopped') } });

  writeFiles(root, { 'a.test.js': SUM, 'b.test.js': SUM });
  const { report } = await observeIn(root, jest, { args: ['--bail', '--runInBand'] });
  expect(report).toMatchObject({ bailed: true, problem: undefined });
});

test('a runner that is not installed is no failure of the code', async () => {
  const root = temporaryFolder({ 'package.json': '{"devDependencies":{"jest":"30"}}', 'yarn.lock': '' });
  expect(await observeIn(root, jest)).toMatchObject({ ending: 'unrunnable', remedy: 'yarn install' });
});
