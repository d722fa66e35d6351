import { expect, test } from 'vitest';
import {
  findWeakenedTests,
  mergeWeakenings,
  testsThatLoadOnlyNow,
  testsThatRan,
} from '../../../src/verify/guard/weakenings.ts';
import { exited, linted, suite, TIMED_OUT } from '../../support/facts.ts';

function lapses(before, now, replay) {
  const [old, current, replayed] = [before, now, replay].map((run) =>
    typeof run === 'string' ? suite(run) : run,
  );
  const found = findWeakenedTests({
    name: 'gate',
    before: testsThatRan(old),
    now: current,
    replay: replayed,
  });
  return found.map(({ cause, id }) => `${cause} ${id}`).join(', ');
}

test.each([
  ['a red test is mended', '+f/a -f/b', '+f/a +f/b', ''],
  ['one is skipped', '+f/a +f/b', '+f/a ~f/b', 'skipped f::b'],
  ['one was skipped already', '+f/a ~f/b', '+f/a', ''],
  ['one is gone', '+f/a +f/b', '+f/a', 'missing f::b'],
  ['a name that is made from the source changes', '+f/a +f/b', '+f/a +f/c', ''],
  ['a red one is gone, whatever came', '+f/a -f/b', '+f/a +f/c', 'missing f::b'],
])('when only source changed and %s', (_, before, now, expected) =>
  expect(lapses(before, now)).toBe(expected),
);

const UNLOADED = suite('+g/c');
UNLOADED.report.tests.push({ id: 'f', file: 'f', kind: 'unloaded', status: 'failed' });

test.each([
  ['a test is renamed', '+f/a -f/b', '+f/a +f/c', '+f/a +f/b', ''],
  ['tests move', '+f/a +f/b', '+g/a +g/b', '+f/a +f/b', ''],
  ['one fails as it was', '+f/a -f/b', '+f/a +f/b', '+f/a -f/b', 'fails f::b'],
  ['one is red either way', '+f/a -f/b', '+f/a -f/b', '+f/a -f/b', ''],
  ['one is missing from the replay', '+f/a -f/b', '+f/a +f/b', '+f/a', 'missing f::b'],
  ['one goes, and another is renamed', '+f/a +g/b', '+f/c', '+f/a +g/b', 'removed g::b'],
  ['one is renamed and skipped', '+f/a +f/b', '+f/a ~f/c', '+f/a +f/b', 'removed f::b'],
  ['a file no longer loads', '+f/a +f/b +g/c', '+f/a +f/b +g/c', UNLOADED, 'fails f::a, fails f::b'],
  ['the old tests hang', '+f/a', '+f/a', TIMED_OUT, 'fails gate'],
  ['the old script fails', exited(0), exited(0), exited(1), 'fails gate'],
  ['a finding is gone with its rule', linted(), linted({}), linted({}, { rule: 'S' }), 'silenced a: S'],
])('in a replay, %s', (_, before, now, replay, expected) =>
  expect(lapses(before, now, replay)).toBe(expected),
);

test('a file that did not load on the base is owed the tests that the replay finds in it', () => {
  expect(testsThatLoadOnlyNow(UNLOADED, suite('+f/a ~f/b +g/c +g/d')).map(({ id }) => id)).toEqual(['f::a']);
});

const loss = (id, since, ...edits) => ({ id, since, edits });
const merged = (providersFiles, ...found) =>
  mergeWeakenings({ base: 'base', held: [{ providersFiles }] }, found);

test('a test that is lost since two trees is told once, unless other files account for the second', () => {
  const [first, other] = [loss('a', 'base', 'a.test.js'), loss('a', 'held', 'setup.js')];
  expect(merged([], first, loss('a', 'held', 'a.test.js'))).toEqual([first]);
  expect(merged([], first, other)).toEqual([first, other]);
});

test("what was lost before the first proposal is a person's", () => {
  const old = loss('a', 'base', 'a.test.js');
  expect(merged([], old)).toEqual([{ ...old, by_person: true }]);
  expect(merged(['a.test.js'], old)).toEqual([old]);
});
