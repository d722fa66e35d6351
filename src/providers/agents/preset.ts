import type * as z from 'zod/mini';
import type { Usage } from '../../core/usage.ts';
import type { Environment } from '../../os/exec.ts';
import type { Kind, Setup } from '../kind.ts';
import { programReadiness, runProgram } from '../program.ts';
import { reportUsage, showActivity } from '../progress.ts';
import type { ProviderReply, Request } from '../provider.ts';

/** Proxies, the desktop keyring that may hold a login, and the user's wish not to be tracked. */
const EVERY_AGENT_NEEDS = [
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
  ...['DBUS_SESSION_BUS_ADDRESS', 'DO_NOT_TRACK'],
];

/** For the agents that work with any vendor's model. */
export const VENDOR_VARIABLES = [
  ...['ANTHROPIC_*', 'OPENAI_*', 'GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'OPENROUTER_API_KEY'],
  ...[
    'DEEPSEEK_API_KEY',
    'GROQ_API_KEY',
    'MISTRAL_API_KEY',
    'XAI_API_KEY',
    'OLLAMA_*',
    'AWS_PROFILE',
    'AWS_REGION',
  ],
];

/** What an agent's output has told so far. */
interface AgentOutput {
  answer: string;
  failure?: string;
  usage?: Usage;
  show(activity: string): void;
}

/** A flag with its value. The config's `args:` replace it by naming the same flag. */
type Option = readonly [flag: string, value?: string];

/** How to run one coding agent with nobody watching. */
interface Preset {
  program: string;
  install: string;
  /** The variables of the user's shell that it gets. */
  needs(shell: NodeJS.ProcessEnv): string[];
  leftovers?: readonly string[];
  /** The read-only form for a review, else the editing form. */
  form(request: Request): { options: Option[]; env?: Environment };
  /** Gives the function that reads each line of the agent's output. */
  reader(output: AgentOutput): (line: string) => void;
}

export function agent(preset: Preset): Kind {
  return {
    takes: ['model', 'args', 'env', 'timeout', 'usd_per_million'],
    readiness: (setup) => programReadiness(setup, preset.program),
    create: (setup) => ({
      name: setup.name,
      label: setup.name,
      leftovers: preset.leftovers ?? [],
      call: (request) => runAgent(preset, setup, request),
    }),
  };
}

/** Reads JSON lines. Agents add events with every release, so one that `schema` does not know is passed over. */
export function onEvent<T>(schema: z.ZodMiniType<T>, handle: (event: T) => void): (line: string) => void {
  return (line) => {
    const event = schema.safeParse(parseJsonLine(line));
    if (event.success) handle(event.data);
  };
}

function runAgent(preset: Preset, setup: Setup, request: Request): Promise<ProviderReply> {
  const { model, args = [] } = setup.settings;
  const { options, env } = preset.form(request);
  const overridden = new Set(args.map((word) => word.split('=')[0]));
  const kept = [...options, ...(model ? [['--model', model]] : [])].filter(([flag]) => !overridden.has(flag));
  const output: AgentOutput = { answer: '', show: (activity) => showActivity(request, activity) };
  return runProgram(setup, request, {
    argv: [preset.program, ...kept.flat().filter((word) => word !== undefined), ...args],
    needs: [...EVERY_AGENT_NEEDS, ...preset.needs(setup.shell)],
    env,
    install: preset.install,
    onLine: preset.reader(output),
    outcome() {
      if (output.usage) reportUsage(setup, request, output.usage);
      return { text: output.answer, failure: output.failure };
    },
  });
}

function parseJsonLine(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}
