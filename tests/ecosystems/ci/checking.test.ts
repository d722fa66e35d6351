import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scripts, WORKFLOW, workflow } from '../../support/ci.ts';
import { writeFiles } from '../../support/folders.ts';
import { project, verdicts } from '../../support/project.ts';

const SUITE = {
  '.gitignore': 'dist\n',
  'src/one.js': 'module.exports = 1;\n',
  'test/one.test.js':
    "require('node:test')('one', () => require('node:assert').ok(require('../src/one.js')));\n",
};

function withCi(steps: (string | object)[], tasks = {}, files = {}, job = {}) {
  return project({
    ...SUITE,
    ...scripts({ test: 'node --test', ...tasks }),
    ...workflow(steps, job),
    ...files,
  });
}

test('a build is judged in a copy, without the hook that ships it', async () => {
  const build = "require('./src/entry.js'); require('fs').writeFileSync('src/one.js', '');";
  const files = { 'build.js': build, 'src/entry.js': '', 'ship.sh': 'touch "$HOME/shipped"' };
  const repo = withCi(
    ['npm run build', 'npm test'],
    { build: 'node build.js', postbuild: 'sh ship.sh' },
    files,
  );
  repo.env.HOME = repo.outside;
  expect((await repo.run('check')).code).toBe(0);
  expect((await repo.run('gates')).output).toMatch(/^Not run from CI\n.*publishes/m);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(existsSync(join(repo.outside, 'shipped'))).toBe(false);

  repo.write({ 'src/entry.js': "require('./gone.js');" });
  expect(verdicts(await repo.run('check --json')).build).toBe('fail');

  repo.write({ 'src/entry.js': null, 'src/main.js': '', 'build.js': build.replace('entry', 'main') });
  expect((await repo.run('check')).code).toBe(0);
});

test('a generated file that is out of date is red, and is left as it is', async () => {
  const files = {
    'gen.js': "require('fs').writeFileSync('out.txt', String(require('./src/one.js')));",
    'out.txt': '1',
  };
  const repo = withCi(['node gen.js', 'git diff --exit-code'], {}, files);
  repo.write({ 'src/one.js': 'module.exports = 2;\n' });
  expect(verdicts(await repo.run('check --json')).generated).toBe('fail');
  expect(repo.read('out.txt')).toBe('1');
  repo.write({ 'out.txt': '2' });
  expect((await repo.run('check')).code).toBe(0);
});

test('a lockfile that lacks a dependency is red, and says how to mend it', async () => {
  const repo = withCi(['npm ci', 'npm test'], {}, { 'package-lock.json': '{ "packages": { "": {} } }' });
  repo.write(scripts({ test: 'node --test' }, { dependencies: { ms: '^2.0.0' } }));
  const { code, output } = await repo.run('check');
  expect(code).toBe(1);
  expect(output).toContain('package-lock.json is out of date for ms: run `npm install`');
});

test('a hook that fixes is given its files in a copy', async () => {
  const files = {
    '.pre-commit-config.yaml':
      'repos: [{ repo: local, hooks: [{ id: tabs, entry: sh tabs.sh, language: system, types: [markdown], exclude: ^old }] }]',
    'tabs.sh': 'for file in "$@"; do sed -i.bak "s/TAB/ /" "$file"; done',
    'old.md': 'TAB\n',
    'new.md': 'fine\n',
  };
  const repo = withCi(['npm test'], {}, files);
  expect(verdicts(await repo.run('check --json'))).toEqual({ tabs: 'pass', node_test: 'pass' });
  repo.write({ 'new.md': 'TAB\n' });
  expect(verdicts(await repo.run('check --json')).tabs).toBe('fail');
  expect(repo.read('new.md')).toBe('TAB\n');
});

test('a tool that is not installed is listed with its install command, and is a gate once it is', async () => {
  const repo = withCi(['npx sherif', 'npm test']);
  const before = await repo.run('check --json');
  expect(before.code).toBe(0);
  expect(before.json.not_run).toMatchObject([
    { id: 'sherif', reason: 'not_installed', remedy: 'npm install -D sherif', file: WORKFLOW },
  ]);
  expect((await repo.run('doctor --json')).json).toMatchObject({
    gates: [{ command: 'npm run test', origin: WORKFLOW }],
    not_run: [{ id: 'sherif' }],
  });

  writeFiles(repo.outside, { sherif: '#!/bin/sh\nexit 1\n' });
  chmodSync(join(repo.outside, 'sherif'), 0o755);
  repo.env.PATH += `:${repo.outside}`;
  expect(verdicts(await repo.run('check --json')).sherif).toBe('fail');
});

test('with no other suite, a missing test runner is no green', async () => {
  const repo = project({ 'a.sh': 'true\n', ...workflow(['sh -n a.sh', 'behave']) });
  expect(verdicts(await repo.run('check --json'))).toEqual({ sh: 'pass', behave: 'error' });
});

test('a suite that needs the build before it gets one, in a copy', async () => {
  const files = {
    'build.js': "require('fs').cpSync('src', 'dist', { recursive: true });",
    'test/built.test.js': "require('node:test')('built', () => require('../dist/one.js'));",
  };
  const repo = withCi(['node build.js', 'npm test'], {}, files);
  expect(verdicts(await repo.run('check --json'))).toEqual({ build: 'pass', node_test: 'pass' });
  expect(repo.has('dist')).toBe(false);
});

test('a check that fails for want of an unknown step is not run, until the change makes it fail otherwise', async () => {
  const files = {
    'smoke.js': "require('./src/two.js'); console.error('no fixtures'); process.exit(1);",
    'src/two.js': '',
  };
  const repo = withCi(['make-fixtures', 'node smoke.js'], {}, files);
  const { code, json } = await repo.run('check --json');
  expect(code).toBe(0);
  expect(json.not_run).toContainEqual(
    expect.objectContaining({ id: 'smoke', reason: 'earlier_step', detail: 'make-fixtures' }),
  );
  repo.write({
    'src/two.js': 'throw new Error("broken");',
  });
  expect(verdicts(await repo.run('check --json')).smoke).toBe('inherited');
});

test.each([
  ['removed', ['npm test'], 1],
  ['allowed to fail', [{ run: 'sh -n a.sh', 'continue-on-error': true }, 'npm test'], 1],
  ['pointed elsewhere', ['sh -n b.sh', 'npm test'], 1],
  ['left with no suite', ['sh -n a.sh'], 1],
  ['joined by another', ['sh -n b.sh', 'sh -n a.sh', 'npm test'], 0],
])("when CI's check is %s", async (_, steps, weakenings) => {
  const repo = withCi(['sh -n a.sh', 'npm test'], {}, { 'a.sh': 'true\n', 'b.sh': 'true\n' });
  repo.write(workflow(steps));
  const { json } = await repo.run('check --json');
  expect(json.gates.flatMap(({ weakened }) => weakened)).toHaveLength(weakenings);
  expect(json.outcome === 'green').toBe(weakenings === 0);
});

test('the config wins over CI, and a first config leaves the checks to CI', async () => {
  const repo = withCi(['sh -n a.sh', 'npm test'], {}, { 'a.sh': 'true\n' });
  const ids = async () => (await repo.run('gates --json')).json.gates.map(({ id }) => id);
  await repo.run('init');
  expect(await ids()).toEqual(['sh', 'node_test']);
  repo.write({ 'b3ubot.yaml': 'checks: { unit: { use: node_test } }' });
  expect(await ids()).toEqual(['unit']);
});
