import { expect, test } from 'vitest';
import { parseConfig } from '../../src/core/config/parse.ts';
import { LIMITS } from '../../src/core/limits.ts';
import { parseStep } from '../../src/syntax/step-file/step-file.ts';
import { ledgerRows } from '../../src/units/ledger/rows.ts';
import { parseGates } from '../../src/units/step/gates.ts';
import { refusalOf } from '../support/formats.ts';

const times = (amount, line) => Array.from({ length: amount }, (_, index) => line(index + 1)).join('\n');
const parse = (text) => parseStep('step.1.txt', text);
const gates = (amount) => parseGates(parse(`## Gates\n${times(amount, (n) => `G${n} [T1:jest]`)}`), []);
const aliases = (amount) => parseConfig(`env: [&a A${', *a'.repeat(amount)}]`);
const mergeBomb = `checks:\n  <<:\n    - &a0 {}\n${times(40, (n) => `    - &a${n} { <<: [*a${n - 1}, *a${n - 1}] }`)}`;

test('input at a limit is read', () => {
  expect(gates(LIMITS.gates).machine).toHaveLength(LIMITS.gates);
  expect(aliases(LIMITS.yamlAliases).env).toHaveLength(LIMITS.yamlAliases + 1);
  expect(parse(' '.repeat(LIMITS.stepFileBytes)).unit).toBe('step.1');
});

test.each([
  [
    'a step file, in bytes',
    () => parse('é'.repeat(LIMITS.stepFileBytes / 2 + 1)),
    '1.1 MB, over the limit of 1 MB',
  ],
  ['gates', () => gates(LIMITS.gates + 1), 'limit of 500'],
  ['a config', () => parseConfig('#'.repeat(LIMITS.configBytes + 1)), 'limit of 64 KB'],
  ['aliases', () => aliases(LIMITS.yamlAliases + 1), 'limit of 200'],
  ['what aliases expand to', () => parseConfig(mergeBomb), 'limit of 100000'],
  ['depth', () => parseConfig(`env: ${'['.repeat(40)}${']'.repeat(40)}`), 'limit of 32'],
  [
    'depth past the stack',
    () => parseConfig(`env: ${'['.repeat(30_000)}${']'.repeat(30_000)}`),
    'limit of 32',
  ],
  ['depth in braces', () => parseConfig('{'.repeat(30_000)), 'limit of 32'],
  ['a ledger', () => ledgerRows(' '.repeat(LIMITS.ledgerBytes + 1)), 'limit of 1 MB'],
  ['ledger columns', () => ledgerRows(`Unit|Goal|State${'|a'.repeat(30)}\n-|-`), 'limit of 32'],
])('the limit on %s is enforced', (_, action, cause) => {
  expect(refusalOf(action)).toContain(cause);
});
