import { readdirSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { unittest } from '../../../src/ecosystems/python/unittest.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { statuses } from '../../support/observe.ts';
import { byId, observePython } from '../../support/python.ts';
import { needs } from '../../support/toolchains.ts';

beforeEach(() => needs('python'));

const SUITE = `import doctest, unittest, stats
class A(unittest.TestCase):
    def test_bad(self): self.assertEqual(stats.one(), 2)
    def test_good(self): unittest.TestSuite([Unready("test_one")])(unittest.TestResult())
    @unittest.skip("later")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_known(self): self.fail()
    @unittest.expectedFailure
    def test_surprise(self): pass
    def test_each(self):
        for n in (0, 1):
            with self.subTest(n=n): self.assertEqual(n, 0)
    def test_some(self):
        for n in (0, 1):
            with self.subTest(n=n):
                if n: self.skipTest("odd")
class Unready(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no socket")
    def test_one(self): pass
def load_tests(loader, tests, pattern):
    tests.addTests(doctest.DocTestSuite(stats))
    return tests
`;

test.each([{}, { 'api/tests/__init__.py': '' }])('reports every outcome, with %j', async (files) => {
  const root = temporaryFolder({
    'api/stats.py': 'def one():\n    """\n    >>> one()\n    1\n    """\n    return 1\n',
    'api/tests/test_x.py': SUITE,
    'api/tests/test_broken.py': '\nimport unwritten',
    'api/tests/test_optional.py': 'import unittest\nraise unittest.SkipTest("no")',
    ...files,
  });
  const before = readdirSync(root, { recursive: true });
  const seen = await observePython(root, unittest, { cwd: 'api' });

  const file = 'api/tests/test_x.py';
  expect(statuses(seen)).toEqual({
    'api/stats.py::stats.one': 'passed',
    'api/tests/test_broken.py': 'failed',
    'api/tests/test_optional.py': 'skipped',
    [`${file}::A::test_bad`]: 'failed',
    [`${file}::A::test_good`]: 'passed',
    [`${file}::A::test_skipped`]: 'skipped',
    [`${file}::A::test_known`]: 'skipped',
    [`${file}::A::test_surprise`]: 'failed',
    [`${file}::A::test_each`]: 'failed',
    [`${file}::A::test_some`]: 'passed',
    [`${file}::Unready::test_one`]: 'failed',
  });
  const tests = byId(seen);
  expect(tests).toMatchObject({
    [`${file}::A::test_bad`]: { message: 'AssertionError: 1 != 2', file, line: 3 },
    [`${file}::Unready::test_one`]: { message: 'OSError: no socket' },
    'api/stats.py::stats.one': { kind: 'inline' },
    'api/tests/test_broken.py': { kind: 'unloaded', message: expect.stringMatching(/'unwritten'/), line: 2 },
  });
  expect([seen.exitCode, seen.report.problem]).toEqual([1, undefined]);
  expect(readdirSync(root, { recursive: true })).toEqual(before);

  const only = [tests[`${file}::A::test_bad`]];
  expect((await observePython(root, unittest, { cwd: 'api' }, { only })).report.tests).toEqual(only);
  expect((await observePython(root, unittest, { cwd: 'api', args: ['-f'] })).report.bailed).toBe(true);
});

test.each([
  ['os._exit(0)', /middle of the run/],
  ['self._outcome.result.stop()', /1 test that it did not run/],
])('a test that calls %s gives no whole report', async (call, problem) => {
  const root = temporaryFolder({
    'unittest.py': '',
    'test_x.py': `import os, unittest\nclass A(unittest.TestCase):\n def test_a(self): ${call}\n def test_b(self): 1/0`,
  });
  const seen = await observePython(root, unittest);
  expect([seen.exitCode, seen.report.problem]).toEqual([0, expect.stringMatching(problem)]);
});

test("runs Django's tests through manage.py, side by side too", async () => {
  needs('django');
  const root = temporaryFolder({
    'manage.py': `import os
from django.core.management import execute_from_command_line
os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
if __name__ == "__main__": execute_from_command_line()`,
    'settings.py': 'SECRET_KEY = "k"\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}',
    'shop/__init__.py': '',
    'shop/tests.py': `from django.test import TestCase
class A(TestCase):
    def test_good(self): pass
class B(TestCase):
    def test_good(self): pass
class C(TestCase):
    def test_bad(self): self.assertEqual(1, 2)`,
  });
  const good = { 'shop/tests.py::A::test_good': 'passed', 'shop/tests.py::B::test_good': 'passed' };
  const seen = await observePython(root, unittest);
  expect(statuses(seen)).toEqual({ ...good, 'shop/tests.py::C::test_bad': 'failed' });
  const parallel = await observePython(root, unittest, { args: ['--parallel=2', '-k', 'good'] });
  expect([statuses(parallel), parallel.report.problem]).toEqual([good, undefined]);
});

const APP_SETTINGS = 'SECRET_KEY = "k"\nINSTALLED_APPS = []';
const RUN_TESTS = `from django.core.management import execute_from_command_line
execute_from_command_line(["", "test", "--settings=tests.conf"])`;

test.each([
  ['its own script', { 'runtests.py': RUN_TESTS, 'tests/conf.py': APP_SETTINGS }],
  ['only settings', { 'tests/settings.py': APP_SETTINGS }],
])('runs the tests of a reusable Django app with %s', async (_, files) => {
  needs('django');
  const root = temporaryFolder({
    ...files,
    'tests/__init__.py': '',
    'tests/test_app.py': `from django.conf import settings
from django.test import SimpleTestCase
class A(SimpleTestCase):
    def test_key(self): self.assertEqual(settings.SECRET_KEY, "k")`,
  });
  expect(statuses(await observePython(root, unittest))).toEqual({
    'tests/test_app.py::A::test_key': 'passed',
  });
});
