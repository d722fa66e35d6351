import { posix } from 'node:path';
import * as z from 'zod/mini';
import { BUILT_IN_NAMES, builtInTier, type Check, defineCheck, TIERS } from '../check.ts';

export const CONFIG_FILE = 'b3ubot.yaml';
export const DEFAULT_MAX_REPAIRS = 2;

export const AGENT_PRESETS = ['claude', 'codex', 'gemini', 'opencode', 'aider'] as const;
export const MODEL_APIS = ['anthropic', 'openai', 'openai-compatible'] as const;
export const SANDBOX_MODES = ['off', 'auto', 'on'] as const;
export const REVIEW_MODES = ['off', 'verifier', 'full'] as const;

/** An optional key, with the text that editors show for it. */
function key<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  const optional = z.optional(schema);
  z.globalRegistry.add(optional, { description });
  return optional;
}

const text = z.string().check(z.minLength(1));
const texts = z.array(text);
const argv = z.array(z.string()).check(z.minLength(1));
const seconds = z.number().check(z.positive(), z.lte(86_400));

const checkSettings = z.strictObject({
  tier: key(z.enum(TIERS), 'T0 static, T1 suite, T2 script, T3 oracle. Gates run in this order.'),
  use: key(z.enum(BUILT_IN_NAMES), 'A built-in check.'),
  run: key(argv, 'Any other command, as a list of words. No shell reads it.'),
  args: key(z.array(z.string()), 'More arguments for the check.'),
  fix: key(argv, 'A command that mends what the check finds, such as a formatter. `verify` offers its diff.'),
  cwd: key(text, 'The folder to run in, from the workspace root.'),
  timeout: key(seconds, 'The time limit in seconds. 600 by default.'),
  report: key(text, 'The JUnit files that `run` writes: a path or glob from `cwd`.'),
  overlay: key(text, 'For T3: a folder of held-out files, laid over a scratch copy.'),
});

const providerSettings = z.strictObject({
  command: key(argv, 'A program that edits the folder it is started in. The prompt is on its stdin.'),
  preset: key(z.enum(AGENT_PRESETS), 'A coding agent that b3ubot knows how to start.'),
  api: key(z.enum(MODEL_APIS), 'A model API. The key comes from the environment.'),
  acp: key(argv, 'An agent that speaks the Agent Client Protocol: its program and arguments.'),
  mock: key(text, 'A file of scripted replies, from the workspace root.'),
  model: key(text, 'The model, for a preset, an API or an ACP agent.'),
  args: key(z.array(z.string()), 'More arguments for a preset.'),
  auth_method: key(text, 'Which of its ways to log in an ACP agent is to use.'),
  base_url: key(text, 'Where the API is served.'),
  key_env: key(text, 'The name of the variable that holds the API key.'),
  env: key(texts, 'Variables passed through to the provider.'),
  timeout: key(seconds, 'The time limit for one call, in seconds. 1800 by default.'),
  max_output_tokens: key(z.int().check(z.positive()), 'The longest reply of an API, in tokens.'),
  usd_per_million: key(
    z.strictObject({ input: z.number().check(z.gte(0)), output: z.number().check(z.gte(0)) }),
    'The price of a million tokens, for a provider that reports tokens but no cost.',
  ),
});
export type ProviderSettings = z.infer<typeof providerSettings>;

export const configSchema = z.strictObject({
  version: key(z.literal(1), 'The version of this format.'),
  checks: key(z.record(z.string(), checkSettings), 'With no step file, these are the gates.'),
  env: key(texts, 'Variables passed through to checks.'),
  allow: key(texts, 'More programs that a check may start, by base name.'),
  protect: key(texts, 'More paths that count as tests, as globs.'),
  setup: key(argv, 'Run before a pass when a lockfile changed.'),
  flaky: key(texts, 'Tests that may pass on their second try.'),
  sandbox: key(z.enum(SANDBOX_MODES), '`auto` confines old code and providers, and `on` every check too.'),
  sandbox_allow: key(texts, 'What confined runs may also use: `network`, and paths to write.'),
  hook: key(
    z.strictObject({
      gates: key(texts, 'A quicker set for the Stop hook.'),
      inherited: key(
        z.enum(['report', 'fix', 'allow']),
        'Failures from before the turn: tell the person (the default), hold the agent, or waive them.',
      ),
      push: key(
        z.enum(['unit', 'verified']),
        'When an agent may push only a verified tree: while a unit is open (the default), or always.',
      ),
    }),
    'Agent hooks.',
  ),
  provider: key(text, 'Who proposes changes: a name under `providers`, or a built-in one.'),
  drafter: key(text, 'Who drafts plans. The provider by default.'),
  repairer: key(
    texts.check(z.minLength(1)),
    'Who repairs. The provider by default. Of a list, each takes one repair, and the last takes the rest.',
  ),
  fallback: key(texts, 'Who takes over, in this order, when a provider is at its usage limit.'),
  max_wait: key(
    z.number().check(z.positive()),
    'The most seconds that --wait-for-limit waits for one call. 21600 by default.',
  ),
  providers: key(z.record(z.string(), providerSettings), 'Providers, by name.'),
  max_repairs: key(z.int().check(z.gte(0)), 'Repairs for each `verify`. 2 by default.'),
  isolate: key(
    z.boolean(),
    '`verify` and `run` work in a private worktree, and show one diff once it is green.',
  ),
  budget: key(
    z.strictObject({
      tokens: key(z.int().check(z.gte(0)), 'No call is made once this many tokens are spent.'),
      usd: key(z.number().check(z.gte(0)), 'No call is made once this much is spent.'),
    }),
    'What one command may spend, where the provider reports usage.',
  ),
  review: key(z.enum(REVIEW_MODES), 'What must follow green gates.'),
  reviewer: key(text, 'Who reviews. The provider by default.'),
});
export type Config = z.infer<typeof configSchema>;

/** The checks that a config declares, in its order. */
export function configuredChecks(config: Config): Check[] {
  return Object.entries(config.checks ?? {}).map(([name, { use, tier, cwd, ...settings }]) =>
    defineCheck({
      ...settings,
      name,
      use: use ?? 'command',
      tier: tier ?? (settings.overlay ? 'T3' : use ? builtInTier(use) : 'T1'),
      cwd: posix.join(cwd ?? '.', '.').replace(/\/$/, ''),
    }),
  );
}

/** The config's schema, for editors. */
export function configJsonSchema(): object {
  return { title: CONFIG_FILE, ...z.toJSONSchema(configSchema, { target: 'draft-7' }) };
}
