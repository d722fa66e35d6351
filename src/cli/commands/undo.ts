import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'undo',
  summary: 'Put back what the last applied proposal changed',
  description:
    'Takes the last applied proposal out of the working tree. If you have edited one of its files since, nothing is changed.',
  examples: ['b3ubot undo', 'b3ubot undo --all'],
  writes: true,
} as const;

export function undo(): Command {
  return unitCommand<{ all?: boolean }>(MANUAL, async (session, own) => {
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../workflow/undo.ts');
    return answerOf(await workflow.undo(session, own));
  }).option('--all', 'undo every proposal of the unit');
}
