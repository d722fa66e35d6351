import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'execute',
  summary: 'Have the provider make the change, and approve its diff',
  description:
    'Asks the provider for the change that the ratified plan describes, shows you the whole diff, and writes all of it or none. Run again after a halt, it goes on where it stopped.',
  examples: ['b3ubot execute --provider claude', 'b3ubot execute --adopt'],
  flags: ['yes', 'provider'],
  writes: true,
} as const;

export function execute(): Command {
  return unitCommand<{ adopt?: boolean }>(MANUAL, async (session, own) => {
    const { answerOf } = await import('../answers.ts');
    const { requireUnit, startableUnit } = await import('../../workflow/find-unit.ts');
    const workflow = await import('../../workflow/execute.ts');
    return answerOf(await workflow.execute(session, requireUnit(startableUnit(session)), own));
  }).option('--adopt', 'take the changes that you made by hand as the work');
}
