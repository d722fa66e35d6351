import type { Command } from 'commander';
import type { Session } from '../../workflow/session.ts';
import { type Answer, unitCommand } from '../command.ts';

const MANUAL = {
  name: 'next',
  summary: 'Print the one next instruction, for an agent that drives itself',
  description:
    'Says what to do next, in any state: one step, the file that explains it, and the command that ends it. It runs no gate and changes nothing.',
  examples: ['b3ubot next', 'b3ubot next U1 --json'],
  flags: ['base'],
} as const;

export function next(): Command {
  return unitCommand(MANUAL, nextAnswer);
}

export async function nextAnswer(session: Session): Promise<Answer> {
  const { nextJson } = await import('../../ui/json.ts');
  const { nextText } = await import('../../ui/terminal/next-text.ts');
  const instruction = await (await import('../../workflow/next.ts')).next(session);
  return { outcome: 'green', json: nextJson(instruction), text: (style) => nextText(style, instruction) };
}
