import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';

import { changesIn } from '../../src/providers/human/pasted-changes.ts';
import { readVerdict } from '../../src/review/answers.ts';
import { splitScript } from '../../src/syntax/shell.ts';
import { ledgerRows, withLedgerRow } from '../../src/units/ledger/rows.ts';
import { refusalOf } from '../support/formats.ts';

test('a ledger with a rule under every row loses none of them', () => {
  const rule = '| --- | --- | --- |\n';
  const ruled = ['| Unit | Goal | State |\n', '| U1 | a | CLOSED |\n', '| U2 | b | RETRO |\n', ''].join(rule);
  const units = ledgerRows(withLedgerRow(ruled, { unit: 'U3' })).map(({ unit }) => unit);
  expect(units).toEqual(['U1', 'U2', 'U3']);
});

test('text before the header of a ledger is refused, and shifts no column', () => {
  const ledger = 'Ledger: | Unit | Goal | State |\n|-|-|-|\n| U1 | a | CLOSED |\n';
  expect(refusalOf(() => ledgerRows(ledger))).toContain('end_to_end.md:1: text stands before');
});

test.each(['{A:-a b}', '{A// /_}', '{A', '{}'])('the command after a $%s is still seen', (expansion) => {
  expect(splitScript(`echo $${expansion}; git push`, {}).at(-1).words).toEqual(['git', 'push']);
});

test('a verdict is found after more braces of quoted code than are tried', () => {
  const answer = `{"verdict": "pass"}\n${'if (a) { b(); };\n'.repeat(300)}`;
  expect(readVerdict(answer).verdict).toBe('pass');
});

test('a pasted reply past its limit is refused', () => {
  expect(() => changesIn('\n'.repeat(LIMITS.pastedLines), [])).toThrow('limit of 20000 lines');
});
