import { describe, expect, test } from 'vitest';
import { readCi, scripts, workflow } from '../../support/ci.ts';

const SOURCE = { 'src/a.py': '', 'web/a.js': '' };
const BLACK = { black: 'black --check src' };

describe('a check is found behind', () => {
  test.each([
    ['variables', 'export WHAT=src\nFLAG=--check\nblack $FLAG "$WHAT"', {}],
    ['a virtualenv', 'source $VENV\npython -m black --check src', {}],
    ['uv', 'uv run --group dev --no-sync black --check src', {}],
    ['uvx', 'uvx black@24 --check src', {}],
    ['a pipe to tee', 'black --check src 2>&1 | tee log', {}],
    ['a message for its failure', 'black --check src || { echo no; exit 1; }', {}],
    [
      'a script',
      './check.sh src',
      {
        'check.sh':
          '#!/bin/sh\ncd "$(dirname "$0")"\nif [ -d venv ]; then P=venv/bin/; else P=; fi\nrun() { "$P"black --check "$@"; }\nrun "$1"',
      },
    ],
    [
      'make',
      'make style DIR=src',
      {
        Makefile:
          'include tools.mk\nDIR ?= all\nstyle: tools\n\t@$(BLACK) $(DIR)\ntools:\n\tpip install black',
        'tools.mk': 'ifeq ($(CI),true)\nBLACK := black --check\nelse\nBLACK := black\nendif',
      },
    ],
    [
      'just',
      'just ci',
      { justfile: 'flag := "--check"\n\nci: (style "src")\n\nstyle dir:\n    @black {{flag}} {{ dir }}\n' },
    ],
    [
      'tox.ini',
      'tox -e py312-style',
      { 'tox.ini': '[testenv]\ncommands =\n    test: pytest\n    style: black --check {posargs:src}\n' },
    ],
    [
      'tox in TOML',
      'tox run -e style',
      { 'tox.toml': '[env.style]\ncommands = [["black", "--check", "src"]]' },
    ],
    [
      'nox',
      'pipx run nox -s style',
      {
        'noxfile.py':
          'DIRS = ["src"]\n@nox.session(\n  python="3.12",\n)\ndef style(session):\n    session.install("black")\n    session.run(\n        "black", "--check",  # why\n        *DIRS, env={"A": "b"})\n',
      },
    ],
    [
      'hatch',
      'hatch run lint:all',
      {
        'pyproject.toml':
          '[tool.hatch.envs.lint.scripts]\nall = ["style"]\nstyle = "black --check {args:src}"',
      },
    ],
    [
      'npm-run-all',
      'yarn lint',
      scripts({ lint: 'run-s lint:*', 'lint:py': 'cross-env npx black --check src' }),
    ],
    ['arguments for a script', 'npm run style -- src', scripts({ style: 'black --check' })],
  ])('%s', (_, step, files) => {
    expect(readCi(SOURCE, files, workflow([step])).gates).toMatchObject(BLACK);
  });

  test.each([
    'pnpm -r lint',
    'npx turbo run lint',
    'npx nx run-many -t lint',
    'npm run lint --workspaces',
    'yarn workspace a lint',
  ])('%s', (step) => {
    const member = {
      'packages/a/package.json': JSON.stringify({
        name: 'a',
        scripts: { lint: 'knip', postlint: 'npm publish' },
      }),
    };
    const { gates, left } = readCi(scripts({}, { workspaces: ['packages/*'] }), member, workflow([step]));
    expect(gates).toEqual({ 'knip@packages/a': 'knip' });
    expect(left).toEqual({ 'npm publish': 'publishes' });
  });
});

