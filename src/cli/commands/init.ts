import type { Command } from 'commander';
import { describe } from '../command.ts';

const MANUAL = {
  name: 'init',
  summary: 'Write b3ubot.yaml from what is detected',
  description:
    'Writes a short b3ubot.yaml that names the detected checks. A config is optional, and one that is there is never overwritten.',
  examples: ['b3ubot init'],
} as const;

export function init(): Command {
  return describe(MANUAL)
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .action(async (folder: string | undefined, options: { json?: boolean }) => {
      const { inSession } = await import('../invoke.ts');
      const { initiationJson } = await import('../../ui/setup-json.ts');
      const { initiationText } = await import('../../ui/terminal/setup-text.ts');
      const workflow = await import('../../workflow/init.ts');
      await inSession({ words: [`${folder ?? '.'}/`], options, lockAs: 'init' }, async (session) => {
        const done = workflow.init(session);
        return { outcome: 'green', json: initiationJson(done), text: (style) => initiationText(style, done) };
      });
    });
}
