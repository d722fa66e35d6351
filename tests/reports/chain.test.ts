import fc from 'fast-check';
import { expect, test } from 'vitest';
import { breaksIn } from '../../src/reports/audit/chain.ts';
import { SEEDED } from '../support/formats.ts';

const row = (n, isIntact = true) => ({ prev: n === 0 ? null : `h${n - 1}`, hash: `h${n}`, isIntact });
const breaksOf = (rows) => breaksIn(rows.map((each, index) => ({ line: index + 1, row: each })));

test.each([
  ['a torn line', [row(0), undefined, row(1)], []],
  ['an edited row', [row(0), row(1, false), row(2)], [{ line: 2, kind: 'edited' }]],
  ['a removed row', [row(0), row(2), row(3)], [{ line: 2, kind: 'removed' }]],
  ['a removed first row', [row(1), row(2)], [{ line: 1, kind: 'removed' }]],
  ['a row turned into junk', [row(0), undefined, row(2)], [{ line: 3, kind: 'removed' }]],
  ['a copied row', [row(0), row(1), row(0), row(2)], [{ line: 3, kind: 'repeated' }]],
])('%s', (_, rows, breaks) => {
  expect(breaksOf(rows)).toEqual(breaks);
});

test('every order but the written one is called reordered', () => {
  const written = [0, 1, 2, 3, 4];
  const property = fc.property(fc.shuffledSubarray(written, { minLength: 5 }), (order) => {
    const kinds = new Set(breaksOf(order.map((n) => row(n))).map(({ kind }) => kind));
    expect([...kinds]).toEqual(order.join() === written.join() ? [] : ['reordered']);
  });
  fc.assert(property, SEEDED);
});
