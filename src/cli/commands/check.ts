import type { Command } from 'commander';
import { unitCommand } from '../command.ts';
import { PASS_FLAGS } from '../flags.ts';

const MANUAL = {
  name: 'check',
  summary: 'Run the checks once, and change nothing',
  description:
    'One pass of the gates on the working tree: no model, no prompt and no change of state. A gate that has passed on this very tree is not run again. For CI, hooks and a quick look.',
  examples: ['b3ubot check', 'b3ubot check --base origin/main --json'],
  flags: PASS_FLAGS,
} as const;

export function check(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { judgedAnswer } = await import('../answers.ts');
    const workflow = await import('../../workflow/check.ts');
    return judgedAnswer(session, await workflow.check(session));
  });
}
