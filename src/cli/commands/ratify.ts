import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'ratify',
  summary: 'Approve the plan, and freeze it',
  description:
    'To ratify is to approve a plan. It shows the step file and its open questions, freezes it, takes the working tree as the base that the work is judged against, and tries the gates there. What is red already becomes the target.',
  examples: ['b3ubot ratify', 'b3ubot ratify U1 --yes --inherited allow'],
  flags: ['yes', 'inherited', 'jobs', 'noCache'],
  writes: true,
} as const;

export function ratify(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { answerOf } = await import('../answers.ts');
    const { requireUnit, startableUnit } = await import('../../workflow/find-unit.ts');
    const workflow = await import('../../workflow/ratify.ts');
    return answerOf(await workflow.ratify(session, requireUnit(startableUnit(session))));
  });
}
