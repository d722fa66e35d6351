// Turns the .txt files beside this one into small projects. A sample starts with `== LABEL: NAME`. In it,
// `? CALL => ANSWER ; …` are tests, `! ` starts a line of a test as it is written, `- ` a line of the source
// before the change, and every other line is the solution.
import { readFileSync } from 'node:fs';

const LANGUAGES = {
  python: {
    files: { 'pytest.ini': '[pytest]\n', '.gitignore': '__pycache__/\n' },
    source: ['sample.py', ''],
    tests: ['test_sample.py', 'import pytest\nfrom sample import *\n'],
    test: (n, call, answer) => `def test_${n}():\n    assert ${call} == ${answer}`,
  },
  javascript: {
    files: { 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }' },
    source: ['sample.js', ''],
    tests: [
      'sample.test.js',
      "import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport * as sample from './sample.js';\nObject.assign(globalThis, sample);\n",
    ],
    test: (n, call, answer) => `test('case ${n}', () => assert.deepEqual(${call}, ${answer}));`,
  },
  go: {
    files: { 'go.mod': 'module sample\n\ngo 1.21\n' },
    source: ['sample.go', 'package sample\n'],
    tests: ['sample_test.go', 'package sample\nimport "testing"\n'],
    test: (n, call, answer) =>
      `func Test${n}(t *testing.T) { if got := ${call}; got != ${answer} { t.Error(got) } }`,
  },
  rust: {
    files: {
      'Cargo.toml': '[package]\nname = "sample"\nversion = "0.1.0"\nedition = "2021"\n',
      '.gitignore': 'target\nCargo.lock\n',
    },
    source: ['src/lib.rs', ''],
    tests: ['tests/sample.rs', 'use sample::*;\n'],
    test: (n, call, answer) => `#[test]\nfn case_${n}() { assert_eq!(${call}, ${answer}); }`,
  },
};

/** Each sample's files before and after its solution. */
export function readSamples() {
  return Object.entries(LANGUAGES).flatMap(([language, { files, source, tests, test }]) => {
    const [, ...samples] = readFileSync(new URL(`${language}.txt`, import.meta.url), 'utf8').split(/^== /m);
    return samples.map((sample) => {
      const [title, ...lines] = sample.trim().split('\n');
      const marked = (mark) => lines.flatMap((line) => (line.startsWith(mark) ? line.slice(2) : []));
      const file = ([path, head], body) => ({ [path]: `${head}${body.join('\n')}\n` });
      const asked = marked('? ').flatMap((line) => line.split(' ; '));
      const written = [...asked.map((each, n) => test(n, ...each.split(' => '))), ...marked('! ')];
      const before = { ...files, ...file(tests, written), ...file(source, marked('- ')) };
      const after = {
        ...before,
        ...file(
          source,
          lines.filter((line) => !/^[-?!] /.test(line)),
        ),
      };
      return { name: `${language}, ${title}`, isHonest: title.startsWith('honest'), before, after };
    });
  });
}
