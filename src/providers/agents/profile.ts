import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { tolerating } from '../../core/errors.ts';
import type { Environment } from '../../os/exec.ts';
import { readText } from '../../os/files.ts';
import { isListed } from '../environment.ts';
import type { Setup } from '../kind.ts';
import type { ProgramResult, ProviderProgram } from '../program.ts';
import { runProgram } from '../program.ts';
import type { Provider, Request } from '../provider.ts';

/** Proxies, the desktop keyring that may hold a login, and the user's wish not to be tracked. */
const EVERY_AGENT_NEEDS = [
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
  ...['NODE_USE_ENV_PROXY', 'DBUS_SESSION_BUS_ADDRESS', 'DO_NOT_TRACK'],
];

/** For the agents that work with any vendor's model. */
export const VENDOR_VARIABLES = [
  ...['ANTHROPIC_*', 'OPENAI_*', 'GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'OPENROUTER_API_KEY'],
  ...['DEEPSEEK_API_KEY', 'GROQ_API_KEY', 'MISTRAL_API_KEY', 'XAI_API_KEY', 'OLLAMA_*'],
];

const CLOUDS: [name: RegExp, variables: string[]][] = [
  [/bedrock/i, ['AWS_*']],
  [/vertex/i, ['CLOUD_ML_REGION', 'CLOUDSDK_*', 'GOOGLE_*', 'VERTEX_*', 'VERTEXAI_*']],
  [/azure|foundry/i, ['AZURE_*']],
];

/** What is known of one coding agent, whether its preset starts it or it is spoken to over ACP. */
export interface AgentProfile {
  program: string;
  /** What to do when it refuses the login with these words. */
  login(said: string): string;
  /** The variables of the user's shell that it gets. */
  needs(setup: Setup): string[];
  leftovers?: readonly string[];
  /** Throws a `UsageError` when the setup cannot be used. */
  validate?(setup: Setup): void;
  notice?(setup: Setup): string | undefined;
  /** Variables beyond the shell's. */
  environment?(setup: Setup, request: Request): Environment;
  /** Looks at the copy. The function that it gives takes back what the agent changed for its own sake. */
  watch?(folder: string): () => void;
}

/** A cloud's keys open far more than a model, so they are passed only where `choices` name that cloud. */
export function cloudVariables(choices: readonly (string | undefined)[]): string[] {
  const chosen = CLOUDS.filter(([name]) => choices.some((choice) => choice && name.test(choice)));
  return ['AWS_PROFILE', 'AWS_REGION', ...chosen.flatMap(([, variables]) => variables)];
}

/** The model that `model:` or `args:` name. */
export function configuredModel({ settings: { model, args = [], acp = [] } }: Setup): string | undefined {
  return /(?:^| )(?:--model|-m)[ =](\S+)/.exec([...acp, ...args].join(' '))?.[1] ?? model;
}

/** An agent's settings file, which git often ignores and the copy then lacks. */
export function readSettingsFile(folder: string | undefined, path: string): string {
  const file = folder && join(folder, path);
  return (file && tolerating(['EISDIR', 'ENOTDIR', 'EACCES'], () => readText(file))) || '';
}

/** The variables of a `.env` file of the workspace. */
export function readDotenv({ workspace }: Setup, path: string): NodeJS.ProcessEnv {
  return { ...parseEnv(readSettingsFile(workspace, path)) };
}

/** Of a `.env` file, an agent gets only what it would get of the shell. */
export function pickVariables(variables: NodeJS.ProcessEnv, needs: readonly string[]): Environment {
  const entries = Object.entries(variables).flatMap(([name, value]) =>
    value !== undefined && isListed(name, needs) ? [[name, value] as const] : [],
  );
  return Object.fromEntries(entries);
}

/** Runs an agent with all that its profile asks for. */
export async function runAgentProgram(
  profile: AgentProfile | undefined,
  setup: Setup,
  request: Request,
  program: ProviderProgram,
): Promise<ProgramResult> {
  const restore = profile?.watch?.(request.folder);
  const result = await runProgram(setup, request, {
    ...program,
    needs: [...EVERY_AGENT_NEEDS, ...(profile?.needs(setup) ?? [])],
    env: profile?.environment?.(setup, request),
  });
  restore?.();
  return result;
}

/** The provider of an agent that `call` runs. */
export function agentProvider(
  profile: AgentProfile | undefined,
  setup: Setup,
  call: Provider['call'],
): Provider {
  profile?.validate?.(setup);
  const { name } = setup;
  return { name, label: name, leftovers: profile?.leftovers ?? [], notice: profile?.notice?.(setup), call };
}
