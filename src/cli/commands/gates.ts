import { dirname } from 'node:path';
import type { Command } from 'commander';
import { describe } from '../command.ts';

const MANUAL = {
  name: 'gates',
  summary: 'List the gates without running them',
  description:
    'Lists the gates (the checks that decide whether work is done) of a step file. With no file: those of the open unit, else of b3ubot.yaml, else the detected ones.',
  examples: ['b3ubot gates', 'b3ubot gates steps/step.1.txt --json'],
} as const;

export function gates(): Command {
  return describe(MANUAL)
    .argument('[file]', 'a step file, a unit or a workspace')
    .action(async (word: string | undefined, options: { json?: boolean }) => {
      const { inSession } = await import('../invoke.ts');
      const { gateListJson } = await import('../../ui/json.ts');
      const { gateListText } = await import('../../ui/terminal/status-text.ts');
      const { listGates, stepFileNamed } = await import('../../workflow/list-gates.ts');
      const file = word === undefined ? undefined : stepFileNamed(word);
      const words = file ? [`${dirname(file).replace(/\/steps$/, '')}/`] : word === undefined ? [] : [word];
      await inSession({ words, options }, async (session) => {
        const list = await listGates(session, file);
        return { outcome: 'green', json: gateListJson(list), text: () => gateListText(list) };
      });
    });
}
