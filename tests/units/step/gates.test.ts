import { expect, test } from 'vitest';
import { parseStep } from '../../../src/syntax/step-file/step-file.ts';
import { parseGates, requireMachineGates } from '../../../src/units/step/gates.ts';
import { refusalOf, STEP } from '../../support/formats.ts';

const KNOWN = [
  { name: 'unit', tier: 'T1' },
  { name: 'pytest@services/api', tier: 'T1' },
  { name: 'smoke', tier: 'T2' },
  { name: 'hidden', tier: 'T3' },
];
const HEADING = '## (3) Verification gates\n';

const parse = (text) => parseStep('steps/step.1.txt', text);
const gatesIn = (body) => parseGates(parse(HEADING + body), KNOWN);
const machineIn = (body) => gatesIn(body).machine.map(({ id, tier, check }) => `${id} ${tier} ${check}`);

test('a gate has its id, line and text', () => {
  const { machine, narrative } = parseGates(parse(STEP), []);
  const text = 'The suite passes, the even-length case included. [T1:pytest]';
  expect(machine[1]).toEqual({ id: 'G2', tier: 'T1', check: 'pytest', line: 17, text });
  expect(narrative).toEqual([{ id: 'G3', line: 19, text: 'The docstring reads well.' }]);
});

test.each([
  '- G1: ok [T1:node_test]',
  '**G1** ok `[T1:node_test]`',
  'g1. ok [t1: NODE_TEST ]',
  '1. [x] (G01) ok [ T1 : `node_test` ]',
  '| G1 | ok | [T1:node_test] |',
  '## G1 ok\n[T1:\n   node_test]',
  '\u200B• G1—ok \\[T1:node\\_test\\]',
  'G1 the T1 node_test suite takes tuple[T1] (T1 is slow) [see notes] [T1:node_test]',
  'Prose first.\n```\nG1 ok [T1:node_test]\n```',
  '# a comment\n### Status codes\nG1 ok [T1:node_test]',
  'G1 ok [T1:node_test]\n## (4) LOCKs\nG2 [T1:jest]\n## Notes\nG3 [T9:x]',
  'G1 ok [T1:node_test]\n## Notes\nG1 was [T1:jest]',
])('%j is one machine gate', (body) => {
  expect(machineIn(body)).toEqual(['G1 T1 node_test']);
});

test("the workspace's own checks and scripts are valid, under their canonical names", () => {
  const markers = ['T1:Unit', 'T1:pytest@services/api', 'T2:smoke', 'T2:./ci/\n  My Gate.sh', 'T3:hidden'];
  expect(machineIn(markers.map((marker, index) => `G${index + 1} [${marker}]`).join('\n'))).toEqual([
    'G1 T1 unit',
    'G2 T1 pytest@services/api',
    'G3 T2 smoke',
    'G4 T2 ci/My Gate.sh',
    'G5 T3 hidden',
  ]);
});

test('prose with brackets stays narrative', () => {
  expect(gatesIn('G1 Pair<T1, T2>, a[T1], [pytest](url) and [1] read well (T1 too).').narrative).toHaveLength(
    1,
  );
});

test.each([
  ['G1 a\n  [T1:pytset]', 3, /unknown check\. Did you mean `\[T1:pytest\]`\? .*T1: unit, .*cargo_test/],
  ['G1 [T1:ci/a.sh]', 2, /Did you mean `\[T2:ci\/a.sh\]`/],
  ['G1 [T7:pytest]', 2, /unknown tier\. Did you mean `\[T1:pytest\]`/],
  ['G1 [T4:judge]', 2, /opinion is never a gate/],
  ['G1 [T3:secret]', 2, /no oracle of that name.*T3: hidden/],
  ['G1 [T3:pytest]', 2, /no oracle of that name/],
  ['G1 [T0:pytest]', 2, /write \[T1:pytest\]/],
  ['G1 [T2:unit]', 2, /write \[T1:unit\]/],
  ['G1 [T1:]', 2, /names no check/],
  ['G1 [T2:../a.sh]', 2, /inside the workspace/],
  ['G1 [T2:a/../b.sh]', 2, /inside the workspace/],
  ['G1 [T2:/bin/true]', 2, /inside the workspace/],
  ['G1 [T2:ci/]', 2, /a folder/],
  ['G1 [T2:a.sh --fast]', 2, /no arguments/],
  ['G1 [T0:ruff]\n [T1:pytest]', 3, /two markers/],
  ['G1 [T1:unit]\ng01 prose', 3, /G1 is repeated; the first is on line 2/],
  ['\nGate one [T1:unit]\nG2 [T0:ruff]', 3, /belongs to no gate/],
  ['Gate one (T1:unit)\nG2 [T0:ruff]', 2, /belongs to no gate/],
  ['G1 [T1:unit]\n## (9) Verification gates, more\nG2 [T0:ruff]', 3, /second gates section/],
  ['G1 [T1:unit]\n## slow ones\nG2 [T0:ruff]', 3, /ends the gates section, so G2/],
  ['G1 [T1:\u001B[2J]', 2, /^[^\p{Cc}]*\n[^\p{Cc}]*$/u],
])('%j is refused on line %i', (body, line, cause) => {
  const refusal = refusalOf(() => gatesIn(body));
  expect(refusal).toMatch(new RegExp(`^steps/step.1.txt:${line}: `));
  expect(refusal).toMatch(cause);
});

test.each([
  ...[
    '[T1 pytest]',
    '(T1:pytest)',
    '[T1:pytest',
    'T1:pytest]',
    '［T1:pytest］',
    '【T1：pytest】',
    '[T1：pytest]',
  ],
  ...[
    '{T1:x}',
    '<T1:x>',
    '[T1]',
    '[T1-pytest]',
    '[T1;pytest]',
    '[Tier 1: pytest]',
    '[T:x]',
    '[Tl:x]',
    '[Т1:x]',
  ],
  ...[
    '[pytest]',
    '[1:pytest]',
    'T1:pytest.',
    'T2: ci/a.sh',
    '(T1 pytest)',
    '[T1:unit] [T0 ruff]',
    '[T1.5:x]',
    'passes[T1 pytest]',
  ],
])('%s is not taken for prose', (typed) => {
  expect(refusalOf(() => gatesIn(`G1 ok\n ${typed}`))).toMatch(/^steps\/step.1.txt:3: .*looks like a marker/);
});

test.each([
  ['a goal', /:1: .*no "Verification gates" section\./],
  ['a goal\nVerification gates:\nG1 [T1:pytest]', /:2: .*not a heading/],
  [`a goal\n${HEADING}\n`, /:2: .*is empty/],
  [`${HEADING}It works.`, /no line that starts with `G1`/],
  [`${HEADING}G1 a\nG2 b`, /2 narrative gates/],
])('%j has no machine gate', (text, found) => {
  const refusal = refusalOf(() => requireMachineGates(parse(text), parseGates(parse(text), [])));
  expect(refusal).toMatch(found);
  expect(refusal).toContain('[T1:pytest]');
});
