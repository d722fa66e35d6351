import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'audit',
  summary: 'Check that the log is unedited, and that each stamp has its rows',
  description:
    'Finds a row of the verification log that was edited, removed or moved, a stamp that no row backs, and frozen evidence that was changed. It covers the whole workspace, and exits 1 if it finds any.',
  examples: ['b3ubot audit'],
} as const;

export function audit(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { auditText } = await import('../../ui/terminal/records-text.ts');
    const found = (await import('../../workflow/audit.ts')).audit(session);
    return {
      outcome: found.flaws.length > 0 ? 'red' : 'green',
      json: found,
      text: (style) => auditText(style, found),
    };
  });
}
