import type * as z from 'zod/mini';
import { EnvironmentError } from '../../core/errors.ts';
import type { Usage } from '../../core/usage.ts';
import { parseJson } from '../../store/stored.ts';
import { describesLimit, describesLogin, limitError, loginError, SMALLER_TASK } from '../errors.ts';
import type { Kind, Setup } from '../kind.ts';
import type { ProgramResult } from '../program.ts';
import { exitError, hasSucceeded, lastWords, programReadiness } from '../program.ts';
import { reportUsage, showActivity } from '../progress.ts';
import type { ProviderReply, Request } from '../provider.ts';
import { parseReply } from '../provider.ts';
import type { AgentProfile } from './profile.ts';
import { agentProvider, runAgentProgram } from './profile.ts';

/** An agent that has met a limit and says no more for this long is asleep until the reset. */
const LIMIT_PATIENCE_MS = 90_000;

/** What an agent's output has told so far. */
interface AgentOutput {
  answer: string;
  failure?: string;
  /** It has got over its failure, whatever its exit code says. */
  recovered?: boolean;
  /** Its reply was cut off, so its edits may be half made. */
  cutOff?: boolean;
  /** The usage limit that it has met, and not got past. */
  limit?: { said: string; resetsAt?: Date };
  usage?: Usage;
  show(activity: string): void;
}

/** A flag with its value. The config's `args:` replace it by naming the same flag. */
export type AgentOption = readonly [flag: string, value?: string];

/** How to run one coding agent with nobody watching. */
export interface Preset extends AgentProfile {
  install: string;
  /** The read-only form for a review, else the editing form. */
  options(setup: Setup, request: Request): AgentOption[];
  /** These give the functions that read each line of its standard output and error. */
  reader(output: AgentOutput): (line: string) => void;
  errorReader?(output: AgentOutput): (line: string) => void;
}

export function presetKind(preset: Preset): Kind {
  return {
    takes: ['model', 'args', 'env', 'timeout', 'usd_per_million'],
    readiness(setup) {
      const found = programReadiness(setup, preset.program);
      if (found.usable) preset.validate?.(setup);
      const notice = found.usable && preset.notice?.(setup);
      return notice ? { usable: true, detail: `${found.detail}. ${notice}` } : found;
    },
    create: (setup) => agentProvider(preset, setup, (request) => runAgent(preset, setup, request)),
  };
}

/** Reads JSON lines. Agents add events with every release, so one that `schema` does not know is passed over. */
export function onEvent<T>(schema: z.ZodMiniType<T>, handle: (event: T) => void): (line: string) => void {
  return (line) => {
    const event = schema.safeParse(parseJson(line));
    if (event.success) handle(event.data);
  };
}

async function runAgent(preset: Preset, setup: Setup, request: Request): Promise<ProviderReply> {
  const output: AgentOutput = { answer: '', show: (activity) => showActivity(request, activity) };
  const asleep = new AbortController();
  let patience: NodeJS.Timeout | undefined;
  const watching =
    (read: (line: string) => void) =>
    (line: string): void => {
      read(line);
      if (output.limit) {
        patience ??= setTimeout(() => asleep.abort(), LIMIT_PATIENCE_MS);
      } else {
        clearTimeout(patience);
        patience = undefined;
      }
    };
  const result = await runAgentProgram(preset, setup, request, {
    argv: commandLine(preset, setup, request),
    input: request.prompt,
    install: preset.install,
    stop: asleep.signal,
    onLine: watching(preset.reader(output)),
    onErrorLine: preset.errorReader && watching(preset.errorReader(output)),
  }).finally(() => clearTimeout(patience));

  if (output.usage) reportUsage(setup, request, output.usage);
  const ended = hasSucceeded(result) || (output.recovered && result.ending.kind === 'exited');
  if (ended && output.failure === undefined) return parseReply(output.answer);
  throw agentError(preset, setup, request, output, result);
}

function commandLine(preset: Preset, setup: Setup, request: Request): string[] {
  const { model, args = [] } = setup.settings;
  const overridden = new Set(args.map((word) => word.split('=')[0]));
  const options = [...preset.options(setup, request), ...(model ? [['--model', model]] : [])];
  const kept = options.filter(([flag]) => !overridden.has(flag));
  return [preset.program, ...kept.flat().filter((word) => word !== undefined), ...args];
}

function agentError(
  preset: Preset,
  setup: Setup,
  request: Request,
  { answer, failure, cutOff, limit }: AgentOutput,
  { ending, stderr }: ProgramResult,
): EnvironmentError {
  if (limit) return limitError(setup, lastWords(request, limit.said), limit.resetsAt);
  // Only the agent's own report names the cause. The model's answer may be about limits or logins too.
  const unstacked = stderr.replace(/^\s+at .*\n/gm, '');
  const report = lastWords(request, failure ?? (ending.kind === 'exited' && !answer ? unstacked : ''));
  if (cutOff)
    return new EnvironmentError(
      `The reply of ${setup.name} was cut off, so none of it is used: ${report}`,
      SMALLER_TASK,
    );
  if (describesLimit(report)) return limitError(setup, report);
  if (describesLogin(report)) return loginError(setup, report, preset.login(report));
  return exitError(setup, ending, report || lastWords(request, `${answer.trimEnd()}\n${stderr}`));
}
