import { Argument, type Command, Option } from 'commander';
import type { Direction } from '../../review/review.ts';
import type { Session } from '../../session/session.ts';
import { type Answer, unitCommand } from '../command.ts';
import { notBlank, wholeNumber } from '../flags.ts';

const REVIEW = {
  name: 'review',
  summary: 'Have a green change read by an independent reviewer',
  description:
    'Once the gates are green, a fresh, read-only call to the reviewer passes or rejects the change; with `review: full`, after it has taken the steps that are left. It edits nothing. `--provider` names the reviewer for this once. After three rejects it reviews no more until you direct it.',
  examples: ['b3ubot review --provider codex', 'b3ubot review --override "the flag is meant to be off"'],
  flags: ['provider', 'base', 'inherited'],
  writes: true,
} as const;

export function review(): Command {
  const override = new Option('--override <reason>', 'let this tree past the review; the reason is recorded');
  const diff = new Option('--diff', 'only print the change that is under review');
  return unitCommand<Direction & { diff?: boolean }>(REVIEW, async (session, own) => {
    if (own.diff) return showChange(session);
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../review/review.ts');
    return answerOf(await workflow.review(session, own));
  })
    .option('--again', 'ask for one more verdict, also at the ceiling')
    .addOption(override.argParser(notBlank).conflicts('again'))
    .addOption(diff.conflicts(['again', 'override']));
}

async function showChange(session: Session): Promise<Answer> {
  const { patchText } = await import('../terminal/diff-text.ts');
  const { currentUnit } = await import('../../units/find-unit.ts');
  const { reviewedChange } = await import('../../review/prompt.ts');
  const { loadReviewState } = await import('../../review/current.ts');
  const diff = await reviewedChange(await loadReviewState(session, currentUnit(session)));
  return { outcome: 'green', json: diff, text: (style) => patchText(style, diff) || 'Nothing has changed.' };
}

const NEXT = {
  name: 'next',
  summary: 'Print the one next instruction, for an agent that drives itself',
  description:
    'Says what to do next, in any state: one step, the file that explains it, and the command that ends it. It runs no gate and changes nothing.',
  examples: ['b3ubot next', 'b3ubot next U1 --json'],
  flags: ['base'],
} as const;

export function next(): Command {
  return unitCommand(NEXT, nextAnswer);
}

export async function nextAnswer(session: Session): Promise<Answer> {
  const { nextJson } = await import('../json.ts');
  const { nextText } = await import('../terminal/status-text.ts');
  const instruction = await (await import('../../units/next.ts')).next(session);
  return { outcome: 'green', json: nextJson(instruction), text: (style) => nextText(style, instruction) };
}

const DONE = {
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
  return unitCommand<{ produced?: number }>({ ...DONE, operand }, async (session, own, name) => {
    const step = await (await import('../../review/done.ts')).done(session, name, own.produced);
    const { json, text } = await nextAnswer(session);
    return {
      outcome: 'green',
      json: { done: step, ...json },
      text: (style) => `${style.green.bold('Done')}: ${step}\n${text(style)}`,
    };
  }).addOption(produced.argParser(wholeNumber(0)));
}
