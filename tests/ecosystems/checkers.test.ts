import { expect, test } from 'vitest';
import { RUNNERS } from '../../src/ecosystems/runners.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { nodeProject, places } from '../support/javascript.ts';
import { OFFLINE } from '../support/native.ts';
import { observeIn } from '../support/observe.ts';
import { project, verdicts } from '../support/project.ts';
import { needs } from '../support/toolchains.ts';

const GO = {
  'go.mod': 'module example.test/m\n\ngo 1.19\n',
  'a/a.go': 'package a\n\nimport "fmt"\n\nfunc F() { fmt.Printf("%d", "x") }\n',
};
const observe = (root, use, args = []) =>
  observeIn(root, RUNNERS[use], { use, tier: 'T0', args }, { env: OFFLINE });

test('go vet gives findings', async () => {
  needs('go');
  expect(places(await observe(temporaryFolder(GO), 'go_vet'))).toEqual(['a/a.go:5 vet']);
});

test('golangci-lint gives findings, whatever exit code its config asks for', async () => {
  needs('go', 'golangci-lint');
  const root = temporaryFolder({
    'go.mod': GO['go.mod'],
    'a/a.go': 'package a\n\nfunc F() int {\n\tn := 1\n\tn = 2\n\treturn n\n}\n',
    '.golangci.yml':
      'version: "2"\nrun: { issues-exit-code: 3 }\nlinters: { default: none, enable: [ineffassign] }',
  });
  expect(places(await observe(root, 'golangci_lint'))).toEqual(['a/a.go:4 ineffassign']);
});

test('a new finding of clippy is red, and an attribute that allows it on old code is weakened', async () => {
  needs('clippy');
  const repo = project({
    '.gitignore': 'target\nCargo.lock',
    'Cargo.toml':
      '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[lints.clippy]\nlen_zero = "deny"',
    'src/lib.rs': 'pub fn none(all: &[u8]) -> bool {\n    all.is_empty()\n}\n',
  });
  repo.edit('src/lib.rs', 'is_empty()', 'len() == 0');
  expect((await repo.run('check --json')).json.gates).toMatchObject([
    { id: 'clippy', verdict: 'fail', failures: [{ id: 'src/lib.rs: clippy::len_zero', line: 2 }] },
  ]);
  repo.edit('src/lib.rs', 'pub', '#[allow(clippy::len_zero)]\npub');
  expect(verdicts(await repo.run('check --json'))).toEqual({ clippy: 'weakened' });
});

test('pyright gives its errors, but a declared package that is absent is no finding', async () => {
  needs('python');
  const root = nodeProject({ 'a.py': 'import typing\nn: int = "a"\n', 'pyrightconfig.json': {} });
  expect(places(await observe(root, 'pyright'))).toEqual(['a.py:2 reportAssignmentType']);
  writeFiles(root, { 'a.py': 'import never_installed', 'requirements.txt': 'never-installed' });
  expect(await observe(root, 'pyright')).toMatchObject({
    ending: 'unrunnable',
    remedy: expect.stringContaining('pip install'),
  });
});

test("oxlint takes its script's flags, fixes nothing, and counts warnings only when told to", async () => {
  const root = nodeProject({
    'a.js': 'debugger;\nlet unused;\n',
    'package.json': { scripts: { lint: 'oxlint --fix -D no-debugger a.js' } },
  });
  expect(places(await observe(root, 'oxlint'))).toEqual(['a.js:1 eslint(no-debugger)']);
  expect(places(await observe(root, 'oxlint', ['--deny-warnings']))).toEqual([
    'a.js:1 eslint(no-debugger)',
    'a.js:2 eslint(no-unused-vars)',
  ]);
});
