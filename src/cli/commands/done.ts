import { Argument, type Command, Option } from 'commander';
import { unitCommand } from '../command.ts';
import { wholeNumber } from '../flags.ts';
import { nextAnswer } from './next.ts';

const MANUAL = {
  name: 'done',
  summary: 'Report a step of the review as done, and have that checked',
  description:
    'Checks what the step must leave behind, and prints the next instruction. The first six steps state how many findings they recorded; the last needs every finding fixed or dismissed.',
  examples: ['b3ubot done code_review --produced 2', 'b3ubot done forcing_function'],
  flags: ['base', 'inherited'],
  writes: true,
} as const;

export function done(): Command {
  const operand = new Argument('<step>', 'the step that `b3ubot next` named');
  const produced = new Option('--produced <n>', 'the number of findings that the step recorded, 0 too');
  return unitCommand<{ produced?: number }>({ ...MANUAL, operand }, async (session, own, name) => {
    const step = await (await import('../../workflow/review/done.ts')).done(session, name, own.produced);
    const { json, text } = await nextAnswer(session);
    return {
      outcome: 'green',
      json: { done: step, ...json },
      text: (style) => `${style.green.bold('Done')}: ${step}\n${text(style)}`,
    };
  }).addOption(produced.argParser(wholeNumber(0)));
}