describe('nothing is run that', () => {
  test.each([
    ['publishes', 'npm publish --dry-run', {}],
    ['publishes', './gradlew build publish', { gradlew: '' }],
    ['publishes', 'make deploy', { Makefile: 'deploy:\n\tblack --check src' }],
    ['publishes', 'bundle exec rake', { Rakefile: 'task default: [:test, :release]' }],
    ['publishes', 'node build.js', { 'build.js': "require('./more')", 'more.js': "execSync('git push')" }],
    [
      'publishes',
      'node build.js',
      {
        'build.js': "require('child_process').spawnSync('npm', ['run', 'after'])",
        ...scripts({ after: 'vercel' }),
      },
    ],
    ['publishes', 'if black --check src; then git push; fi', {}],
    ['publishes', 'echo "$(twine upload dist/x)"', {}],
    ['installs', 'npm run lint', scripts({ lint: 'pnpm add -D left-pad' })],
    ['installs', 'mvn -B clean install', {}],
    ['rewrites', 'black src', {}],
    ['rewrites', 'npx prettier --check --write .', {}],
    ['rewrites', 'uv run ruff check --fix', {}],
    ['rewrites', 'npx jest -u', {}],
    ['network', 'python check.py', { 'check.py': 'requests.post(URL)' }],
    ['unknown', './gradlew test shipIt', { gradlew: '' }],
    ['unknown', 'npm run build', scripts({ build: 'rm -rf ~/cache' })],
    ['unknown', 'npm run build', scripts({ build: 'esbuild a.js --outdir=/var/www' })],
    ['unknown', 'npm run lint', scripts({ lint: 'mystery-tool .' })],
    ['unknown', 'node tools/other.js', { 'tools/other.js': '' }],
    ['advisory', 'black --check src || true', {}],
    ['unresolved', 'black --check $NOWHERE', {}],
    ['unresolved', 'npm run a', scripts({ a: 'npm run a && npm run a' })],
    ['unreadable', 'black --check "src', {}],
  ])('%s: %s', (reason, step, files) => {
    const { gates, left } = readCi(SOURCE, files, workflow([step]));
    expect(gates).toEqual({});
    expect(left[step]).toBe(reason);
  });

  test('stands around a build, in its hooks', () => {
    const files = scripts({
      prebuild: 'npm ci && rm -rf dist',
      build: 'rollup -c',
      postbuild: 'node after.js',
    });
    const { gates, left } = readCi(files, { 'after.js': '' }, workflow(['npm run build']));
    expect(gates).toEqual({ build: 'rm -rf dist\nrollup -c' });
    expect(left).toEqual({ 'npm ci': 'installs', 'node after.js': 'unknown' });
  });

  test('stands around a detected suite, even with no CI', () => {
    const { checks, left } = readCi(scripts({ test: 'mocha spec', posttest: 'gh-pages -d out' }));
    expect(checks).toMatchObject([{ name: 'mocha', args: ['spec'], ci: { direct: true } }]);
    expect(left).toEqual({ 'gh-pages -d out': 'publishes' });
  });
});

test('a piece of shell that only checks is kept whole', () => {
  const step = 'bad=$(gofmt -l .)\nif [ -n "$bad" ]; then\n  exit 1\nfi';
  expect(readCi(workflow([step])).checks).toMatchObject([
    { name: 'gofmt', run: ['bash', '-ec', step], isolated: true },
  ]);
});

test('a generator is a check together with the comparison after it, and is its fix', () => {
  const { checks } = readCi(
    { Makefile: 'api:\n\tgo generate ./...' },
    workflow(['make api', 'test -z "$(git status --porcelain)"']),
  );
  expect(checks).toMatchObject([{ name: 'generated', fix: ['go', 'generate', './...'], isolated: true }]);
});

test.each([
  ['prettier -c src', 'prettier --write src'],
  ['cargo fmt --all -- --check', 'cargo fmt --all --'],
  ['gofmt -d .', 'gofmt -w .'],
  ['ruff check src', 'ruff check src --fix'],
])('%s is mended by %s', (step, fix) => {
  expect(readCi(workflow([step])).checks[0]?.fix?.join(' ')).toBe(fix);
});

describe('beside detection', () => {
  const PYTHON = { 'pytest.ini': '', 'tests/unit/test_a.py': '', 'tests/api/test_b.py': '' };

  test('a suite keeps its id and its runner, and takes the flags that choose tests', () => {
    const { checks } = readCi(
      PYTHON,
      workflow([
        'coverage run -m pytest -v --cov src -n auto -m "not slow" tests/unit',
        'pytest -m "not slow" tests/api',
      ]),
    );
    expect(checks).toMatchObject([
      { name: 'pytest', use: 'pytest', args: ['-m', 'not slow', 'tests/unit', 'tests/api'] },
    ]);
  });

  test('a Go package does not stand for those below it', () => {
    const files = { 'go.mod': '', 'a_test.go': '', 'b/b_test.go': '' };
    expect(readCi(files, workflow(['go test -race .', 'go test -race ./b'])).checks).toMatchObject([
      { args: ['-race', '.', './b'] },
    ]);
  });

  test('a checker in the test script runs once', () => {
    const files = scripts({ test: 'npm run lint && vitest run', lint: 'eslint src' });
    const { gates } = readCi(files, { 'eslint.config.js': '' }, workflow(['npm run lint', 'npm test']));
    expect(gates).toEqual({ eslint: 'eslint src', vitest: 'vitest run' });
  });

  test('settings that nothing uses are no check', () => {
    const files = {
      ...scripts({ test: 'jest' }, { devDependencies: { eslint: '9' } }),
      '.eslintrc.json': '{}',
    };
    expect(readCi(files, workflow(['npm test'])).gates).toEqual({ jest: 'npm run test' });
  });
});
