import type { Command } from 'commander';
import type { Options } from '../../session/events.ts';
import { describe } from '../command.ts';

const RESTORE = {
  name: 'restore',
  summary: 'Bring back work that an agent destroyed',
  description:
    'The hooks save the working tree before each turn, and before an agent runs git reset, clean, checkout, restore or stash. Alone, this lists those snapshots, and with --yes it brings back your uncommitted work that the last turn destroyed. With a snapshot, it shows the diff and brings back its files. A restore is a snapshot too, so it can be undone.',
  examples: [
    'b3ubot restore',
    'b3ubot restore --yes',
    'b3ubot restore 12 --diff',
    'b3ubot restore 12 src/app.ts --yes',
  ],
  flags: ['yes'],
} as const;

export function restore(): Command {
  return describe(RESTORE)
    .argument('[snapshot]', 'its number in the list')
    .argument('[paths...]', 'only these files or folders')
    .option('--diff', 'show what would change, and change nothing')
    .option('--all', 'list every snapshot, not only the latest')
    .action(
      async (
        first: string | undefined,
        rest: string[],
        options: Options & { diff?: boolean; all?: boolean },
      ) => {
        const { inSession } = await import('../invoke.ts');
        const { restoreJson, restoreText } = await import('../terminal/restore-text.ts');
        const workflow = await import('../../hooks/snapshots/restore.ts');
        const snapshot = /^\d{1,9}$/.test(first ?? '') ? Number(first) : undefined;
        const paths = first === undefined || snapshot !== undefined ? rest : [first, ...rest];
        await inSession({ words: [], options }, async (session) => {
          const result = await workflow.restore(session, { ...options, snapshot, paths });
          return {
            outcome: result.outcome,
            json: restoreJson(result),
            text: (style) => restoreText(style, result),
          };
        });
      },
    );
}
