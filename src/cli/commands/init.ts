import { type Command, Option } from 'commander';
import type { Session } from '../../workflow/session.ts';
import { type Answer, describe } from '../command.ts';

const MANUAL = {
  name: 'init',
  summary: 'Write b3ubot.yaml from what is detected',
  description:
    'Writes a short b3ubot.yaml that names the detected checks. A config is optional, and one that is there is never overwritten.',
  examples: ['b3ubot init', 'b3ubot init --ci github'],
} as const;

export function init(): Command {
  return describe(MANUAL)
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .addOption(
      new Option('--ci <system>', 'also write a workflow that runs the gates on each pull request').choices([
        'github',
      ]),
    )
    .action(async (folder: string | undefined, options: { json?: boolean; ci?: string }) => {
      const { inSession } = await import('../invoke.ts');
      const words = [`${folder ?? '.'}/`];
      await inSession({ words, options, lockAs: 'init' }, options.ci ? writeWorkflow : writeConfig);
    });
}

async function writeConfig(session: Session): Promise<Answer> {
  const { initiationJson } = await import('../../ui/setup-json.ts');
  const { initiationText } = await import('../../ui/terminal/setup-text.ts');
  const done = await (await import('../../workflow/init.ts')).init(session);
  return { outcome: 'green', json: initiationJson(done), text: (style) => initiationText(style, done) };
}

async function writeWorkflow(session: Session): Promise<Answer> {
  const { ciInitiationText } = await import('../../ui/terminal/setup-text.ts');
  const done = await (await import('../../workflow/ci/init-ci.ts')).initGitHub(session);
  const json = { ...done, config: done.config?.file ?? null };
  return { outcome: 'green', json, text: (style) => ciInitiationText(style, done) };
}
