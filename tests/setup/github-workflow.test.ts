import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { githubWorkflow, secretsAmong } from '../../src/setup/github-workflow.ts';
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
  expect(steps.slice(3, -2).map(named)).toEqual(installs);
  expect(Object.keys(steps.at(-2).env)).toEqual(['GATE', 'PART', 'ACCEPT', 'DATABASE_URL']);
  expect(spawnSync('actionlint', ['-'], { input: text, encoding: 'utf8' })).toMatchObject({
    status: 0,
    stdout: '',
  });
});
