import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stepNumberOf } from '../../../src/core/paths.ts';
import { decodeText } from '../../../src/core/source-text.ts';
import { parseStep, printStep, sectionText } from '../../../src/syntax/step-file/step-file.ts';
import { parseGates } from '../../../src/units/step/gates.ts';
import { parseQuestions } from '../../../src/units/step/questions.ts';
import { skeletonStep } from '../../../src/units/step/skeleton.ts';
import { refusalOf, SAVED_AS, SEEDED, STEP, stepText, unlessRefused } from '../../support/formats.ts';

const parse = (text) => parseStep('steps/step.1.txt', text);

function meaningOf(text) {
  const step = parse(text);
  const { machine, narrative } = parseGates(step, []);
  return {
    unit: step.unit,
    title: step.title,
    delivers: sectionText(step, 'delivers'),
    gates: [...machine, ...narrative].map(({ id, check }) => `${id} ${check ?? 'narrative'}`),
    questions: parseQuestions(step),
  };
}

test.each(
  Object.entries({
    ...SAVED_AS,
    'nothing changed': (text) => text,
    tabs: (text) => text.replace(/ {2,}/g, '\t'),
    'no-break spaces': (text) =>
      text.replaceAll(' ', '\u00A0').replace(/median\(\).*/, (line) => line.replaceAll('\u00A0', ' ')),
    'headings in capitals': (text) => text.replace(/^(?:##|UoW).*/gm, (line) => line.toUpperCase()),
    'other numbers': (text) => text.replace(/\((\d)\)/g, '1$1.'),
    'no numbers, one level up': (text) => text.replace(/## \(\d\)/g, '#'),
    'longer titles': (text) => text.replace(/^## (.*)/gm, '### §$1 (draft) ###'),
    Markdown: (text) => `# ${text.replace('UoW:      U1', '- **UoW:** `U1`').replace('LEAN:', '**Lean:**')}`,
    'a title on top': (text) => `Team plan\n=========\n\n${text}`,
    'an indent on every line': (text) => text.replace(/^/gm, '    '),
    'an example in a fence': (text) =>
      text.replace('truth\n', 'truth\n```\n## (3) Verification gates\n```\n'),
    'a fence that never closes': (text) => text.replace('truth\n', 'truth\n```\n'),
  }),
)('a step with %s reads the same and keeps its bytes', (_, save) => {
  expect(meaningOf(save(STEP))).toEqual({
    unit: 'U1',
    title: 'median of an even-length list',
    delivers: 'median() returns the mean of the two middle values.',
    gates: ['G1 py_compile', 'G2 pytest', 'G3 narrative'],
    questions: [{ id: 'Q-1-A', text: 'Return a float for odd lengths too?', lean: 'no.' }],
  });
  expect(printStep(parse(save(STEP)))).toBe(save(STEP));
});

test('any text is written back byte for byte, and is read or refused with its line', () => {
  fc.assert(
    fc.property(stepText, (text) => {
      expect(printStep(parse(text))).toBe(text);
      unlessRefused(() => meaningOf(text));
    }),
    SEEDED,
  );
});

test('the header gives the unit and the globs, and only the header does', () => {
  const step = parse(
    'Größe 修正\nmay-change: tests/*.{js,ts}, "a b/**" `./c`\nMay change: **/d\n## (1) Ground truth\nUoW: U9\nMay change: **',
  );
  expect(step).toMatchObject({
    unit: 'step.1',
    title: 'Größe 修正',
    mayChange: ['tests/*.{js,ts}', 'a b/**', 'c', '**/d'],
  });
  expect(sectionText(step, 'locks')).toBeUndefined();
});

test('only step.N.txt has a number', () => {
  const paths = [
    'steps/step.12.txt',
    'STEP.3a.TXT',
    'step.1.retro.txt',
    'step.x.txt',
    'step.1.execution.dag',
  ];
  expect(paths.map(stepNumberOf)).toEqual(['12', '3a', undefined, undefined, undefined]);
});

test('text that was not UTF-8 is refused by name', () => {
  const saved = (encoding) => () => decodeText('steps/step.1.txt', Buffer.from('a\ncafé', encoding));
  expect(decodeText('a', Buffer.from('\uFEFFcaf\uFFFD'))).toBe('\uFEFFcaf\uFFFD');
  expect(refusalOf(saved('latin1'))).toMatch(/^steps\/step.1.txt:2: .*Latin-1.*\nsave .* as UTF-8/);
  expect(refusalOf(saved('utf16le'))).toMatch(/^steps\/step.1.txt:1: .*UTF-16/);
});

test('questions may wrap, lack a lean, or lack ids', () => {
  const questions = (body) => parseQuestions(parse(`## (5) Open questions\n${body}`));
  expect(questions('- **q1**: Is it clean: or\n  lean? LEAN - keep\n  it\nQ-1-B Why?')).toEqual([
    { id: 'Q1', text: 'Is it clean: or lean?', lean: 'keep it' },
    { id: 'Q-1-B', text: 'Why?', lean: undefined },
  ]);
  expect(questions('- Round up? lean: yes')).toEqual([{ id: 'Q1', text: 'Round up?', lean: 'yes' }]);
  expect(questions('- None.')).toEqual([]);
});

test('no goal can forge a header, section or gate in a skeleton', () => {
  const checks = [
    { name: 'ruff', tier: 'T0' },
    { name: 'pytest@services/api', tier: 'T1' },
  ];
  fc.assert(
    fc.property(stepText, (goal) => {
      const step = parse(skeletonStep({ number: '1', unit: 'U7', goal, checks }));
      expect(step).toMatchObject({ unit: 'U7', mayChange: [], sections: { length: 7 } });
      expect(parseGates(step, checks)).toMatchObject({
        machine: [{ check: 'ruff' }, { check: 'pytest@services/api' }],
        narrative: [],
      });
    }),
    SEEDED,
  );
  expect(parse(skeletonStep({ number: '2', unit: 'U2', goal: 'fix\nit', checks })).title).toBe('fix it');
});
