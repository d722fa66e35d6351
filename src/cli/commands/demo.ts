import type { Command } from 'commander';
import { describe } from '../command.ts';

const MANUAL = {
  name: 'demo',
  summary: 'Watch the whole loop on a small project, offline',
  description:
    'Takes a small bundled project from a goal through a red gate and a repair to green, in a temporary folder. The engine and the tests are real; the provider is scripted.',
  examples: ['b3ubot demo'],
} as const;

export function demo(): Command {
  return describe(MANUAL).action(async (options: { json?: boolean }) => {
    const { answerOf } = await import('../answers.ts');
    const { atTerminal } = await import('../invoke.ts');
    const workflow = await import('../../workflow/demo.ts');
    await atTerminal({ ...options, yes: true }, async (ports) => answerOf(await workflow.demo(ports)));
  });
}
