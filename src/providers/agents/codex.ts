import * as z from 'zod/mini';
import { usageSchema } from '../../core/usage.ts';
import { addUsage } from '../progress.ts';
import type { Preset } from './preset.ts';
import { onEvent } from './preset.ts';

const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), command: z.string() }),
  z.object({
    type: z.literal('file_change'),
    changes: z.array(z.object({ kind: z.string(), path: z.string() })),
  }),
]);

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('item.completed'), item }),
  z.object({ type: z.literal('turn.completed'), usage: usageSchema }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  // Often only a warning, such as a retry.
  z.object({ type: z.literal('error'), message: z.string() }),
]);

export const codex: Preset = {
  program: 'codex',
  install: 'npm install -g @openai/codex',
  login: () => 'run `codex login`, or check CODEX_API_KEY',
  needs: () => [
    'CODEX_HOME',
    'CODEX_API_KEY',
    'CODEX_ACCESS_TOKEN',
    'CODEX_CA_CERTIFICATE',
    'OPENAI_*',
    'AZURE_OPENAI_API_KEY',
  ],
  options: (_setup, { role }) => [
    ['exec'],
    ['--json'],
    ['--ephemeral'],
    ['--skip-git-repo-check'],
    ['--sandbox', role === 'review' ? 'read-only' : 'workspace-write'],
    // Flags that may be repeated are one word each, so that the user's add to them.
    ['--config=approval_policy="never"'],
    ['--disable=hooks'],
  ],
  reader: (output) =>
    onEvent(eventSchema, (event) => {
      if (event.type === 'turn.completed') output.usage = addUsage(output.usage, event.usage);
      else if (event.type === 'turn.failed') output.failure = event.error.message;
      else if (event.type === 'error') output.show(event.message);
      else if (event.item.type === 'command_execution') output.show(event.item.command);
      else if (event.item.type === 'file_change') {
        for (const { kind, path } of event.item.changes) output.show(`${kind} ${path}`);
      } else {
        output.answer = event.item.text;
        output.show(event.item.text);
      }
    }),
};
