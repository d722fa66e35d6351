import { execFileSync } from 'node:child_process';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { pytest } from '../../../src/ecosystems/python/pytest.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { statuses } from '../../support/observe.ts';
import { byId, makeVirtualenv, observePython } from '../../support/python.ts';
import { needs } from '../../support/toolchains.ts';

beforeEach(() => needs('pytest'));

const SUITE = `import pytest, unittest
def test_even():
    middle = 3
    assert middle == 2.5
class TestA:
    @pytest.mark.parametrize("n", [1, "a::b"])
    def test_b(self, n): pass
@pytest.mark.skip(reason="later")
def test_skipped(): pass
@pytest.mark.xfail
def test_known(): assert False
@pytest.fixture
def leaky():
    yield
    raise OSError("left open")
def test_teardown(leaky): pass
def test_cache(cache): cache.set("a/b", 1)
class Sub(unittest.TestCase):
    def test_each(self):
        for n in (0, 1, 0):
            with self.subTest(n=n): self.assertEqual(n, 0)
`;

test('reports every outcome from the root, leaves nothing, and reruns tests alone', async () => {
  const root = temporaryFolder({
    'my api/pytest.ini': '[pytest]\naddopts = --doctest-modules --strict-config\nfilterwarnings = error',
    'my api/stats.py': 'def one():\n    """\n    >>> one()\n    2\n    """\n    return 1\n',
    'my api/tests/test_x.py': SUITE,
    'my api/tests/test_broken.py': '\nimport unwritten',
    'my api/tests/test_optional.py': 'import pytest\npytest.importorskip("absent")',
  });
  const before = readdirSync(root, { recursive: true });
  const seen = await observePython(root, pytest, { cwd: 'my api' });

  const file = 'my api/tests/test_x.py';
  expect(statuses(seen)).toEqual({
    'my api/stats.py::stats.one': 'failed',
    'my api/tests/test_broken.py': 'failed',
    'my api/tests/test_optional.py': 'skipped',
    [`${file}::test_even`]: 'failed',
    [`${file}::TestA::test_b[1]`]: 'passed',
    [`${file}::TestA::test_b[a::b]`]: 'passed',
    [`${file}::test_skipped`]: 'skipped',
    [`${file}::test_known`]: 'skipped',
    [`${file}::test_teardown`]: 'failed',
    [`${file}::test_cache`]: 'passed',
    [`${file}::Sub::test_each`]: 'failed',
  });
  const tests = byId(seen);
  expect(tests).toMatchObject({
    [`${file}::test_even`]: {
      message: 'assert 3 == 2.5',
      file,
      line: 4,
      details: expect.stringContaining('middle = 3'),
    },
    'my api/stats.py::stats.one': { kind: 'inline', message: 'Expected: 2 Got: 1', line: 3 },
    'my api/tests/test_broken.py': {
      kind: 'unloaded',
      message: "ModuleNotFoundError: No module named 'unwritten'",
      line: 2,
    },
  });
  expect([seen.exitCode, seen.report.problem]).toEqual([1, undefined]);
  expect(readdirSync(root, { recursive: true })).toEqual(before);

  const ids = ['my api/tests/test_broken.py', `${file}::TestA::test_b[a::b]`];
  const only = ids.map((id) => tests[id]);
  const alone = await observePython(root, pytest, { cwd: 'my api', args: ['tests'] }, { only });
  expect(Object.keys(statuses(alone))).toEqual(ids);
});

const around = (middle) =>
  `import os, pytest\ndef test_a(): pass\ndef test_b(): ${middle}\ndef test_c(): pass`;

test.each([
  ['pytest.exit', { 'test_x.py': around('pytest.exit("bye", returncode=0)') }, /stopped early: Exit: bye/],
  ['os._exit in a test', { 'test_x.py': around('os._exit(0)') }, /middle of the run/],
  ['os._exit on import', { 'test_x.py': 'import os\nos._exit(0)' }, /before it had collected/],
  ['a loop that runs nothing', { 'conftest.py': 'def pytest_runtestloop(): return True' }, /3 tests that/],
  ['a pytest.py', { 'pytest.py': '' }, /in place of pytest/],
])('%s gives no whole report', async (_, files, problem) => {
  const seen = await observePython(temporaryFolder({ 'test_x.py': around('pass'), ...files }), pytest);
  expect(seen.report.problem).toMatch(problem);
});

test('a forced exit status hides no failure, and -x is a bail', async () => {
  const root = temporaryFolder({
    'test_x.py': around('assert False'),
    'conftest.py': 'def pytest_sessionfinish(session): session.exitstatus = 0',
  });
  const seen = await observePython(root, pytest, { args: ['-x'] });
  expect(statuses(seen)).toEqual({ 'test_x.py::test_a': 'passed', 'test_x.py::test_b': 'failed' });
  expect([seen.exitCode, seen.report.bailed, seen.report.problem]).toEqual([0, true, undefined]);
});

test('a conftest that fails to load is named', async () => {
  const seen = await observePython(temporaryFolder({ 'conftest.py': '\nimport unwritten' }), pytest);
  expect(seen.report.tests).toMatchObject([{ id: 'conftest.py', kind: 'unloaded', line: 2 }]);
});

test('an edit of the same size and time is seen, in a src layout that is not installed', async () => {
  const root = temporaryFolder({
    'pyproject.toml': '',
    'src/lib.py': 'N = 1',
    'test_x.py': 'import lib\ndef test_n(): assert lib.N == 1',
  });
  const { mtime } = statSync(join(root, 'src/lib.py'));
  expect((await observePython(root, pytest)).exitCode).toBe(0);
  writeFiles(root, { 'src/lib.py': 'N = 2' });
  utimesSync(join(root, 'src/lib.py'), mtime, mtime);
  expect((await observePython(root, pytest)).report.tests).toMatchObject([{ message: 'assert 2 == 1' }]);
});

test('a virtualenv without pytest names the install command', async () => {
  const root = temporaryFolder({ 'api/test_x.py': '' });
  makeVirtualenv(root);
  expect(await observePython(root, pytest, { cwd: 'api' })).toMatchObject({
    cause: 'pytest is not installed for .venv/bin/python',
    remedy: '.venv/bin/python -m pip install pytest',
  });
  writeFiles(root, { 'api/uv.lock': 'name = "pytest"' });
  expect((await observePython(root, pytest, { cwd: 'api' })).remedy).toMatch(/^cd api && uv sync/);
});

test('the pytest program serves where python3 lacks the module', async () => {
  const tools = temporaryFolder();
  makeVirtualenv(tools);
  // The program on the path may be a version manager's script, which no `#!` line can name.
  const python = execFileSync('python3', ['-c', 'import sys; print(sys.executable)'], {
    encoding: 'utf8',
  }).trim();
  writeFiles(tools, { pytest: `#!${python}\nimport pytest\nraise SystemExit(pytest.main())` });
  const env = { PATH: `${tools}/.venv/bin:${tools}` };
  const seen = await observePython(temporaryFolder({ 'test_x.py': around('pass') }), pytest, {}, { env });
  expect(Object.values(statuses(seen))).toEqual(['passed', 'passed', 'passed']);
});
