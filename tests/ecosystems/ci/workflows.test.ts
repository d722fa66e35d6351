import { describe, expect, test } from 'vitest';
import { findHookFolders } from '../../../src/ecosystems/ci/installed-hooks.ts';
import { readCi, WORKFLOW, workflow } from '../../support/ci.ts';
import { temporaryFolder } from '../../support/folders.ts';

/** A GitHub expression. */
const $ = (expression: string) => `\${{ ${expression} }}`;

describe('GitHub Actions', () => {
  test.each([
    [{ push: { branches: ['main'] } }, true],
    [{ push: { tags: ['v*'] } }, false],
    [{ pull_request: { types: ['closed'] } }, false],
    [{ schedule: [{ cron: '0 0 * * *' }], workflow_dispatch: null }, false],
  ])('on %j counts: %s', (on, counts) => {
    expect('flake8' in readCi(workflow(['flake8'], {}, { on })).gates).toBe(counts);
  });

  test('one entry of a matrix is taken: one for this system, with the most steps', () => {
    const matrix = {
      os: ['windows-latest', 'ubuntu-latest'],
      level: [1, 2],
      include: [{ level: 2, lint: true }],
    };
    const steps = [
      `pylint --os='${$('matrix.os')}' -j${$('matrix.level')}`,
      { run: 'flake8', if: 'matrix.lint' },
    ];
    const { gates } = readCi(workflow(steps, { 'runs-on': $('matrix.os'), strategy: { matrix } }));
    expect(gates).toEqual({ pylint: 'pylint --os=ubuntu-latest -j2', flake8: 'flake8' });
  });

  test("Rake's default task is followed, so its suite runs once", () => {
    const files = { Rakefile: 'task default: %i[spec release]', 'spec/a_spec.rb': '' };
    const { checks } = readCi(files, workflow(['bundle exec rake']));
    expect(checks.map(({ use }) => use)).toEqual(['rspec']);
  });

  test('a matrix of folders gives a check in each', () => {
    const job = {
      strategy: { matrix: { dir: ['a', 'b'] } },
      defaults: { run: { 'working-directory': $('matrix.dir') } },
    };
    expect(Object.keys(readCi({ 'a/x': '', 'b/x': '' }, workflow(['flake8'], job)).gates)).toEqual([
      'flake8@a',
      'flake8@b',
    ]);
  });

  test('a job that waits on a filter of changes is due', () => {
    const jobs = (condition: string) =>
      `on: push\njobs:\n  changes: { runs-on: a, steps: [run: ls] }\n  lint: { runs-on: a, needs: changes, if: "${condition}", steps: [run: flake8] }`;
    for (const condition of [
      "needs.changes.outputs.python == 'true'",
      "needs.changes.outputs.should_skip != 'true'",
    ])
      expect(readCi({ [WORKFLOW]: jobs(condition) }).gates).toEqual({ flake8: 'flake8' });
  });

  test('literal variables are taken, those of an earlier step too', () => {
    const env = { LEVEL: 2, RUN: $('github.run_id'), FORCE_COLOR: 1, UPDATE_SNAPSHOTS: 1 };
    const { checks } = readCi(workflow(['echo "MODE=strict" >> "$GITHUB_ENV"', 'flake8'], { env }));
    expect(checks[0]?.env).toEqual({ LEVEL: '2', MODE: 'strict' });
  });

  test('local actions and workflows are followed with their inputs, and known actions are checks', () => {
    const { gates, left } = readCi({
      [WORKFLOW]:
        'on: push\njobs:\n  a:\n    uses: ./.github/workflows/lint.yml\n    with: { path: src }\n  b:\n    uses: other/repo/.github/workflows/x.yml@v1',
      '.github/workflows/lint.yml': `on: { workflow_call: { inputs: { path: { type: string } } } }\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: ./lint\n        with: { where: "${$('inputs.path')}" }\n      - uses: golangci/golangci-lint-action@v8`,
      'lint/action.yml': `name: a\ndescription: b\ninputs: { where: { description: c } }\nruns:\n  using: composite\n  steps:\n    - { shell: bash, run: "flake8 ${$('inputs.where')}" }\n    - { shell: bash, run: npm publish }`,
    });
    expect(gates).toEqual({ flake8: 'flake8 src', golangci_lint: 'golangci-lint run' });
    expect(left).toEqual({
      'npm publish': 'publishes',
      'other/repo/.github/workflows/x.yml@v1': 'unreadable',
    });
  });

  test.each([
    ['unresolved', { run: `rspec ${$('steps.a.outputs.b')}` }, {}],
    ['unresolved', { run: `rspec ${$('nonsense(')}` }, {}],
    [
      'unresolved',
      { run: `rspec ${$('matrix.a')}` },
      { strategy: { matrix: $('fromJSON(needs.a.outputs.b)') } },
    ],
    ['unresolved', { run: 'rspec', if: 'vars.SLOW' }, {}],
    ['conditional', { run: 'rspec', if: "startsWith(github.ref, 'refs/tags/')" }, {}],
    ['advisory', { run: 'rspec', 'continue-on-error': true }, {}],
    ['secret', { run: 'rspec', env: { STRIPE_KEY: $('secrets.KEY') } }, {}],
    ['service', { run: 'rspec' }, { services: { db: { image: 'postgres' } } }],
    ['platform', { run: 'rspec' }, { 'runs-on': 'windows-latest' }],
    ['publishes', { run: 'rspec' }, { environment: 'production' }],
    ['earlier_step', { run: 'rspec', 'working-directory': 'out' }, {}],
    ['unreadable', { run: 'rspec', shell: 'pwsh' }, {}],
  ])('a step is listed as %s: %j', (reason, step, job) => {
    expect(readCi(workflow([step], job))).toMatchObject({ checks: [], left: { [step.run]: reason } });
  });

  test.each([
    '',
    'on: [push\n',
    '- a',
    'on: push\njobs: 3',
    'on: push\njobs: &a\n  b: *a',
    'on: push\njobs:\n  a:\n    steps: nothing',
  ])('%j is listed as unreadable, and the others are read', (text) => {
    const { gates, left } = readCi(workflow(['flake8']), { '.github/workflows/bad.yml': text });
    expect(gates).toEqual({ flake8: 'flake8' });
    expect(left).toEqual({ '.github/workflows/bad.yml': 'unreadable' });
  });
});

