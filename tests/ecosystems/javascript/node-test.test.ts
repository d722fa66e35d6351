import { expect, test } from 'vitest';
import { nodeTest } from '../../../src/ecosystems/javascript/test-runners.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { failures, nodeProject } from '../../support/javascript.ts';
import { observeIn, statuses } from '../../support/observe.ts';

const IMPORTS = "const { describe, test } = require('node:test'); const assert = require('node:assert');";

test('tells tests from helpers, crashes and early exits, and runs a failure alone', async () => {
  const root = nodeProject({
    'package.json': { scripts: { test: 'node --test --test-reporter tap test/*.js' } },
    'test/sum.js': `${IMPORTS}
      describe('sum', () => {
        test('adds', () => require('node:child_process').execSync('node -e "process.exit(0)"'));
        test('carries', () => assert.strictEqual(1 + 1, 3));
        test('later', { todo: true }, () => assert.fail());
      });
      test('other', () => {});`,
    'test/helper.js': 'module.exports = 1;',
    'test/broken.js': "require('./gone');",
    'test/exits.js': `${IMPORTS}\ntest('leaves', () => process.exit(0));`,
  });
  const run = await observeIn(root, nodeTest);
  expect(statuses(run)).toEqual({
    'test/broken.js': 'failed',
    'test/exits.js': 'failed',
    'test/sum.js::sum > adds': 'passed',
    'test/sum.js::sum > carries': 'failed',
    'test/sum.js::sum > later': 'skipped',
    'test/sum.js::other': 'passed',
  });
  const [unloaded, exited, failed] = failures(run);
  expect(unloaded).toMatchObject({ kind: 'unloaded', message: expect.stringContaining('./gone') });
  expect(exited).toMatchObject({ line: 2, message: expect.stringContaining('process.exit(0)') });
  expect(failed).toMatchObject({ file: 'test/sum.js', line: 4, message: expect.stringContaining('2 !== 3') });

  const alone = statuses(await observeIn(root, nodeTest, {}, { only: [failed] }));
  expect(alone[failed.id]).toBe('failed');
  expect(alone['test/sum.js::other']).not.toBe('passed');
});

test('runs with no package.json, and a forced exit is no early one', async () => {
  const root = temporaryFolder({
    'a b é.test.js': `${IMPORTS} test('a', () => { setInterval(() => {}, 99); });`,
  });
  const run = await observeIn(root, nodeTest, { args: ['--test-force-exit'] });
  expect(run).toMatchObject({ exitCode: 0, report: { problem: undefined } });
  expect(statuses(run)).toEqual({ 'a b é.test.js::a': 'passed' });
});

test('a declared package that is missing is no failure of the code', async () => {
  const root = nodeProject({
    'package.json': { dependencies: { absent: '1' } },
    'a.test.js': "require('absent/part');",
  });
  expect(await observeIn(root, nodeTest)).toMatchObject({
    cause: 'absent is declared but not installed',
    remedy: 'npm install',
  });
});
