import { expect, test } from 'vitest';
import { npmTest } from '../../../src/ecosystems/javascript/test-runners.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { failures, nodeProject } from '../../support/javascript.ts';
import { testNamed } from '../../support/native.ts';
import { observeIn, statuses } from '../../support/observe.ts';
import { project } from '../../support/project.ts';
import { expectGuarded } from '../../support/suites.ts';
import { needs } from '../../support/toolchains.ts';

const DOUBLE = { 'double.js': 'export const double = (n) => n * 2;\n' };
const BUG = ['double.js', '* 2', '* 3'];
const BUN_TESTS = {
  'double.test.js': `import { describe, expect, test } from 'bun:test';
    import { double } from './double.js';
    describe('double', () => describe('of', () => {
      test('zero', () => expect(double(0)).toBe(0));
      test('two', () => expect(double(2)).toBe(4));
    }));`,
};

test('bun test is detected, lists its tests, and is guarded', async () => {
  needs('bun');
  const failure = await expectGuarded(project({ ...DOUBLE, ...BUN_TESTS }), {
    gate: 'bun_test',
    id: 'double.test.js::double > of > two',
    bug: BUG,
    skip: ['double.test.js', "test('two'", "test.skip('two'"],
  });
  expect(failure.file).toBe('double.test.js');
});

test("Bun's scripts list the tests of bun test, and hide neither a pipe's failure nor an early exit", async () => {
  needs('bun');
  const run = (scripts, files = {}) =>
    observeIn(
      temporaryFolder({
        ...DOUBLE,
        ...BUN_TESTS,
        'bun.lock': '',
        'package.json': JSON.stringify({ scripts }),
        ...files,
      }),
      npmTest,
      { use: 'npm_test' },
    );

  const nested = await run({ test: 'true && bun run unit', unit: 'bun test --watch' });
  expect(Object.values(statuses(nested))).toEqual(['passed', 'passed']);
  expect((await run({ test: 'false | cat' })).exitCode).toBe(1);
  expect((await run({ test: 'test -n "$npm_execpath"' })).exitCode).toBe(0);
  expect(
    (await run({ test: 'bun test' }, { 'double.js': 'export const double = process.exit;' })).report.problem,
  ).toBeDefined();
  const unloaded = await run({ test: 'bun test' }, { 'other.test.js': "import './absent.js';" });
  expect(failures(unloaded).at(-1)).toMatchObject({
    kind: 'unloaded',
    details: expect.stringContaining('absent.js'),
  });
});

test('ava behind a test script lists each test with its file', async () => {
  const root = nodeProject({
    ...DOUBLE,
    'package.json': { type: 'module', scripts: { test: 'ava --update-snapshots' } },
    'test/double.js': `import test from 'ava';
      test('good', (t) => t.pass());
      test('bad', (t) => t.is(1, 2));
      test.skip('later', () => {});
      test.failing('known', (t) => t.fail());`,
    'test/broken.js': "import './absent.js';",
  });
  const run = await observeIn(root, npmTest, { use: 'npm_test' });
  expect(statuses(run)).toEqual({
    'test/broken.js': 'failed',
    'test/double.js::good': 'passed',
    'test/double.js::bad': 'failed',
    'test/double.js::later': 'skipped',
    'test/double.js::known': 'skipped',
  });
  expect(run.report.problem).toBeUndefined();
  expect(testNamed(run, 'test/double.js::bad')).toMatchObject({
    line: 3,
    message: expect.stringContaining('- 1 + 2'),
  });
});
