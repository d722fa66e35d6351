import { expect, test } from 'vitest';
import { sortByOrigin } from '../../../src/verify/verdict/blame.ts';
import { listFailures } from '../../../src/verify/verdict/failures.ts';
import { caseOf, exited, finished } from '../../support/facts.ts';

function failing(text) {
  const [message, ...details] = text.split('\n');
  return finished(
    { kind: 'tests', tests: [{ id: 'a', status: 'failed', message, details: details.join('\n') }] },
    1,
  );
}

function isWaived(base, run, alone = run) {
  const facts = { run, alone, base: { run: base, isFaithful: true } };
  return sortByOrigin(listFailures(run, 'gate'), run, facts, caseOf({ tests: 'waived' })).waived.length === 1;
}

test.each([
  ['assert 3 == 2.5', 'TypeError: no length', false],
  ['assert 3 == 2.5', 'assert 0 == 2.5', false],
  ['assertion failed\n  left: 3\n right: 2', 'assertion failed\n  left: 4\n right: 2', false],
  ['<Cart at 0x7f3a9c0012d0> is empty', '<Cart at 0x7f11aa0099e0> is empty', true],
  ["no file '/tmp/run-1/a/out'", "no file '/home/me/project/out'", true],
  ['gave up after 51 ms at 2025-01-02T10:11:12Z', 'gave up after 1.2s at 2025-01-03T09:00:00Z', true],
  ['refused 127.0.0.1:40111', 'refused 127.0.0.1:39001', true],
  ['a_test.go:12: got 3', 'a_test.go:19: got 3', true],
])('%j and then %j are one failure: %s', (before, now, isSame) => {
  expect(isWaived(failing(before), failing(now))).toBe(isSame);
});

test('what differs between two runs of one tree does not make a failure new, and the rest does', () => {
  const base = failing('token ab is not 5');
  expect(isWaived(base, failing('token cd is not 5'), failing('token ef is not 5'))).toBe(true);
  expect(isWaived(base, failing('token cd is not 6'), failing('token ef is not 6'))).toBe(false);
});

test("a command's output is compared by its values, and not by its times", () => {
  expect(isWaived(exited(1, 'got 2.5 in 0.31s'), exited(1, 'got 2.5 in 0.40s'))).toBe(true);
  expect(isWaived(exited(1, 'got 2.5 in 0.31s'), exited(1, 'got 3.5 in 0.31s'))).toBe(false);
});
