import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'draft',
  summary: 'Write the plan for a unit of work, from a goal',
  description:
    'Starts a unit of work (one planned change) by writing its step file, steps/step.N.txt: what it delivers, and the gates that decide whether it is done. The provider writes it; with none, you get a skeleton to fill in.',
  examples: ['b3ubot draft -m "median of an even-length list" --provider claude', 'b3ubot draft --amend'],
  flags: ['goal', 'provider'],
  writes: true,
} as const;

export function draft(): Command {
  return unitCommand<{ amend?: boolean }>(MANUAL, async (session, own) => {
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../workflow/draft.ts');
    return answerOf(await workflow.draft(session, own));
  }).option('--amend', 'reopen a ratified plan; with -m, the provider revises it');
}
