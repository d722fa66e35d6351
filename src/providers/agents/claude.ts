import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { parseJson } from '../../store/stored.ts';
import type { Setup } from '../kind.ts';
import { toolActivity } from '../progress.ts';
import type { Preset } from './preset.ts';
import { onEvent } from './preset.ts';
import { cloudVariables, readSettingsFile } from './profile.ts';

const block = z.object({
  text: z.optional(z.string()),
  name: z.optional(z.string()),
  input: z.optional(z.unknown()),
});
const tokens = z._default(z.number(), 0);

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('assistant'), message: z.object({ content: z.array(block) }) }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({
      status: z.string(),
      resetsAt: z.optional(z.number()),
      isUsingOverage: z.optional(z.boolean()),
    }),
  }),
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

/** The settings that say which model is reached, and how. */
const accessSettings = z.object({
  env: z.optional(z.record(z.string(), z.unknown())),
  model: z.optional(z.string()),
  apiKeyHelper: z.optional(z.string()),
  awsAuthRefresh: z.optional(z.string()),
  awsCredentialExport: z.optional(z.string()),
});
type AccessSettings = z.infer<typeof accessSettings>;

const LOCAL_SETTINGS = '.claude/settings.local.json';
const CLOUD_SWITCHES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

export const claude: Preset = {
  program: 'claude',
  install: 'npm install -g @anthropic-ai/claude-code',
  login: () => 'run `claude` and log in, or check ANTHROPIC_API_KEY',
  needs: (setup) => [
    ...['ANTHROPIC_*', 'CLAUDE_CONFIG_DIR', 'CLAUDE_CODE_OAUTH_TOKEN', 'CLAUDE_CODE_CLIENT_*'],
    ...['CLAUDE_CODE_USE_*', 'CLAUDE_CODE_SKIP_*', 'CLAUDE_CODE_MAX_*', 'CLAUDE_CODE_DISABLE_*'],
    ...['DISABLE_TELEMETRY', 'DISABLE_ERROR_REPORTING', 'DISABLE_AUTOUPDATER', 'ENABLE_CLAUDEAI_MCP_SERVERS'],
    ...cloudVariables(readCloudSwitches(setup)),
  ],
  leftovers: [LOCAL_SETTINGS],
  notice: (setup) =>
    setup.shell.ANTHROPIC_API_KEY && readCloudSwitches(setup).length === 0
      ? 'ANTHROPIC_API_KEY is set, so Claude Code bills that key and not a subscription.'
      : undefined,
  options: (setup, { role, tmp }) => [
    ['--print'],
    ['--output-format', 'stream-json'],
    ['--verbose'],
    ['--no-session-persistence'],
    ['--settings', writeSettings(setup, tmp)],
    ...(role === 'review'
      ? ([['--safe-mode'], ['--tools', 'Read,Grep,Glob'], ['--permission-mode', 'dontAsk']] as const)
      : ([['--permission-mode', 'acceptEdits']] as const)),
  ],
  reader: (output) =>
    onEvent(eventSchema, (event) => {
      if (event.type === 'assistant') {
        for (const { text = '', name, input } of event.message.content) {
          output.show(name ? toolActivity(name, input) : text);
          // It is at work again, perhaps with another model.
          if (name) output.limit = undefined;
        }
        return;
      }
      if (event.type === 'rate_limit_event') {
        const { status, resetsAt, isUsingOverage } = event.rate_limit_info;
        const limit = { said: '', resetsAt: resetsAt ? new Date(resetsAt * 1000) : undefined };
        output.limit = status === 'rejected' && !isUsingOverage ? limit : undefined;
        return;
      }
      const { result, usage } = event;
      if (output.limit) output.limit.said = result ?? '';
      output.answer = result ?? '';
      if (event.is_error) output.failure = result ?? event.subtype ?? '';
      output.usage = usage && {
        input_tokens: usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens,
        output_tokens: usage.output_tokens,
        usd: event.total_cost_usd,
      };
    }),
};

function readAccessSettings(folder: string | undefined, path: string): AccessSettings {
  return accessSettings.safeParse(parseJson(readSettingsFile(folder, path))).data ?? {};
}

/** The switches that are on, in the shell or in any of its settings files. */
function readCloudSwitches({ shell, workspace }: Setup): string[] {
  const files = [
    shell.CLAUDE_CONFIG_DIR
      ? readAccessSettings(shell.CLAUDE_CONFIG_DIR, 'settings.json')
      : readAccessSettings(shell.HOME, '.claude/settings.json'),
    readAccessSettings(workspace, '.claude/settings.json'),
    readAccessSettings(workspace, LOCAL_SETTINGS),
  ];
  const variables: Record<string, unknown> = Object.assign({}, shell, ...files.map(({ env }) => env));
  return CLOUD_SWITCHES.filter((name) => /^(?:1|true|yes|on)$/i.test(String(variables[name])));
}

/** The copy lacks the local settings. They go in a file, since they may hold a key and a command line is public. */
function writeSettings({ workspace }: Setup, folder: string): string {
  const path = join(folder, 'settings.json');
  writeFileSync(
    path,
    JSON.stringify({ ...readAccessSettings(workspace, LOCAL_SETTINGS), disableAllHooks: true }),
  );
  return path;
}
