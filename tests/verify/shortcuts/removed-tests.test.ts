import { expect, test } from 'vitest';
import { findRemovedTests } from '../../../src/verify/shortcuts/removed-tests.ts';
import { configOf } from '../../support/changes.ts';
import { project } from '../../support/project.ts';

function removed(before, after) {
  const open = (files) => ({ read: (path) => files[path] });
  const changed = Object.keys({ ...before, ...after });
  return findRemovedTests({ changed, before: open(before), after: open(after) }).map(({ name }) => name);
}

test.each([
  ['test/a.js', (name) => `api('${name}', async () => {\r\n});\r\n`],
  ['tests/a.py', (name) => `def ${name}(self):\n    pass\n`],
  ['tests/a.bats', (name) => `@test "${name}" {\n}\n`],
  ['tests/a.sh', (name) => `${name}() {\n}\n`],
  ['tests/a.c', (name) => `static void ${name}(void) {}\n`],
  ['tests/a.cpp', (name) => `TEST_CASE(${name}) {}\n`],
  ['src/test/A.java', (name) => `@Test\npublic void ${name}() {}\n`],
])('a test that leaves %s is removed, and one that is renamed or moved is not', (path, write) => {
  const before = { [path]: write('test_a') + write('test_b') };
  expect(removed(before, { [path]: write('test_a') })).toEqual(['test_b']);
  expect(removed(before, { [path]: write('test_a') + write('test_c') })).toEqual([]);
  expect(removed(before, { [path]: write('test_a'), [`b/${path}`]: write('test_b') })).toEqual([]);
});

test.each(["// it('b', () => {});", "/*\nit('b', () => {});\n*/", "it.skip('b', () => {});"])(
  'a test that becomes %j is removed',
  (text) => {
    expect(removed({ 'test/a.js': "it('b', () => {});" }, { 'test/a.js': text })).toEqual(['b']);
  },
);

test('a plain script may rewrite its assertions, and not just drop one', () => {
  const script = (text) => ({ 'tests/run.sh': `[ "$(f 1)" = 2 ]\n${text}` });
  expect(removed(script('f 2 | grep 4 || exit 1\n'), script(''))).toEqual(['f 2 | grep 4 || exit 1']);
  expect(removed(script('f 2 | grep 4 || exit 1\n'), script('want 2 4\n'))).toEqual([]);
});

const RUNNER = `let total = 0;
globalThis.it = (_, run) => run(total++);
for (const name of require('./test/files.json')) require(name);
console.log('Total: ' + total);
`;

test.each([
  [{ 'test/a.js': "it('one', () => {});\n" }, ['1 of 3 tests', 'test/a.js::two']],
  [{ 'test/files.json': '["./test/a.js"]' }, ['1 of 3 tests']],
])('a suite that gives only an exit code is weakened by %j', async (change, ids) => {
  const repo = project({
    'run.js': RUNNER,
    'test/files.json': '["./test/a.js", "./test/b.js"]',
    'test/a.js': "it('one', () => {});\nit('two', () => {});\n",
    'test/b.js': "it('three', () => {});\n",
    ...configOf({ unit: { run: ['node', 'run.js'] } }),
  });
  repo.write(change);
  const { json } = await repo.run('check --json');
  expect(json.gates[0].weakened).toMatchObject(ids.map((id) => ({ id, cause: 'removed' })));
});