test('a hook runs from where pre-commit has installed it, at the pinned revision', () => {
  const [check] = readCi({
    '.pre-commit-config.yaml': 'repos: [{ repo: "https://example.test/a", rev: v2, hooks: [id: black] }]',
  }).checks;
  const rows = ['v1', 'v2'].map(
    (rev) => `\0https://example.test/a${rev}/home/.cache/pre-commit/repo______${rev}`,
  );
  const XDG_CACHE_HOME = temporaryFolder({
    'pre-commit/db.db': rows.join(''),
    'pre-commit/repo______v1/py_env-python3/bin/black': '',
    'pre-commit/repo______v2/py_env-python3/bin/black': '',
  });
  expect(check && findHookFolders(check, { XDG_CACHE_HOME })).toEqual([
    `${XDG_CACHE_HOME}/pre-commit/repo______v2/py_env-python3/bin`,
  ]);
});

test('GitLab CI is read with its includes, templates and rules', () => {
  const { gates, left } = readCi({
    'web/a.js': '',
    'ci/base.yml':
      '.python:\n  variables: { WHAT: src }\n  before_script: [pip install flake8]\n.style:\n  script: [black --check .]',
    '.gitlab-ci.yml': `
include: [{ local: /ci/base.yml }, { template: Security/SAST.gitlab-ci.yml }]
lint:
  extends: .python
  script:
    - flake8 $WHAT
    - !reference [.style, script]
    - cd web
    - npx knip
  rules: [{ if: '$CI_PIPELINE_SOURCE == "merge_request_event"' }]
tagged: { script: pylint a, rules: [{ if: '$CI_COMMIT_TAG =~ /^v/' }] }
loose: { script: pylint b, allow_failure: true }
db: { script: bats test, services: [postgres] }
live: { script: pylint c, environment: production }`,
  });
  expect(gates).toEqual({ flake8: 'flake8 src', black: 'black --check .', 'knip@web': 'knip' });
  expect(left).toEqual({
    'include: Security/SAST.gitlab-ci.yml': 'unreadable',
    'pip install flake8': 'installs',
    'pylint a': 'conditional',
    'pylint b': 'advisory',
    'bats test': 'service',
    'pylint c': 'publishes',
  });
});

test("pre-commit's hooks are checks, unless CI runs the same tool itself", () => {
  const config = `
repos:
  - repo: https://example.test/hooks
    rev: v1
    hooks: [{ id: black }, { id: flake8, args: [-v], exclude: ^docs/ }, { id: mystery }, { id: pylint, stages: [manual] }]
  - repo: local
    hooks: [{ id: sync, entry: git push, language: system }]`;
  const { checks, gates, left } = readCi(
    { '.pre-commit-config.yaml': config },
    workflow(['black --check src']),
  );
  expect(gates).toEqual({ black: 'black --check src', flake8: 'flake8 -v' });
  expect(checks[1]?.ci?.files).toMatchObject({ exclude: ['^docs/'], types: [['python']] });
  expect(left).toEqual({ 'pre-commit run mystery': 'unknown', 'git push': 'publishes' });
});
