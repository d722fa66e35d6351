import * as z from 'zod/mini';
import { usageSchema } from '../../core/usage.ts';
import { addUsage } from '../report.ts';
import { agent, onEvent } from './preset.ts';

const item = z.discriminatedUnion('type', [
  z.object({ type: z.literal('agent_message'), text: z.string() }),
  z.object({ type: z.literal('command_execution'), command: z.string() }),
  z.object({
    type: z.literal('file_change'),
    changes: z.array(z.object({ kind: z.string(), path: z.string() })),
  }),
]);

const event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('item.completed'), item }),
  z.object({ type: z.literal('turn.completed'), usage: usageSchema }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
  // Often only a warning, such as a retry.
  z.object({ type: z.literal('error'), message: z.string() }),
]);

export const codex = agent({
  program: 'codex',
  install: 'npm install -g @openai/codex',
  needs: () => ['CODEX_HOME', 'CODEX_API_KEY', 'CODEX_CA_CERTIFICATE', 'OPENAI_*', 'AZURE_OPENAI_API_KEY'],
  form: ({ role }) => ({
    options: [
      ['exec'],
      ['--json'],
      ['--ephemeral'],
      ['--skip-git-repo-check'],
      ['--sandbox', role === 'review' ? 'read-only' : 'workspace-write'],
      // Flags that may be repeated are one word each, so that the user's add to them.
      ['--config=approval_policy="never"'],
      ['--disable=hooks'],
    ],
  }),
  reader: (transcript) =>
    onEvent(event, (heard) => {
      if (heard.type === 'turn.completed') transcript.usage = addUsage(transcript.usage, heard.usage);
      else if (heard.type === 'turn.failed') transcript.failure = heard.error.message;
      else if (heard.type === 'error') transcript.show(heard.message);
      else if (heard.item.type === 'command_execution') transcript.show(heard.item.command);
      else if (heard.item.type === 'file_change') {
        for (const { kind, path } of heard.item.changes) transcript.show(`${kind} ${path}`);
      } else {
        transcript.answer = heard.item.text;
        transcript.show(heard.item.text);
      }
    }),
});
