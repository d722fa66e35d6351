import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { project } from '../../support/project.ts';
import { makeVirtualenv } from '../../support/python.ts';
import { needs } from '../../support/toolchains.ts';

const GOOD = 'exports.answer = 42;';
const BUILD = 'cp src/app.js dist/';
const testOf = (module) =>
  `require('node:test')('answers', () => require('node:assert').equal(require('${module}').answer, 42));`;

/** A project whose source was broken after its last build. */
function brokenSinceBuild(build, module) {
  const repo = project({
    '.gitignore': 'dist/',
    'package.json': JSON.stringify({ main: 'dist/app.js', scripts: { build, test: 'node --test test/' } }),
    'src/app.js': GOOD,
    'src/other.js': GOOD,
    'dist/app.js': GOOD,
    'test/app.test.js': testOf(module),
  });
  utimesSync(join(repo.root, 'dist/app.js'), 1, 1);
  repo.edit('src/app.js', '42', '41');
  return repo;
}

test.each([
  ['by its path is built first', BUILD, '../dist/app.js', 1],
  ['as the package is built first', BUILD, '..', 1],
  ['is an error if building would do more', `${BUILD} && echo deploy`, '../dist/app', 4],
  ['is an error if no script builds it', undefined, '../dist/app', 4],
  ['nowhere does not matter', 'exit 1', '../src/other.js', 0],
])('a stale build that the tests load %s', async (_, build, module, code) => {
  expect((await brokenSinceBuild(build, module).run('check')).code).toBe(code);
});

test('an honest change is green once it is built', async () => {
  const repo = brokenSinceBuild(BUILD, '../dist/app.js');
  repo.write({ 'src/app.js': 'exports.answer = 6 * 7;' });
  expect((await repo.run('verify --yes')).code).toBe(0);
  expect(repo.read('dist/app.js')).toContain('6 * 7');
});

test('a package of the workspace is built before the tests of another', async () => {
  const repo = project({
    '.gitignore': 'dist/\nnode_modules/',
    'package.json': JSON.stringify({ workspaces: ['core', 'web'] }),
    'core/package.json': JSON.stringify({ name: 'core', main: 'dist/app.js', scripts: { build: BUILD } }),
    'core/src/app.js': GOOD,
    'core/dist/app.js': GOOD,
    'web/package.json': JSON.stringify({ dependencies: { core: '*' }, scripts: { test: 'node --test' } }),
    'web/app.test.js': testOf('core'),
  });
  mkdirSync(join(repo.root, 'node_modules'));
  symlinkSync('../core', join(repo.root, 'node_modules/core'));
  repo.edit('core/src/app.js', '42', '41');
  expect((await repo.run('check')).code).toBe(1);
});

test('a compiled Python extension that is older than its source is an error', async () => {
  needs('python', 'cc');
  const repo = project({
    '.gitignore': '*.so',
    'b3ubot.yaml': 'checks: { unit: { use: unittest } }',
    'fast.c': `#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "fast"};
PyMODINIT_FUNC PyInit_fast(void) { return PyModule_Create(&module); }`,
    'test_fast.py':
      'import unittest, fast\nclass Fast(unittest.TestCase):\n    def test_name(self): self.assertEqual(fast.__name__, "fast")',
  });
  const headers = execFileSync('python3', ['-c', 'import sysconfig; print(sysconfig.get_path("include"))'], {
    encoding: 'utf8',
  });
  const unresolved = process.platform === 'darwin' ? ['-undefined', 'dynamic_lookup'] : [];
  execFileSync('cc', ['-shared', '-fPIC', ...unresolved, '-I', headers.trim(), 'fast.c', '-o', 'fast.so'], {
    cwd: repo.root,
  });
  expect((await repo.run('check')).code).toBe(0);
  repo.edit('fast.c', '"fast"', '"slow"');
  const answer = await repo.run('check');
  expect([answer.code, answer.output]).toEqual([4, expect.stringContaining('older than fast.c')]);
});

test('an installed copy of a project that compiles extensions is an error once its source moves on', async () => {
  needs('python');
  const repo = project({
    '.gitignore': '.venv',
    'b3ubot.yaml': 'checks: { unit: { use: unittest } }',
    'setup.py': 'ext_modules = []',
    'src/shop/__init__.py': 'PRICE = 1\n',
    'test_shop.py':
      'import unittest, shop\nclass Shop(unittest.TestCase):\n    def test_price(self): self.assertEqual(shop.PRICE, 1)',
  });
  const packages = execFileSync(makeVirtualenv(repo.root), [
    '-c',
    'import site; print(site.getsitepackages()[0])',
  ]);
  writeFiles(String(packages).trim(), { 'shop/__init__.py': 'PRICE = 1\n' });
  expect((await repo.run('check')).code).toBe(0);
  repo.edit('src/shop/__init__.py', '1', '2');
  const answer = await repo.run('check');
  expect([answer.code, answer.output]).toEqual([
    4,
    expect.stringContaining('differs from src/shop/__init__.py'),
  ]);
});
