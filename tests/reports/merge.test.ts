import { expect, test } from 'vitest';
import { passOutcome } from '../../src/core/gate-result.ts';
import { mergeParts, parsePart } from '../../src/reports/merge.ts';
import { gateResult } from '../support/evidence.ts';

const CHECKED = {
  schema: 1,
  unit: null,
  base: 'b',
  base_label: 'main',
  tree: 't',
  planned: ['lint', 'unit'],
};

function part(file, verdicts, rest = {}) {
  const gates = Object.entries(verdicts).map(([id, verdict]) => gateResult(id, verdict));
  return parsePart(file, { ...CHECKED, gates, ...rest });
}

test.each([
  ['green', [{ unit: 'pass' }, { lint: 'pass' }], 'lint pass, unit pass'],
  ['red', [{ lint: 'pass', unit: 'pass' }, { unit: 'fail' }], 'lint pass, unit fail'],
  ['red', [{ lint: 'fail', unit: null }], 'lint fail, unit null'],
  ['red', [{ lint: 'fail', unit: null }, { unit: 'pass' }], 'lint fail, unit pass'],
  ['error', [{ lint: 'pass', unit: null }], 'lint pass, unit null'],
  [
    'needs_person',
    [
      { lint: 'pass', policy: 'pass' },
      { unit: 'pass', policy: 'weakened' },
    ],
    'lint pass, unit pass, policy weakened',
  ],
])('a merge is %s from %j', (outcome, runners, gates) => {
  const pass = mergeParts(
    runners.map((verdicts, index) => part(`${index}.json`, verdicts)),
    'now',
  );
  expect(passOutcome(pass)).toBe(outcome);
  expect(pass.gates.map(({ id, verdict }) => `${id} ${verdict}`).join(', ')).toBe(gates);
});

test('a missing gate is refused by name', () => {
  const parts = [part('a.json', { lint: 'pass', policy: 'pass' }), part('b.json', { lint: 'pass' })];
  expect(() => mergeParts(parts, 'now')).toThrow('no file has a result for unit');
});

test.each([
  [{ tree: 'other' }, 'odd.json (other) is from another tree than a.json (t)'],
  [{ base: 'other' }, 'odd.json (other) is from another base than a.json (b)'],
  [{ planned: ['lint'] }, 'odd.json (lint) is from another set of gates than a.json (lint, unit)'],
])('the file with %j is refused by name, though it comes first', (difference, message) => {
  const usual = [part('a.json', { lint: 'pass' }), part('b.json', { unit: 'pass' })];
  expect(() => mergeParts([part('odd.json', { lint: 'pass' }, difference), ...usual], 'now')).toThrow(
    message,
  );
});

test('a check that was refused passes its cause on, and other JSON is named', () => {
  const refused = { schema: 1, outcome: 'refused', message: 'no merge base', next: 'git fetch' };
  expect(() => parsePart('a.json', refused)).toThrow(
    expect.objectContaining({
      message: expect.stringMatching(/^a\.json .*no merge base/),
      next: 'git fetch',
    }),
  );
  for (const data of [undefined, null, [], { name: 'a package' }])
    expect(() => parsePart('a.json', data)).toThrow('a.json is not the JSON of a `b3ubot check`');
});
