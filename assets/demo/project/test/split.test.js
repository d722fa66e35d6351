import assert from 'node:assert/strict';
import { test } from 'node:test';
import { split } from '../src/split.js';

const sum = (shares) => shares.reduce((total, share) => total + share, 0);

test('an even bill splits evenly', () => {
  assert.deepEqual(split(900, 3), [300, 300, 300]);
});

test('no cent is lost', () => {
  assert.equal(sum(split(1001, 3)), 1001);
});

test('nobody pays more than a cent over another', () => {
  const shares = split(1001, 3);
  assert.ok(Math.max(...shares) - Math.min(...shares) <= 1, `the shares are ${shares.join(', ')}`);
});
