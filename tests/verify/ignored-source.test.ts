import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { needs } from '../support/toolchains.ts';

const NODE = {
  'package.json': '{ "scripts": { "test": "node --test", "build": "true" } }',
  '.gitignore': 'lib/\ndist/\n*.local.js\ndata/\nscratch*\nkeys.js\ntable.js\n',
  'src/a.js': 'module.exports = 1;\n',
  'test/a.test.js':
    "require('node:test')('one', () => require('node:assert').equal(require('../src/a.js'), 1));\n",
};
const ONE = 'module.exports = 1;\n';
const requiring = (name) => ({ 'src/a.js': `module.exports = require('${name}');\n` });
/** Only the imports are in question, so the gate is one that always passes. */
const STATIC = {
  'b3ubot.yaml': 'checks: { any: { tier: T0, run: ["true"] } }',
  '.gitignore': 'lib/\nbuild/\ndebug*\nlocal_settings.py\n',
};

async function findSwallowed(base, change) {
  const repo = project(base);
  repo.write(change);
  const { json, code } = await repo.run('check --json');
  const paths = json.gates.find(({ id }) => id === 'ignored')?.failures.map(({ id }) => id) ?? [];
  expect(code, json.message).toBe(paths.length > 0 ? 1 : 0);
  return paths;
}

test('swallowed source is red on every run, costs no repair, and is green once git has it', async () => {
  const repo = project(NODE);
  repo.agent('exit 1');
  repo.write({ ...requiring('./lib/one'), 'src/lib/one.js': ONE });
  expect((await repo.run('check')).output).toContain(
    'src/lib/one.js: src/a.js imports it, but it is ignored by `lib/` (.gitignore:1)',
  );
  const again = await repo.run('verify --yes --json');
  expect([again.code, verdicts(again), repo.calls()]).toEqual([
    1,
    { node_test: 'pass', ignored: 'fail' },
    [],
  ]);
  expect((await repo.run('check')).code).toBe(1);

  repo.git('add', '--force', 'src/lib/one.js');
  expect((await repo.run('check')).code).toBe(0);
  expect((await repo.run('check --json')).json.gates).toMatchObject([{ cached: true }]);
});

test.each([
  [
    'a TypeScript alias, and what that imports',
    {},
    {
      'src/a.ts': "import { x } from '@/lib/x';",
      'src/lib/x.ts': "export * from './y.js';",
      'src/lib/y.ts': '',
      'src/lib/unused.ts': '',
    },
    ['src/lib/x.ts', 'src/lib/y.ts'],
  ],
  [
    'a Python package',
    { 'src/app/__init__.py': '' },
    {
      'src/app/a.py': 'from .lib import (\n  x,\n)\n',
      'src/app/lib/__init__.py': '',
      'src/app/lib/x.py': '',
    },
    ['src/app/lib/__init__.py', 'src/app/lib/x.py'],
  ],
  [
    'a Go package and a neighbour',
    { 'go.mod': 'module example.test/m\n' },
    {
      'a.go': 'package m\nimport "example.test/m/build"\nvar A = build.X() + trace()\n',
      'build/x.go': 'package build\nfunc X() int { return 1 }\n',
      'debug.go': 'package m\nfunc trace() int { return 1 }\n',
      'debug_mine.go': 'package m\nfunc mine() {}\n',
    },
    ['build/x.go', 'debug.go'],
  ],
  [
    'a Rust module',
    { 'Cargo.toml': '' },
    { 'src/main.rs': 'pub mod build;\n', 'src/build/mod.rs': '' },
    ['src/build/mod.rs'],
  ],
  [
    'an import that may fail',
    {},
    {
      'a.py': 'try:\n    from local_settings import *\nexcept ImportError:\n    pass\n',
      'local_settings.py': '',
    },
    [],
  ],
  [
    'settings that the base imports too',
    { 'a.py': 'import local_settings\n' },
    { 'b.py': 'import local_settings\n', 'local_settings.py': '' },
    [],
  ],
  [
    'a namesake of a module',
    { 'util.py': '' },
    { 'a.py': 'import util, json\n', 'build/lib/util.py': '', 'lib/json.py': '' },
    [],
  ],
])('imports: %s', async (_, base, change, paths) => {
  expect((await findSwallowed({ ...STATIC, ...base }, change)).sort()).toEqual(paths);
});

const LOADS_ALL =
  "module.exports = require('fs').readdirSync(__dirname + '/lib').map((name) => require('./lib/' + name))[0];\n";
const GENERATOR =
  "require('fs').writeFileSync(require('path').join('src', 'table.js'), 'module.exports = 1;');\n";

test.each([
  [
    'a file that is found at run time',
    {},
    { 'src/a.js': LOADS_ALL, 'src/lib/one.js': ONE },
    ['src/lib/one.js'],
  ],
  [
    'a fixture',
    {},
    {
      'src/a.js': "module.exports = +require('fs').readFileSync('test/data/n.txt');",
      'test/data/n.txt': '1',
      'test/data/other.txt': '',
    },
    ['test/data/n.txt'],
  ],
  [
    'a new test',
    {},
    { 'test/lib/b.test.js': "require('node:test')('two', () => {});" },
    ['test/lib/b.test.js'],
  ],
  ['what an old test waited for', requiring('./lib/one.js'), { 'src/lib/one.js': ONE }, ['src/lib/one.js']],
  ['build output', {}, { ...requiring('../lib/one.js'), 'lib/one.js': ONE }, []],
  [
    "a script's output",
    { 'scripts/tables.js': GENERATOR },
    { ...requiring('./table.js'), 'src/table.js': ONE },
    [],
  ],
  ['old local settings', requiring('./keys.js'), { 'src/keys.js': ONE, 'src/b.js': ONE }, []],
  ['scratch files', {}, { 'src/b.js': ONE, 'src/lib/idea.js': ONE, 'test/scratch.test.js': '' }, []],
])('tests: %s', async (_, base, change, paths) => {
  expect(await findSwallowed({ ...NODE, ...base }, change)).toEqual(paths);
});

test('a Python module that only a test loads by its name is red', async () => {
  needs('pytest');
  const base = {
    '.gitignore': 'lib/\n',
    'pytest.ini': '[pytest]\npythonpath = .\n',
    'app/__init__.py': '',
    'test_a.py': 'def test_a(): pass\n',
  };
  const change = {
    'test_b.py': "import importlib\ndef test_b(): importlib.import_module('app.lib.x')\n",
    'app/lib/x.py': '',
  };
  expect(await findSwallowed(base, change)).toEqual(['app/lib/x.py']);
});
