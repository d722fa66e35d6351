import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseStep, printStep } from '../../../src/syntax/step-file/step-file.ts';
import { frozenText, parseStamps, withoutRecord, withRecord } from '../../../src/units/step/records.ts';
import { SAVED_AS, SEEDED, STEP, stepText } from '../../support/formats.ts';

const parse = (text) => parseStep('steps/step.1.txt', text);
const closed = (at) => ({ title: 'CLOSED', fields: { at } });

test("a record stands once, in the file's line ends, among the person's notes", () => {
  const text = SAVED_AS.CRLF(STEP.replace('Status\n', 'Status\n\nCLOSED\n  why: my own note\n'));
  const ratified = { title: 'RATIFIED', fields: {} };
  const step = [closed('one'), ratified, closed('12:00\n## (3) Verification gates')].reduce(
    withRecord,
    parse(text),
  );

  expect(parseStamps(step)).toEqual([closed('12:00 ## (3) Verification gates'), ratified]);
  expect(printStep(step)).toContain('my own note\r\n\r\n    CLOSED\r\n    | at: 12:00 ##');
  expect(printStep(withoutRecord(withoutRecord(step, 'CLOSED'), 'RATIFIED'))).toBe(text);
});

test('a copy of a record is dropped on replacing it, and a stamp outside §(0) is none', () => {
  const stamp = '    CLOSED\n    | at: old\n';
  const step = parse(`## (0) Status\n${stamp}${stamp}ENGINE EXECUTION RECORD\n## (1) Ground truth\n${stamp}`);
  expect(parseStamps(withRecord(step, closed('new')))).toEqual([
    closed('new'),
    { title: 'ENGINE EXECUTION RECORD', fields: {} },
  ]);
});

test('the frozen text follows the plan, not the way it is saved', () => {
  const frozen = frozenText(parse(STEP));
  for (const form of ['CRLF', 'CR', 'a BOM', 'trailing spaces', 'no last line end']) {
    expect(frozenText(parse(SAVED_AS[form](STEP)))).toBe(frozen);
  }
  expect(frozenText(parse(STEP.replace('Status\n', 'Status\nA note.\n')))).toBe(frozen);
  for (const [old, edit] of [
    ['pytest', 'jest'],
    ['U1\n', 'U1\nMay change: **\n'],
    ['Acceptance', 'Status'],
  ]) {
    expect(frozenText(parse(STEP.replace(old, edit)))).not.toBe(frozen);
  }
});

test('on any text, no record moves what is frozen or forges another record', () => {
  const others = (step) => parseStamps(step).filter(({ title }) => title !== 'CLOSED');
  fc.assert(
    fc.property(stepText, stepText, stepText, (text, key, value) => {
      const step = parse(text);
      const record = { title: 'CLOSED', fields: { [key]: value } };
      const stamped = parse(Buffer.from(printStep(withRecord(step, record))).toString());
      const bare = withoutRecord(stamped, 'CLOSED');

      expect([frozenText(stamped), frozenText(bare)]).toEqual([frozenText(step), frozenText(step)]);
      expect(others(stamped)).toEqual(others(step));
      expect(parseStamps(stamped)).toHaveLength(others(step).length + 1);
      expect(parseStamps(bare).map(({ title }) => title)).not.toContain('CLOSED');
      expect(printStep(withRecord(stamped, record))).toBe(printStep(stamped));
    }),
    SEEDED,
  );
});
