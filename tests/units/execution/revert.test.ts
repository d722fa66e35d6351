import { expect, test } from 'vitest';
import { revertedFiles } from '../../../src/units/execution/reverts.ts';

const body = (...lines) =>
  `function total(items) {\n${lines.join('\n')}\n  return sum(items);\n}\nexport { total };\n`;
const WORK = ['  const rate = taxRateFor(items);', '  items = items.map((item) => item * rte);'];
const file = (repaired, more = {}) => ({
  path: 'a.js',
  base: body(),
  edited: body(...WORK),
  repaired,
  ...more,
});

test.each([
  ['put back', body()],
  ['put back and reformatted', body().replaceAll('  ', '\t').replaceAll(';', '')],
  ['commented out', body(...WORK.map((line) => `// ${line}`))],
  ['in a block comment', body('/*', ...WORK, '*/')],
  ['put back, with a change elsewhere', `${body()}export const version = 2;\n`],
  ['left as a remnant', body(WORK[0])],
])('a change that is %s is reverted', (_, repaired) => {
  expect(revertedFiles([file(repaired)], 0)).toEqual(['a.js']);
});

test.each([
  ['a line is mended', [file(body(WORK[0], WORK[1].replace('rte', 'rate')))]],
  ['it is rewritten', [file(body('  items = withTax(items);'))]],
  ['a stray line goes', [file(body(...WORK), { edited: body(...WORK, '  debugger;') })]],
  [
    'it moves to another file',
    [file(body()), { path: 'b.js', base: '', edited: '', repaired: WORK.join('\n') }],
  ],
  ['it was only a comment', [file(body(), { edited: body('// to do') })]],
])('a change stands when %s', (_, files) => {
  expect(revertedFiles(files, 0)).toEqual([]);
});

test('one line may be put back if the change has more to it, but a new file or a deletion may not be undone', () => {
  const slip = file(body(), { edited: body().replace('sum', 'smu') });
  expect([revertedFiles([slip], 0), revertedFiles([slip], 20)]).toEqual([['a.js'], []]);
  expect(revertedFiles([{ path: 'a.py', base: '', edited: 'x = y\n', repaired: '# x = y\n' }], 20)).toEqual([
    'a.py',
  ]);
  expect(revertedFiles([file(body(), { edited: '' })], 20)).toEqual(['a.js']);
});
