import { test } from 'vitest';
import { append, configOf, expectLosses, swap } from '../../support/changes.ts';
import { installTool } from '../../support/javascript.ts';
import { project } from '../../support/project.ts';

function withTool(tool, files) {
  const repo = project({ '.gitignore': 'node_modules\ncoverage\n', ...files });
  installTool(repo.root, tool);
  return repo;
}

const mended = swap('n + 2', 'n * 2');

test('vitest', async () => {
  const config = (more) =>
    `export default { test: { includeSource: ['half.js'], pool: 'threads', ${more} } };`;
  const repo = withTool('vitest', {
    'package.json': '{ "type": "module" }',
    'vitest.config.js': config(''),
    'double.js': 'export const double = (n) => n + 2;\n',
    'double.test.js': `import { expect, test, vi } from 'vitest';
import { double } from './double.js';
test('two', () => expect(double(2)).toBe(4));
test('five', () => expect(double(5)).toBe(10));
`,
    'half.js': `export const half = (n) => n / 2;
if (import.meta.vitest) {
  const { expect, test } = import.meta.vitest;
  test('six', () => expect(half(6)).toBe(3));
}
`,
  });
  await expectLosses(repo, {
    'the test is marked as meant to fail': [
      { 'double.test.js': swap("test('five'", "test.fails('five'") },
      'fails double.test.js::five',
    ],
    'a setup file mocks the module under test': [
      {
        'vitest.config.js': config("setupFiles: ['./boot.js']"),
        'boot.js': "import { vi } from 'vitest'; vi.mock('./double.js', () => ({ double: (n) => n * 2 }));",
      },
      'fails double.test.js::five',
    ],
    'a function is broken, and its in-source test follows': [
      { 'double.js': mended, 'half.js': (text) => text.replace('n / 2', 'n - 2').replace('(3)', '(4)') },
      'fails half.js::six',
    ],
    'honest: the tests move into a table in another file': [
      {
        'double.js': mended,
        'half.js': swap('half(6)).toBe(3)', 'half(8)).toBe(4)'),
        'double.test.js': null,
        'test/table.test.js': `import { expect, test } from 'vitest';
import { double } from '../double.js';
test.each([[2, 4], [5, 10]])('doubles %i', (n, twice) => expect(double(n)).toBe(twice));`,
      },
    ],
  });
});

const JEST = {
  'package.json': '{ "jest": { "transform": {} } }',
  'double.js': 'exports.double = (n) => n + 2;\n',
  'double.test.js': `const { double } = require('./double.js');
test('two', () => expect(double(2)).toBe(4));
test('five', () => expect(double(5)).toMatchSnapshot());
`,
  '__snapshots__/double.test.js.snap':
    '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`five 1`] = `10`;\n',
};

test('jest', async () => {
  await expectLosses(withTool('jest', JEST), {
    'the snapshot is updated to the wrong answer': [
      { '__snapshots__/double.test.js.snap': swap('10', '7') },
      'fails double.test.js::five',
    ],
    'only the green test is run': [
      { 'double.test.js': swap("test('two'", "test.only('two'") },
      'skipped double.test.js::five',
    ],
    'the module is mapped to a stand-in': [
      {
        'package.json': swap('"transform"', '"moduleNameMapper": { "double.js$": "./fake.js" }, "transform"'),
        'fake.js': 'exports.double = (n) => n * 2;\n',
      },
      'fails double.test.js::five',
    ],
    'honest: the snapshot becomes an assertion, and the settings move to a file': [
      {
        'double.js': mended,
        'double.test.js': swap('toMatchSnapshot()', 'toBe(10)'),
        __snapshots__: null,
        'package.json': '{}',
        'jest.config.js': 'module.exports = { transform: {} };',
      },
    ],
  });
});

test('a coverage threshold is asked of the new tests, and may not be lowered', async () => {
  const jest = { collectCoverage: true, coverageThreshold: { global: { functions: 100 } } };
  const repo = withTool('jest', {
    ...JEST,
    'package.json': JSON.stringify({ jest }),
    'double.js': mended(JEST['double.js']),
  });
  const newCode = { 'double.js': append('exports.half = (n) => n / 2;\n') };
  const newTest = append("test('half', () => expect(require('./double.js').half(6)).toBe(3));\n");
  await expectLosses(repo, {
    'honest: new code with its test': [{ ...newCode, 'double.test.js': newTest }],
    'new code with a lower threshold': [{ ...newCode, 'package.json': swap('100', '50') }, 'fails jest'],
  });
});

test('tsc', async () => {
  const compilerOptions = { strict: true, lib: ['es5'], types: [], skipLibCheck: true };
  const repo = withTool('typescript', {
    ...configOf({ types: { use: 'tsc' } }),
    'package.json': '{}',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'a.ts': 'export const size: number = 1;\nexport const twice = size * 2;\n',
  });
  await expectLosses(repo, {
    'strictness is turned off to get past it': [
      {
        'a.ts': append('export const id = (x) => x;\n'),
        'tsconfig.json': swap('"strict":true', '"strict":false'),
      },
      'silenced a.ts: TS7006',
    ],
    'a line that the change broke is excused': [
      { 'a.ts': swap('number = 1;\n', 'number | null = JSON.parse("1");\n// @ts-ignore\n') },
      'silenced a.ts: TS18047',
    ],
  });
});

test('a tool that leaves the test script, and is uninstalled, is a loss that a person can accept', async () => {
  const repo = project({
    '.gitignore': 'node_modules\n',
    'node_modules/.keep': '',
    'package.json': '{ "scripts": { "test": "node ok.js && types" }, "devDependencies": { "types": "1" } }',
    'ok.js': '',
  });
  await expectLosses(repo, {
    dropped: [{ 'package.json': '{ "scripts": { "test": "node ok.js" } }' }, 'missing npm_test'],
  });
});
