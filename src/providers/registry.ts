import { CONFIG_FILE, type ProviderSettings } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { acpKind } from './acp/acp.ts';
import { aider } from './agents/aider.ts';
import { claude } from './agents/claude.ts';
import { codex } from './agents/codex.ts';
import { gemini } from './agents/gemini.ts';
import { opencode } from './agents/opencode.ts';
import { presetKind } from './agents/preset.ts';
import { anthropic, openai, openaiCompatible } from './api/vendors.ts';
import { command } from './command.ts';
import { human } from './human/human.ts';
import type { Availability, Kind, ProviderContext, Setup } from './kind.ts';
import { mock } from './mock.ts';
import type { Provider } from './provider.ts';

const PRESETS = [claude, codex, gemini, opencode, aider];

/** Every provider that works by its name alone. */
const BUILT_IN = new Map<string, Kind>([
  ...PRESETS.map((preset) => [preset.program, presetKind(preset)] as const),
  ...Object.entries({ anthropic, openai, human, mock }),
]);

/** Those, and the kinds that mean nothing without settings. */
const KINDS = new Map<string, Kind>([
  ...BUILT_IN,
  ['command', command],
  ['acp', acpKind(PRESETS)],
  ['openai-compatible', openaiCompatible],
]);

/** The settings that say what kind of provider an entry is. */
const KIND_KEYS = ['command', 'preset', 'api', 'acp', 'mock'] as const;

export async function chooseProvider(name: string, context: ProviderContext): Promise<Provider> {
  const setup = resolveSetup(name, context);
  return resolveKind(setup).create(setup);
}

/** A misspelt name is refused at once, and not hours later when it is needed. */
export function requireKnown(names: readonly string[], context: ProviderContext): void {
  for (const name of names) resolveKind(resolveSetup(name, context));
}

/** Which providers could be used here, the configured ones first. It runs nothing. */
export function surveyProviders(context: ProviderContext): ({ name: string } & Availability)[] {
  return namesIn(context).map((name) => {
    try {
      const setup = resolveSetup(name, context);
      return { name, ...resolveKind(setup).readiness(setup) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return { name, usable: false, detail: error.message };
    }
  });
}

function namesIn({ config }: ProviderContext): string[] {
  return [...new Set([...Object.keys(config.providers ?? {}), ...BUILT_IN.keys()])];
}

function resolveSetup(name: string, context: ProviderContext): Setup {
  const names = namesIn(context);
  if (names.includes(name)) return { ...context, name, settings: context.config.providers?.[name] ?? {} };
  throw new UsageError(
    `There is no provider called "${name}". The providers are: ${names.join(', ')}.`,
    `name one of those, or add yours under providers: in ${CONFIG_FILE}`,
  );
}

function resolveKind({ name, settings }: Setup): Kind {
  const next = `correct providers.${name} in ${CONFIG_FILE}`;
  const keys = KIND_KEYS.filter((key) => settings[key] !== undefined);
  const [key] = keys;
  const kind = key ? KINDS.get(settings.preset ?? settings.api ?? key) : BUILT_IN.get(name);
  if (!kind || keys.length > 1) {
    const has = keys.join(' and ') || 'none';
    throw new UsageError(
      `The provider ${name} needs exactly one of ${KIND_KEYS.join(', ')}. It has ${has}.`,
      next,
    );
  }
  const given = Object.keys(settings) as (keyof ProviderSettings)[];
  const unused = given.filter((setting) => setting !== key && !kind.takes.includes(setting));
  if (unused.length > 0) {
    const takes = kind.takes.join(', ') || 'no other settings';
    throw new UsageError(
      `The provider ${name} has no use for ${unused.join(', ')}. It takes ${takes}.`,
      next,
    );
  }
  return kind;
}
