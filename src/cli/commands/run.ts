import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'run',
  summary: 'Take a goal all the way: draft, ratify, execute, verify, close',
  description:
    'Does every stage in a row, and stops only for you: to ratify the plan, to approve each diff, or when a gate stays red. Run again, it goes on from wherever the unit stands.',
  examples: ['b3ubot run -m "median of an even-length list" --provider claude', 'b3ubot run U1 --yes'],
  flags: [
    'goal',
    'yes',
    'provider',
    'maxRepairs',
    'jobs',
    'noCache',
    'inherited',
    'acceptTestChanges',
    'prove',
  ],
  writes: true,
} as const;

export function run(): Command {
  return unitCommand<{ adopt?: boolean }>(MANUAL, async (session, own) => {
    const { judgedAnswer } = await import('../answers.ts');
    const workflow = await import('../../workflow/run.ts');
    return judgedAnswer(session, await workflow.run(session, own));
  }).option('--adopt', 'take the changes that you made by hand as the work');
}
