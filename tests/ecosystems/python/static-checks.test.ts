import { readdirSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mypy, mypyArguments } from '../../../src/ecosystems/python/mypy.ts';
import { pyCompile } from '../../../src/ecosystems/python/py-compile.ts';
import { ruff } from '../../../src/ecosystems/python/ruff.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { observePython } from '../../support/python.ts';
import { needs } from '../../support/toolchains.ts';

test('py_compile reports each changed file that does not compile', async () => {
  needs('python');
  const files = { '-é.py': '\ndef (', 'b.py': 'return 1', 'json.py': '\uFEFFx = 1\r\n', 'c.txt': '(' };
  const root = temporaryFolder({ ...files, 'unchanged.py': '(' });
  const compile = (...changed) => observePython(root, pyCompile, {}, { changed });

  expect((await compile(...Object.keys(files), 'gone.py')).report.findings).toMatchObject([
    { file: '-é.py', line: 2, rule: 'SyntaxError' },
    { file: 'b.py', line: 1, message: "'return' outside function" },
  ]);
  expect(await compile('json.py')).toMatchObject({ exitCode: 0, report: { findings: [] } });
  expect((await compile('gone.py', 'c.txt')).report.kind).toBe('vacuous');
  expect(readdirSync(root)).toHaveLength(5);
});

test('ruff reports findings and fixes nothing, whatever its config says', async () => {
  needs('ruff');
  const root = temporaryFolder({ 'api/ruff.toml': 'fix = true\nfix-only = true', 'api/a.py': 'import os\n' });
  expect(await observePython(root, ruff, { cwd: 'api' })).toMatchObject({
    exitCode: 1,
    report: { findings: [{ file: 'api/a.py', line: 1, rule: 'F401' }] },
  });
  expect(readFileSync(join(root, 'api/a.py'), 'utf8')).toBe('import os\n');
  expect(readdirSync(join(root, 'api'))).toHaveLength(2);

  writeFiles(root, { 'api/ruff.toml': 'nonsense = 1' });
  const broken = await observePython(root, ruff, { cwd: 'api' });
  expect(broken).toMatchObject({ exitCode: 2, report: { kind: 'exit' } });
  expect(broken.excerpt).toContain('nonsense');
});

test('mypy sees an edit of the same size and time', async () => {
  needs('mypy');
  const root = temporaryFolder({ 'api/mypy.ini': '[mypy]\npretty = True', 'api/a.py': 'n: int = 123\n' });
  const check = () => observePython(root, mypy, { cwd: 'api' }, { changed: ['api/a.py'] });
  const { mtime } = statSync(join(root, 'api/a.py'));
  expect(await check()).toMatchObject({ exitCode: 0, report: { findings: [] } });

  writeFiles(root, { 'api/a.py': 'n: int = "1"\n' });
  utimesSync(join(root, 'api/a.py'), mtime, mtime);
  expect((await check()).report.findings).toMatchObject([{ file: 'api/a.py', line: 1, rule: 'assignment' }]);
  expect(readdirSync(join(root, 'api'))).toHaveLength(2);
});

test('a crash of mypy is no finding to repair', async () => {
  needs('mypy');
  const root = temporaryFolder({
    'mypy.ini': '[mypy]\nfiles = a.py\nplugins = crash.py',
    'a.py': 'len("")\n',
    'crash.py': [
      'from mypy.plugin import Plugin',
      'class Crash(Plugin):',
      '    def get_function_hook(self, name): raise RuntimeError(name)',
      'def plugin(version): return Crash',
    ].join('\n'),
  });

  expect(await observePython(root, mypy)).toMatchObject({
    ending: 'unrunnable',
    remedy: expect.stringContaining('--show-traceback'),
  });
});

test.each([
  [{}, [], ['lib']],
  [{ 'src/a.py': '' }, ['--strict'], ['--strict', 'src']],
  [{}, ['tests'], ['tests']],
  [{ 'pyproject.toml': '[tool.mypy]\r\nfiles = ["lib"]' }, [], []],
  [{ 'pyproject.toml': '[tool.mypy]\n[tool.setuptools]\npackages = ["x"]' }, [], ['lib']],
])('mypy with %j and %j checks %j', (files, args, expected) => {
  const cwd = temporaryFolder({ 'lib/__init__.py': '', 'tests/__init__.py': '', ...files });
  expect(mypyArguments({ cwd, check: { args } })).toEqual(expected);
});
