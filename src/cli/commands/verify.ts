import type { Command } from 'commander';
import { unitCommand } from '../command.ts';
import { PASS_FLAGS } from '../flags.ts';

const MANUAL = {
  name: 'verify',
  summary: 'Run the checks; have a red one repaired, a bounded number of times',
  description:
    "Runs the project's checks (its gates) on the working tree. If one fails and a provider is named, it asks for a repair, shows you the diff, and runs them again. With no unit of work open, your uncommitted change is the work, and nothing is added to your tree.",
  examples: ['b3ubot verify --yes', 'b3ubot verify --provider claude --max-repairs 1'],
  flags: ['yes', 'provider', 'maxRepairs', ...PASS_FLAGS],
  writes: true,
} as const;

export function verify(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { judgedAnswer } = await import('../answers.ts');
    const { currentUnit } = await import('../../workflow/find-unit.ts');
    const workflow = await import('../../workflow/verify.ts');
    return judgedAnswer(session, await workflow.verify(session, currentUnit(session)));
  });
}
