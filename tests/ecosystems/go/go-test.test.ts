import { expect, test } from 'vitest';
import { goTest } from '../../../src/ecosystems/go/go-test.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { folderOf, OFFLINE, testNamed } from '../../support/native.ts';
import { observeIn, statuses } from '../../support/observe.ts';
import { needs } from '../../support/toolchains.ts';

const MODULE = 'module example.test/m\n\ngo 1.19\n';
const source = (name, imports, ...lines) =>
  [`package ${name}`, `import (${imports.map((path) => `"${path}"`).join('; ')})`, ...lines, ''].join('\n');

test('reports tests, subtests and packages that do not compile, and reruns one test', async () => {
  needs('go');
  const root = temporaryFolder({
    'svc/go.mod': MODULE,
    'svc/a/a_test.go': source(
      'a',
      ['testing'],
      'func TestGood(t *testing.T) { t.Log("dial tcp: a test may say so") }',
      'func TestLater(t *testing.T) { t.Skip("not yet") }',
      'func TestTable(t *testing.T) {',
      '  t.Run("even list", func(t *testing.T) { t.Log("start"); t.Error("got 3, want 2.5") })',
      '}',
    ),
    'svc/broken/b.go': source('broken', [], 'func F() { missing() }'),
    'svc/untested/u.go': source('untested', []),
  });
  const run = (job) => observeIn(root, goTest, { cwd: 'svc' }, { env: OFFLINE, ...job });

  const all = await run();
  expect(statuses(all)).toEqual({
    'svc/a::TestGood': 'passed',
    'svc/a::TestLater': 'skipped',
    'svc/a::TestTable': 'failed',
    'svc/a::TestTable/even_list': 'failed',
    'svc/broken': 'failed',
  });
  expect(all.report.problem).toBeUndefined();
  expect(testNamed(all, 'svc/a::TestGood').file).toBe('svc/a/a_test.go');
  const subtest = testNamed(all, 'svc/a::TestTable/even_list');
  expect(subtest).toMatchObject({ message: 'got 3, want 2.5', file: 'svc/a/a_test.go', line: 6 });
  expect(testNamed(all, 'svc/broken')).toMatchObject({
    kind: 'unloaded',
    message: 'undefined: missing',
    file: 'svc/broken/b.go',
    line: 3,
  });

  writeFiles(root, { 'svc/broken': null });
  const alone = await run({ only: [subtest] });
  expect(Object.keys(statuses(alone))).toEqual(['svc/a::TestTable', 'svc/a::TestTable/even_list']);
});

test('sees a test program that leaves early with status 0', async () => {
  needs('go');
  const root = temporaryFolder({
    'go.mod': MODULE,
    'a_test.go': source('a', ['syscall', 'testing'], 'func TestA(t *testing.T) { syscall.Exit(0) }'),
    'gated/g_test.go': source(
      'gated',
      ['os', 'testing'],
      'func TestMain(m *testing.M) { os.Exit(0) }',
      'func TestG(t *testing.T) {}',
    ),
    'early/e_test.go': source('early', ['os'], 'func init() { os.Exit(0) }'),
  });
  const run = (...args) => observeIn(root, goTest, { args }, { env: OFFLINE });

  const exited = await run('.', './gated');
  expect(exited).toMatchObject({ exitCode: 0, report: { problem: expect.stringContaining('ended before') } });
  expect(statuses(exited)).toEqual({ TestA: 'failed', 'gated::TestG': 'skipped' });
  expect((await run('./early')).report.problem).toContain('example.test/m/early ended before');
});

test('a declared module that is missing is a fault, and an import still to be written is a failure', async () => {
  needs('go');
  const root = temporaryFolder({ 'go.mod': MODULE, 'a.go': source('a', ['example.test/other']) });
  const run = () => observeIn(root, goTest, {}, { env: OFFLINE });
  expect(testNamed(await run(), '.')).toMatchObject({ kind: 'unloaded', file: 'a.go' });

  writeFiles(root, { 'go.mod': `${MODULE}require example.test/other v1.0.0\n` });
  expect(await run()).toMatchObject({ ending: 'unrunnable', remedy: 'go mod tidy' });

  writeFiles(root, { 'go.mod': `${MODULE}nonsense\n` });
  expect(testNamed(await run(), '.')).toMatchObject({ kind: 'unloaded', file: 'go.mod', line: 4 });
});

test('is detected in a module with tests of its own', () => {
  const detect = (...paths) => goTest.detect(folderOf(Object.fromEntries(paths.map((path) => [path, '']))));
  expect(detect('go.mod', 'a/a_test.go')).toBe(true);
  expect(detect('go.mod', 'vendor/x/a_test.go', 'b/go.mod', 'b/b_test.go')).toBe(false);
  expect(detect('a_test.go')).toBe(false);
});
