import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { usageSchema } from '../../core/usage.ts';
import { toolActivity } from '../progress.ts';
import type { Preset } from './preset.ts';
import { onEvent } from './preset.ts';
import { pickVariables, readDotenv } from './profile.ts';

/** Plan mode would be no guard: with nobody to ask, leaving it allows every tool. */
const READ_ONLY_POLICY = `[[rule]]
toolName = ["write_file", "replace", "run_shell_command", "enter_plan_mode", "exit_plan_mode"]
decision = "deny"
priority = 999
`;

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
  z.object({ type: z.literal('tool_use'), tool_name: z.string(), parameters: z.optional(z.unknown()) }),
  z.object({ type: z.literal('error'), message: z.string() }),
  z.object({
    type: z.literal('result'),
    error: z.optional(z.object({ type: z._default(z.string(), ''), message: z.string() })),
    stats: z.optional(usageSchema),
  }),
]);

export const gemini: Preset = {
  program: 'gemini',
  install: 'npm install -g @google/gemini-cli',
  login: (said) =>
    said.includes('IneligibleTier')
      ? 'Google ended personal logins for Gemini CLI on 2026-06-18: set GEMINI_API_KEY and choose it under /auth in `gemini`'
      : 'check GEMINI_API_KEY, or /auth in `gemini`',
  needs: () => ['GEMINI_*', 'GOOGLE_*', 'CLOUDSDK_*'],
  environment: (setup) =>
    pickVariables({ ...readDotenv(setup, '.env'), ...readDotenv(setup, '.gemini/.env'), ...setup.shell }, [
      'GEMINI_API_KEY',
      'GEMINI_MODEL',
      'GOOGLE_API_KEY',
      'GOOGLE_CLOUD_*',
      'GOOGLE_GENAI_*',
    ]),
  options: (_setup, { role, tmp }) => [
    ['--output-format', 'stream-json'],
    ['--skip-trust'],
    role === 'review' ? [`--policy=${readOnlyPolicy(tmp)}`] : ['--approval-mode', 'auto_edit'],
  ],
  reader: (output) =>
    onEvent(eventSchema, (event) => {
      if (event.type === 'message') output.answer += event.content;
      else if (event.type === 'error') output.show(event.message);
      else if (event.type === 'tool_use') {
        // Text comes in pieces, and what came before a tool is not the answer.
        output.show(output.answer);
        output.answer = '';
        output.show(toolActivity(event.tool_name, event.parameters));
      } else {
        output.failure = event.error?.message;
        output.usage = event.stats;
        if (event.error?.type.endsWith('QuotaError')) output.limit = { said: event.error.message };
      }
    }),
};

function readOnlyPolicy(folder: string): string {
  const path = join(folder, 'read-only.toml');
  writeFileSync(path, READ_ONLY_POLICY);
  return path;
}
