import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'status',
  summary: 'Say where things stand, and what to type next',
  description: 'Shows the open unit of work, its state, the last pass of the gates, and the next command.',
  examples: ['b3ubot status', 'b3ubot status U1 --json'],
} as const;

export function status(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { statusJson } = await import('../../ui/json.ts');
    const { statusText } = await import('../../ui/terminal/status-text.ts');
    const standing = await (await import('../../workflow/status.ts')).status(session);
    return { outcome: 'green', json: statusJson(standing), text: (style) => statusText(style, standing) };
  });
}
