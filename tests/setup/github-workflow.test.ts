import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { githubWorkflow, secretsAmong } from '../../src/setup/github-workflow.ts';
import { project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT } from '../support/samples.ts';
import { inShell } from '../support/shell.ts';
import { needs } from '../support/toolchains.ts';

const PYPROJECT = '[project]\nname = "a"\n[project.optional-dependencies]\ndocs = []\ntest = []\n';

test.each([
  ['npm', { 'package.json': '{}', 'package-lock.json': '' }, [], ['npm ci']],
  [
    'a pnpm workspace',
    {
      'package.json': '{}',
      'pnpm-lock.yaml': '',
      'pnpm-workspace.yaml': '',
      'packages/a/package.json': '{}',
    },
    [],
    ['corepack enable && pnpm install --frozen-lockfile'],
  ],
  [
    'pip',
    { 'pyproject.toml': PYPROJECT, 'requirements-dev.txt': '' },
    ['pytest'],
    ['actions/setup-python@v6', "python -m pip install -e '.[test]' -r requirements-dev.txt pytest"],
  ],
  [
    'a monorepo',
    { 'web/package.json': '{}', 'api/pyproject.toml': PYPROJECT, 'api/uv.lock': '', 'cli/go.mod': '' },
    ['pytest'],
    [
      'web: npm install --no-package-lock',
      'actions/setup-python@v6',
      'api: pipx run uv sync --locked --all-extras --all-groups',
      'actions/setup-go@v6',
    ],
  ],
])('the workflow for %s installs the project, and actionlint finds nothing', (_, files, uses, installs) => {
  needs('actionlint');
  const tree = { paths: Object.keys(files), read: (path) => files[path] };
  const text = githubWorkflow(
    tree,
    uses.map((use) => ({ use })),
    secretsAmong(['DATABASE_URL', 'GITHUB_SHA']),
  );
  const { steps } = parse(text).jobs.gate;

  const named = (step) => [step['working-directory'], step.run ?? step.uses].filter(Boolean).join(': ');
  expect(steps.slice(4, -2).map(named)).toEqual(installs);
  expect(Object.keys(steps.at(-2).env)).toEqual(['GATE', 'PART', 'BASE', 'ACCEPT', 'DATABASE_URL']);
  expect(spawnSync('actionlint', ['-'], { input: text, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
});

test("the workflow follows the project's own versions and submodules, and a fork needs no variable", async () => {
  needs('actionlint');
  const repo = project({
    ...BUGGY_DOUBLE_PROJECT,
    '.nvmrc': '18\n',
    'bun.lock': '{}',
    '.gitmodules': '',
    'api/pyproject.toml': PYPROJECT,
    'api/.python-version': '3.11\n',
  });
  expect((await repo.run('init --ci github --package https://me:word@example.test/b3ubot.tgz')).code).toBe(2);
  await repo.run('init --ci github --package git+https://example.test/b3ubot.git#v1');
  const text = repo.read('.github/workflows/b3ubot.yml');
  const { on, env, jobs } = parse(text);
  expect([env.B3UBOT_PACKAGE, 'merge_group' in on]).toEqual(['git+https://example.test/b3ubot.git#v1', true]);
  expect(jobs.gate.steps[0].with.submodules).toBe('recursive');
  expect(jobs.gate.steps.slice(5, 9)).toEqual([
    { uses: 'actions/setup-node@v6', with: { 'node-version-file': '.nvmrc' } },
    { uses: 'oven-sh/setup-bun@v2' },
    { run: 'bun install --frozen-lockfile' },
    { uses: 'actions/setup-python@v6', with: { 'python-version-file': 'api/.python-version' } },
  ]);
  expect(spawnSync('actionlint', ['-'], { input: text, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });

  const runner = { RUNNER_TEMP: repo.outside, GITHUB_PATH: `${repo.outside}/path` };
  const pinned = await inShell(repo, `${jobs.gate.steps[4].run}cat "$(cat "$GITHUB_PATH")/b3ubot"`, {
    env: runner,
  });
  expect(pinned.output).toMatch(/^exec ".*\/node" ".*\/b3ubot" "\$@"$/m);
});

test("in a merge queue the gate is judged against the queue's base", async () => {
  const repo = project(BUGGY_DOUBLE_PROJECT);
  const base = repo.git('rev-parse', 'HEAD');
  repo.commit();
  const { run } = parse(githubWorkflow({ paths: [], read: () => undefined }, [], [])).jobs.gate.steps.at(-2);
  const env = { RUNNER_TEMP: repo.outside, GATE: 'node_test', PART: '0', BASE: base };
  const { output } = await inShell(repo, `(${run}) || cat "$RUNNER_TEMP/gate-0.json"`, { env });
  expect(output).toContain(`"base_commit":"${base}"`);
});
