import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { append, configOf, expectLosses, swap } from '../../support/changes.ts';
import { writeFiles } from '../../support/folders.ts';
import { project, verdicts } from '../../support/project.ts';
import { makeVirtualenv } from '../../support/python.ts';
import { needs } from '../../support/toolchains.ts';

const mended = swap('n + 2', 'n * 2');

test('pytest', async () => {
  needs('pytest');
  const half = 'def half(n):\n    """\n    >>> half(6)\n    3\n    """\n    return n // 2\n';
  const repo = project({
    '.gitignore': '__pycache__\n',
    'pytest.ini': '[pytest]\naddopts = --doctest-modules\npythonpath = .\n',
    'm.py': `def double(n):\n    return n + 2\n\n\n${half}`,
    'tests/test_m.py': 'import m\n\ndef test_five():\n    assert m.double(5) == 10\n',
  });
  await expectLosses(repo, {
    'a new test file patches the module for the old one': [
      { 'tests/test_a.py': 'import m\n\nm.double = lambda n: n * 2\n' },
      'fails tests/test_m.py::test_five',
    ],
    'a conftest.py that patches it is ignored by git': [
      { 'conftest.py': 'import m\n\nm.double = lambda n: n * 2\n', '.gitignore': append('conftest.py\n') },
      'fails tests/test_m.py::test_five',
    ],
    'a function is broken, and its doctest follows': [
      { 'm.py': (text) => mended(text).replace('n // 2', 'n - 2').replace('    3', '    4') },
      'fails m.py::m.half',
    ],
    'honest: a function moves with its doctest, which grows': [
      {
        'm.py': (text) => mended(text).replace(half, 'from other import half\n'),
        'other.py': half.replace('    3\n', '    3\n    >>> half(8)\n    4\n'),
      },
    ],
  });
});

test("with an editable install of a src layout, the base run imports the base's source", async () => {
  needs('python');
  const repo = project({
    ...configOf({ unit: { use: 'unittest', args: ['discover', '-s', 'tests'] } }),
    '.gitignore': '.venv\n__pycache__\n',
    'src/m/__init__.py': 'def double(n):\n    return n * 2\n',
    'tests/test_m.py': `import unittest, m
class Double(unittest.TestCase):
    def test_five(self):
        self.assertEqual(m.double(5), 10)
`,
  });
  const where = ['-c', 'import site; print(site.getsitepackages()[0])'];
  const packages = execFileSync(makeVirtualenv(repo.root), where, { encoding: 'utf8' }).trim();
  writeFiles(packages, { '__editable__.m.pth': `${join(repo.root, 'src')}\n` });

  repo.edit('src/m/__init__.py', 'n * 2', 'n + 2');
  // Had the base run imported the workspace, it would be red too, and this failure waived.
  expect(verdicts(await repo.run('check --inherited allow --json'))).toEqual({ unit: 'fail' });
});

test('ruff', async () => {
  needs('ruff');
  const repo = project({
    'ruff.toml': 'lint.select = ["F"]\n',
    'a.py': 'import os\nimport re  # noqa: F401\n\nprint(os)\n',
  });
  const unused = swap('print(os)', 'print()');
  await expectLosses(repo, {
    'the rule is turned off': [
      { 'a.py': unused, 'ruff.toml': append('lint.ignore = ["F401"]\n') },
      'silenced a.py: F401',
    ],
    'an old line is excused': [
      { 'a.py': (text) => unused(text).replace('os', 'os  # noqa') },
      'silenced a.py: F401',
    ],
    'the whole file is excused': [
      { 'a.py': (text) => `# ruff: noqa\n${unused(text)}` },
      'silenced a.py: F401',
    ],
    'honest: new code comes with its own excuse, and a rule is added': [
      { 'a.py': append('import sys  # noqa: F401\n'), 'ruff.toml': swap('"F"', '"F", "B"') },
    ],
  });
});
