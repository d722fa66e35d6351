import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { UsageError } from '../../core/errors.ts';
import { readStats } from '../../os/files.ts';
import { describesLimit } from '../errors.ts';
import type { Setup } from '../kind.ts';
import { settingPath } from '../kind.ts';
import { addUsage, toolActivity } from '../progress.ts';
import type { Preset } from './preset.ts';
import { onEvent } from './preset.ts';
import { cloudVariables, configuredModel, readSettingsFile, VENDOR_VARIABLES } from './profile.ts';

const tokens = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cache: z.object({ read: z.number(), write: z.number() }),
});

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('step_start') }),
  z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
  z.object({
    type: z.literal('tool_use'),
    part: z.object({ tool: z.string(), state: z.object({ input: z.optional(z.unknown()) }) }),
  }),
  z.object({
    type: z.literal('step_finish'),
    part: z.object({ reason: z.optional(z.string()), cost: z.number(), tokens }),
  }),
  z.object({
    type: z.literal('error'),
    error: z.object({ name: z.string(), data: z.optional(z.object({ message: z.optional(z.string()) })) }),
  }),
]);

const CONFIG_FILES = ['opencode.json', 'opencode.jsonc'];
const PROJECT_CONFIGS = CONFIG_FILES.flatMap((name) => [name, `.opencode/${name}`]);
const ADDED_SCHEMA = '\n  "$schema": "https://opencode.ai/config.json",';

/** An agent's own rules beat the global ones, so a review gets an agent of its own. */
const REVIEWER = 'b3ubot-review';
const READ_ONLY = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', list: 'allow' };

/** It retries a refused request in silence, for as long as the server asks. Only its log tells. */
const LOGGED_ERROR = /message="stream error".* small=false .*error\.error="(.*)"/;

export const opencode: Preset = {
  program: 'opencode',
  install: 'npm install -g opencode-ai',
  login: () => 'run `opencode auth login`',
  needs: (setup) => [
    ...VENDOR_VARIABLES,
    ...['OPENCODE_API_KEY', 'OPENCODE_CONFIG*', 'OPENCODE_DISABLE_*'],
    ...cloudVariables([readModel(setup)?.split('/')[0]]),
  ],
  leftovers: [
    '.git/opencode',
    '.opencode/{.gitignore,package.json,package-lock.json,bun.lock,node_modules/**}',
  ],
  validate(setup) {
    if (readModel(setup)) return;
    throw new UsageError(
      `The provider ${setup.name} needs a model, or opencode may send your code to a free hosted one.`,
      `set ${settingPath(setup, 'model')} in ${CONFIG_FILE} to one that \`opencode models\` lists`,
    );
  },
  environment(setup, { role }) {
    const given = Object(parse(setup.shell.OPENCODE_CONFIG_CONTENT ?? ''));
    const reviewer = {
      agent: { [REVIEWER]: { mode: 'primary', permission: READ_ONLY } },
      default_agent: REVIEWER,
    };
    // The file that names the model may be one that the copy lacks.
    const config = { ...given, model: readModel(setup), ...(role === 'review' && reviewer) };
    return { OPENCODE_CONFIG_CONTENT: JSON.stringify(config) };
  },
  watch(folder) {
    const lacking = PROJECT_CONFIGS.filter((path) => !readSettingsFile(folder, path).includes('"$schema"'));
    return () => {
      for (const path of lacking.filter((name) => readStats(join(folder, name))?.isFile())) {
        const text = readSettingsFile(folder, path);
        if (text.includes(ADDED_SCHEMA)) writeFileSync(join(folder, path), text.replace(ADDED_SCHEMA, ''));
      }
    };
  },
  options(_setup, { role, folder }) {
    return [
      ['run'],
      ['--format', 'json'],
      ['--dir', folder],
      ['--print-logs'],
      ['--log-level', 'ERROR'],

      ...(role === 'review' ? ([['--agent', REVIEWER]] as const) : []),
    ];
  },
  errorReader: (output) => (line) => {
    const [, said] = LOGGED_ERROR.exec(line) ?? [];
    if (said) output.show(said);
    if (said && describesLimit(said)) output.limit = { said };
  },
  reader: (output) =>
    onEvent(eventSchema, (event) => {
      if (event.type !== 'error') output.limit = undefined;
      if (event.type === 'step_start') return;
      if (event.type === 'error') output.failure = event.error.data?.message ?? event.error.name;
      else if (event.type === 'tool_use') output.show(toolActivity(event.part.tool, event.part.state.input));
      else if (event.type === 'text') {
        output.answer = event.part.text;
        output.show(event.part.text);
      } else {
        // After an overflow it reports an error, shortens the conversation and goes on, yet exits 1.
        if (output.failure !== undefined && event.part.reason !== 'tool-calls') {
          output.failure = undefined;
          output.recovered = true;
        }
        const { input, output: written, reasoning, cache } = event.part.tokens;
        output.usage = addUsage(output.usage, {
          input_tokens: input + cache.read + cache.write,
          output_tokens: written + reasoning,
          // It reports 0 for a model whose price it does not know.
          usd: event.part.cost || undefined,
        });
      }
    }),
};

/** The model that the person has named, here or in opencode's own config. */
function readModel(setup: Setup): string | undefined {
  const { shell, workspace } = setup;
  const configs = shell.XDG_CONFIG_HOME ?? (shell.HOME && join(shell.HOME, '.config'));
  const texts = [
    shell.OPENCODE_CONFIG_CONTENT ?? '',
    ...PROJECT_CONFIGS.map((path) => readSettingsFile(workspace, path)),
    readSettingsFile(shell.OPENCODE_CONFIG, ''),
    ...CONFIG_FILES.map((name) => readSettingsFile(configs, `opencode/${name}`)),
  ];
  const models = texts.map((text): unknown => Object(parse(text)).model);
  return configuredModel(setup) ?? models.find((model) => typeof model === 'string');
}
