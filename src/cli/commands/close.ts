import { type Command, Option } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'close',
  summary: 'Write the retro, freeze the evidence, and stamp the step CLOSED',
  description:
    'Ends a verified unit. Its retro, its diff and its evidence are written beside the step, for you to commit. If the tree is no longer the one that was verified, nothing is written.',
  examples: ['b3ubot close', 'b3ubot close --reverify', 'b3ubot close --abandon --reason "no longer needed"'],
  writes: true,
} as const;

interface Own {
  abandon?: boolean;
  reverify?: boolean;
  reason?: string;
}

export function close(): Command {
  return unitCommand<Own>(MANUAL, async (session, { abandon, reverify, reason }) => {
    const { answerOf } = await import('../answers.ts');
    const { requireUnit, startableUnit } = await import('../../workflow/find-unit.ts');
    const workflow = await import('../../workflow/close.ts');
    const unit = requireUnit(startableUnit(session));
    const end = abandon ? workflow.abandon : reverify ? workflow.reverify : workflow.close;
    return answerOf(await end(session, unit, reason));
  })
    .option('--abandon', 'give the unit up, in any open state; the working tree stays as it is')
    .addOption(
      new Option('--reverify', 'go back to VERIFYING, after the tree has changed').conflicts('abandon'),
    )
    .option('--reason <text>', 'why, for the record');
}
