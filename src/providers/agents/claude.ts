import * as z from 'zod/mini';
import { toolActivity } from '../progress.ts';
import { agent, onEvent } from './preset.ts';

const block = z.object({
  text: z.optional(z.string()),
  name: z.optional(z.string()),
  input: z.optional(z.unknown()),
});
const tokens = z._default(z.number(), 0);

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant'), message: z.object({ content: z.array(block) }) }),
  z.object({
    type: z.literal('result'),
    subtype: z.optional(z.string()),
    is_error: z.optional(z.boolean()),
    result: z.optional(z.string()),
    total_cost_usd: z.optional(z.number()),
    usage: z.optional(
      z.object({
        input_tokens: tokens,
        cache_creation_input_tokens: tokens,
        cache_read_input_tokens: tokens,
        output_tokens: tokens,
      }),
    ),
  }),
]);

export const claude = agent({
  program: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  needs: (shell) => [
    ...['ANTHROPIC_*', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_OAUTH_TOKEN', 'CLAUDE_CODE_CLIENT_*'],
    ...['CLAUDE_CODE_USE_*', 'CLAUDE_CODE_SKIP_*', 'CLAUDE_CODE_MAX_*', 'CLAUDE_CODE_DISABLE_*'],
    ...['DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DISABLE_AUTOUPDATER', 'ENABLE_CLAUDEAI_MCP_SERVERS'],
    ...(shell.CLAUDE_CODE_USE_BEDROCK ? ['AWS_*'] : ['AWS_PROFILE', 'AWS_REGION']),
    ...(shell.CLAUDE_CODE_USE_VERTEX ? ['CLOUD_ML_REGION', 'CLOUDSDK_*', 'GOOGLE_*', 'VERTEX_*'] : []),
    ...(shell.CLAUDE_CODE_USE_FOUNDRY ? ['AZURE_*'] : []),
  ],
  leftovers: ['.claude/settings.local.json'],
  form: ({ role }) => ({
    options: [
      ['--print'],
      ['--output-format', 'stream-json'],
      ['--verbose'],
      ['--no-session-persistence'],
      ...(role === 'review'
        ? ([['--safe-mode'], ['--tools', 'Read,Grep,Glob'], ['--permission-mode', 'dontAsk']] as const)
        : ([
            ['--permission-mode', 'acceptEdits'],
            ['--settings', '{"disableAllHooks":true}'],
          ] as const)),
    ],
  }),
  reader: (output) =>
    onEvent(eventSchema, (event) => {
      if (event.type === 'assistant') {
        for (const { text = '', name, input } of event.message.content) {
          output.show(name ? toolActivity(name, input) : text);
        }
        return;
      }
      const { result, usage } = event;
      output.answer = result ?? '';
      if (event.is_error) output.failure = result ?? event.subtype ?? '';
      output.usage = usage && {
        input_tokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
        output_tokens: usage.output_tokens,
        usd: event.total_cost_usd,
      };
    }),
});
