import type { Command } from 'commander';
import { unitCommand } from '../command.ts';

const MANUAL = {
  name: 'accept',
  summary: 'Accept that tests were changed or removed on purpose',
  description:
    'Accepts the test changes that the last pass called weakened. The acceptance is recorded, and holds for those tests with those edits.',
  examples: ['b3ubot accept && b3ubot verify'],
  flags: ['base'],
  writes: true,
} as const;

export function accept(): Command {
  return unitCommand(MANUAL, async (session) => {
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../workflow/accept.ts');
    return answerOf(await workflow.accept(session));
  });
}
