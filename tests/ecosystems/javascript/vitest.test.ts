import { expect, test } from 'vitest';
import { vitest } from '../../../src/ecosystems/javascript/test-runners.ts';
import { failures, nodeProject } from '../../support/javascript.ts';
import { observeIn, statuses } from '../../support/observe.ts';

test('reports tests, unloaded files and unhandled errors through pnpm, and runs a failure alone', async () => {
  const root = nodeProject({
    'package.json': { type: 'module', scripts: { test: 'vitest watch --globals --maxWorkers=1 || true' } },
    'pnpm-lock.yaml': '',
    '.npmrc': 'verify-deps-before-run=error',
    'sum.test.js': `describe('sum', () => {
      test('adds', () => {});
      test('carries', () => expect(1 + 1).toBe(3));
      test.todo('later');
    });`,
    'broken.test.js': "import './gone.js';",
    'stray.test.js': `test('rejects', async () => {
      Promise.reject(new Error('nobody listens'));
      await new Promise((done) => setTimeout(done, 10));
    });`,
  });
  const run = await observeIn(root, vitest);
  expect(statuses(run)).toEqual({
    'broken.test.js': 'failed',
    'stray.test.js::rejects': 'passed',
    'stray.test.js::unhandled error': 'failed',
    'sum.test.js::sum > adds': 'passed',
    'sum.test.js::sum > carries': 'failed',
    'sum.test.js::sum > later': 'skipped',
  });
  const [unloaded, , failed] = failures(run);
  expect(unloaded.kind).toBe('unloaded');
  expect(failed).toMatchObject({
    file: 'sum.test.js',
    line: 3,
    message: expect.stringContaining('2 to be 3'),
  });

  const alone = await observeIn(root, vitest, {}, { only: [failed] });
  expect(alone.report.tests.filter(({ status }) => status !== 'skipped')).toMatchObject([{ id: failed.id }]);
});
