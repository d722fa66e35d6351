import { expect, test } from 'vitest';
import { detectChecks } from '../../src/ecosystems/detect.ts';

function detect(files) {
  const read = (path) => (typeof files[path] === 'object' ? JSON.stringify(files[path]) : files[path]);
  const checks = detectChecks({ paths: Object.keys(files), read });
  return checks.map(({ name, args }) => [name, ...args].join(' '));
}

const testing = (script, others = {}) => ({ scripts: { test: script, ...others } });
const PYTHON_TEST = 'def test_a(): pass';

test.each([
  ['cross-env A=1 c8 --reporter lcov mocha', {}, ['mocha']],
  ['npm run lint && npm run -s unit', { lint: 'eslint .', unit: 'NODE_ENV=test jest' }, ['eslint', 'jest']],
  ['run-s test:*', { 'test:types': 'tsc', 'test:unit': 'pnpm vitest run' }, ['tsc', 'vitest']],
  ['node --experimental-vm-modules node_modules/jest/bin/jest.js', {}, ['jest']],
  ['node --import tsx --test 2>&1', {}, ['node_test']],
  ['mocha && jest', {}, ['mocha']],
  ['xo && ava', {}, ['npm_test']],
  ['node scripts/jest.js', {}, ['npm_test']],
  ['node scripts/build.js --test', {}, ['npm_test']],
  ['node --test test/eslint', {}, ['node_test']],
  ['npm test', {}, ['npm_test']],
  ['echo "Error: no test specified" && exit 1', {}, []],
  ['', { 'test:unit': 'vitest' }, ['vitest']],
])('the script `%s`', (script, others, expected) => {
  expect(detect({ 'package.json': testing(script, others) })).toEqual(expected);
});

test.each([
  [
    'config files with no script',
    {
      'package.json': `\uFEFF${JSON.stringify({ jest: {}, devDependencies: { typescript: '5' } })}`,
      'vite.config.js': 'export default {}',
      'tsconfig.json': '',
      'biome.json': '',
    },
    ['tsc', 'biome', 'jest'],
  ],
  [
    'a root script that fans out',
    {
      'package.json': testing('pnpm -r test', { lint: 'eslint .' }),
      'packages/a/package.json': testing('jest', { lint: 'eslint src' }),
      'packages/b/package.json': testing('node --test'),
      'packages/b/test/fixtures/c/package.json': testing('mocha'),
      'examples/d/package.json': testing('mocha'),
    },
    ['eslint', 'jest@packages/a', 'node_test@packages/b'],
  ],
  ['a fan-out to nothing known', { 'package.json': testing('nx run-many -t test') }, ['npm_test']],
  [
    'a fan-out after a build',
    { 'package.json': testing('make && npm test --workspaces'), 'a/package.json': testing('jest') },
    ['npm_test'],
  ],
  [
    'a root runner, as far as it reaches',
    {
      'package.json': testing('vitest run', { lint: 'eslint packages' }),
      'vitest.config.ts': "export default { test: { projects: ['packages/*'] } }",
      'packages/a/package.json': testing('vitest', { lint: 'eslint .' }),
      'web/package.json': testing('vitest', { lint: 'eslint .' }),
    },
    ['eslint', 'eslint@web', 'vitest', 'vitest@web'],
  ],
  [
    'Python tests in a subproject only',
    { 'services/api/pyproject.toml': '', 'services/api/tests/test_a.py': PYTHON_TEST, 'ruff.toml': '' },
    ['ruff', 'pytest@services/api'],
  ],
  [
    'Python tests at the root and in a subproject',
    { 'tests/test_a.py': PYTHON_TEST, 'api/setup.py': '', 'api/test_b.py': PYTHON_TEST },
    ['pytest --ignore=api', 'pytest@api'],
  ],
  [
    'a root pytest config, as far as it reaches',
    {
      'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = [\n  "libs/*/tests",\n]',
      ...{ 'libs/a/setup.py': '', 'libs/a/tests/test_a.py': PYTHON_TEST },
      ...{ 'api/setup.py': '', 'api/test_b.py': PYTHON_TEST },
    },
    ['pytest --ignore=api', 'pytest@api'],
  ],
  [
    'Go modules, a cargo workspace and CMake',
    {
      ...{ 'go.mod': '', 'tools/go.mod': '', 'vendor/x/go.mod': '' },
      ...{ 'a_test.go': '', 'tools/a_test.go': '', 'vendor/x/a_test.go': '' },
      ...{ 'crates/a/tests/a.rs': '', 'apart/tests/a.rs': '', 'own/tests/a.rs': '' },
      'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\nexclude = ["apart"]',
      ...{ 'crates/a/Cargo.toml': '', 'apart/Cargo.toml': '', 'own/Cargo.toml': '[workspace]' },
      ...{
        'CMakeLists.txt': 'project(a)\nenable_testing()',
        'lib/CMakeLists.txt': 'project(b)\nenable_testing()',
      },
    },
    ['go_test', 'go_test@tools', 'cargo_test', 'cargo_test@apart', 'cargo_test@own', 'ctest'],
  ],
])('%s', (_name, files, expected) => {
  expect(detect(files)).toEqual(expected);
});

test.each([
  [
    'Makefile',
    'a:\r\n\tpip install mypy .\r\n\tuv run mypy --strict lib tests\r\n',
    'ruff',
    'mypy --strict lib tests',
  ],
  ['tox.ini', 'commands = mypy --install-types {posargs:tests}', 'ruff', 'mypy tests'],
  ['noxfile.py', 'run("mypy", "-p", "lib")\nrun("ruff", "check", "lib")', 'ruff lib', 'mypy -p lib'],
  [
    '.github/workflows/ci.yml',
    '- run: ruff check lib/\n- run: ruff check --exclude lib tests',
    'ruff lib/ tests',
    'mypy',
  ],
  ['scripts/lint', 'ruff check lib\nruff check --quiet', 'ruff', 'mypy'],
  ['justfile', 'ruff check lib\nruff check', 'ruff', 'mypy'],
  ['justfile', '# ruff check lib\nruff format lib', 'ruff', 'mypy'],
])('the linters take their paths from %s: %j', (task, text, ...expected) => {
  const files = { 'ruff.toml': '', 'mypy.ini': '', 'lib/a.py': '', 'tests/data.py': '' };
  expect(detect({ ...files, [task]: text })).toEqual(expected);
});

test('a pyproject.toml that does not parse still says which tools it sets up', () => {
  const broken = '[project]\nname = "shop\n[tool.ruff]\nline-length =\n[tool.mypy]\nstrict = true';
  expect(detect({ 'pyproject.toml': broken })).toEqual(['ruff', 'mypy']);
});

test('settings count in any spelling that TOML has', () => {
  expect(detect({ 'pyproject.toml': '[tool]\nruff.line-length = 100\n"mypy" = { strict = true }' })).toEqual([
    'ruff',
    'mypy',
  ]);
});
