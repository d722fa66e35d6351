import { expect, test } from 'vitest';
import { mypy } from '../../../src/ecosystems/python/mypy.ts';
import { pytest } from '../../../src/ecosystems/python/pytest.ts';
import { ruff } from '../../../src/ecosystems/python/ruff.ts';
import { unittest } from '../../../src/ecosystems/python/unittest.ts';

const CASE = 'import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass';
const FUNCTION = 'def test_a(): pass';

test.each([
  [{ 'a.py': '' }, []],
  [{ 'test_data.py': 'ROWS = []' }, []],
  [{ 'tests/test_a.py': FUNCTION }, ['pytest']],
  [{ 'tests/test_a.py': CASE }, ['unittest']],
  [{ 'tests.py': CASE, Makefile: '\trm -rf .pytest_cache' }, ['unittest']],
  [{ 'tests/test_a.py': CASE, 'tests/test_b.py': FUNCTION }, ['pytest']],
  [{ 'tests/test_a.py': CASE, 'requirements-dev.txt': 'pytest>=8' }, ['pytest']],
  [{ 'tests/test_a.py': CASE, 'setup.cfg': '\uFEFF[tool:pytest]\r\n' }, ['pytest']],
  [{ 'manage.py': '', 'shop/tests.py': CASE }, ['unittest']],
  [{ 'manage.py': '', 'shop/test_a.py': CASE, 'requirements/dev.txt': 'pytest-django' }, ['pytest']],
  [{ 'api/pyproject.toml': '', 'api/tests/test_a.py': FUNCTION }, []],
  [{ 'pyproject.toml': '[tool.ruff.lint]\n[tool.mypy]' }, ['ruff', 'mypy']],
  [{ 'pyproject.toml': 'dev = ["ruff", "mypy"]\n[tool.ruff.format]' }, []],
])('%j has set up %j', (files, expected) => {
  const folder = { paths: Object.keys(files), read: (path) => files[path] };
  const adapters = Object.entries({ pytest, unittest, ruff, mypy });
  expect(adapters.filter(([, adapter]) => adapter.detect(folder)).map(([name]) => name)).toEqual(expected);
});
