import { expect, test } from 'vitest';
import { mergeLosses } from '../../../src/checks/guard/losses.ts';

const loss = (id, since, ...edits) => ({ id, since, edits });
const merged = (providersFiles, ...found) => mergeLosses({ base: 'base', held: [{ providersFiles }] }, found);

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
