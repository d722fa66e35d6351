import fc from 'fast-check';
import { expect, test } from 'vitest';
import { linesOf, oneLine } from '../../src/core/source-text.ts';
import { ledgerRows, withLedgerRow } from '../../src/units/ledger/rows.ts';
import { refusalOf, SAVED_AS, SEEDED, textWith, unlessRefused } from '../support/formats.ts';

const HEADER = '| Unit | Goal | State | Step | Verified tree |\n| --- | --- | --- | --- | --- |\n';
const TABLE = `${HEADER}| U1 | read a \\| b | CLOSED | 1 | 9f2c |\n| U2 | Größe | DRAFTING | | |\n`;
const ROWS = [
  { unit: 'U1', goal: 'read a | b', state: 'CLOSED', step: '1', tree: '9f2c' },
  { unit: 'U2', goal: 'Größe', state: 'DRAFTING', step: '', tree: '' },
];

test.each(
  Object.entries({
    ...SAVED_AS,
    'other tables and examples': (text) =>
      `| Unit | Size |\n|-|-|\n| kg | 1 |\n\n~~~md\n${text}~~~\n\n${text}\nThen a | b.\n`,
    'no padding': (text) => text.replace(/ ?(?<!\\)\| ?/g, '|'),
    'no outer pipes': (text) => text.replace(/^\| | \|$/gm, ''),
    'a bare pipe': (text) => text.replace('\\|', '|'),
    emphasis: (text) =>
      text.replace('U1', '**`U1`**').replace('CLOSED', '_closed_').replace('Goal', '**GOAL**'),
    'dashes for nothing': (text) => text.replace('| | |', '| - | — |'),
    'empty rows': (text) => text.replace('| U2', '| | | | | |\n| U2'),
    'other columns': () =>
      'State|Notes|tree|Goal|Step|UoW\n:-|:-:|-:|-|-|-\nCLOSED|x|9f2c|read a | b|1|U1\nDRAFTING|y | z||Größe||U2',
  }),
)('a ledger with %s reads and edits the same', (_, save) => {
  const text = save(TABLE);
  expect(ledgerRows(text)).toEqual(ROWS);

  const closed = { state: 'CLOSED', step: '2', tree: 'ab12' };
  const added = { unit: 'U3', goal: '<b>a|b</b>', state: 'DRAFTING', step: '', tree: '' };
  const edited = withLedgerRow(withLedgerRow(text, { unit: 'u2', ...closed }), added);
  expect(ledgerRows(edited)).toEqual([ROWS[0], { ...ROWS[1], ...closed }, added]);
  expect(withLedgerRow(text, ROWS[0])).toBe(text);
});

test('an edit keeps the alignment and the line ends', () => {
  const aligned = (...rows) =>
    ['| Unit | Goal     | State    |', '|------|----------|----------|', ...rows, '', 'End'].join('\r\n');
  const edited = withLedgerRow(aligned('| `U1` | a        | DRAFTING |'), { unit: 'U1', state: 'RETRO' });
  expect(withLedgerRow(edited, { unit: 'U2', goal: 'b' })).toBe(
    aligned('| `U1` | a        | RETRO    |', '| U2   | b        |          |'),
  );
});

test('among mixed line ends, a new row ends like the one above it', () => {
  expect(withLedgerRow(`Notes\r${HEADER}\n`, { unit: 'U1' })).toBe(`Notes\r${HEADER}| U1 |  |  |  |  |\n\n`);
});

test('a document with no ledger gets one at its end', () => {
  expect(ledgerRows('# Notes')).toBeUndefined();
  expect(ledgerRows(HEADER)).toEqual([]);
  expect(withLedgerRow('# Notes', ROWS[0])).toBe(
    `# Notes\n\n${HEADER}| U1 | read a \\| b | CLOSED | 1 | 9f2c |\n`,
  );
});

test.each([
  [`${TABLE}| u1 | again |`, /^end_to_end.md:5: unit `u1` is repeated; the first is on line 3/],
  [`${TABLE}| | a goal |`, /:5: .*no unit/],
  [`${HEADER}| U1 | a | CLOSED | 1 | 9f2c | more |`, /:3: .*6 cells.*\n.*`\\\|`/],
  [`${TABLE}\n${TABLE}`, /:6: a second ledger table/],
  ['Unit|Goal|State|Status\n-|-|-|-', /:1: .*two state columns/],
  ['| Unit | Goal | State |\n| U1 | a | CLOSED |', /:1: .*no `\| --- \|` line/],
])('%j is refused', (text, cause) => {
  expect(refusalOf(() => ledgerRows(text))).toMatch(cause);
});

test('in any document, an edit reads back and changes one line at most', () => {
  const marks = ['|', ' | ', '\\', '`', '**', '_', '<a', '-', '---', '\n```\n', 'U2'];
  const document = fc
    .tuple(textWith(marks, 6), fc.constantFrom('', `\n${TABLE}`), textWith(marks, 10))
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(document, fc.constantFrom('U1', 'U9'), textWith(marks, 8), (text, unit, goal) => {
      const rows = unlessRefused(() => ledgerRows(text) ?? []);
      fc.pre(rows !== undefined);
      const edited = withLedgerRow(text, { unit, goal });
      const others = (all) => all.filter((row) => row.unit !== unit);

      expect(ledgerRows(edited).find((row) => row.unit === unit).goal).toBe(oneLine(goal));
      expect(others(ledgerRows(edited))).toEqual(others(rows));
      const rest = (whole) =>
        linesOf(whole)
          .filter((line) => !line.startsWith(`| ${unit} |`))
          .join('');
      if (rows.length === 0) expect(edited.startsWith(text)).toBe(true);
      else
        expect([rest(text), `${rest(text)}\n`, `${rest(text)}\r`, `${rest(text)}\r\n`]).toContain(
          rest(edited),
        );
    }),
    SEEDED,
  );
});
