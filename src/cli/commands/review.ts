import { type Command, Option } from 'commander';
import type { Direction } from '../../workflow/review/review.ts';
import type { Session } from '../../workflow/session.ts';
import { type Answer, unitCommand } from '../command.ts';
import { notBlank } from '../flags.ts';

const MANUAL = {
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
  return unitCommand<Direction & { diff?: boolean }>(MANUAL, async (session, own) => {
    if (own.diff) return showChange(session);
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../workflow/review/review.ts');
    return answerOf(await workflow.review(session, own));
  })
    .option('--again', 'ask for one more verdict, also at the ceiling')
    .addOption(override.argParser(notBlank).conflicts('again'))
    .addOption(diff.conflicts(['again', 'override']));
}

async function showChange(session: Session): Promise<Answer> {
  const { patchText } = await import('../../ui/terminal/diff-text.ts');
  const { currentUnit } = await import('../../workflow/find-unit.ts');
  const { reviewedChange } = await import('../../workflow/review/context.ts');
  const { docketOf } = await import('../../workflow/review/current.ts');
  const diff = await reviewedChange(await docketOf(session, currentUnit(session)));
  return { outcome: 'green', json: diff, text: (style) => patchText(style, diff) || 'Nothing has changed.' };
}
