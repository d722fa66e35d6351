import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { EnvironmentError } from '../core/errors.ts';
import type { Environment, ProcessEnding } from '../os/exec.ts';
import { readStats } from '../os/files.ts';
import { readBlocks } from '../os/lines.ts';
import { findProgram } from '../os/programs.ts';
import { type Availability, type Setup, timedOut, timeLimitSeconds } from './kind.ts';
import { NO_REASON, type ProviderReply, parseReply, type Request } from './provider.ts';

/** What any program needs to find itself, its settings and the user's language. */
const BASICS = [
  ...['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TMPDIR', 'TZ', 'LANG', 'LC_*', 'XDG_*'],
  ...['VOLTA_HOME', 'ASDF_*', 'MISE_DATA_DIR', 'PYENV_*', 'SSL_CERT_*', 'NODE_EXTRA_CA_CERTS'],
];

/** How an agent tells its children that they run inside it. Some refuse to start on seeing their own. */
const OUTER_AGENT_MARKERS = [
  ...['CLAUDECODE', 'CLAUDE_CODE_ENTRYPOINT', 'CLAUDE_CODE_SESSION_*', 'CLAUDE_CODE_MESSAGING_*'],
  ...['CLAUDE_CODE_SSE_PORT', 'CLAUDE_PROJECT_DIR', 'CODEX_SANDBOX*', 'CODEX_THREAD_ID'],
  ...[
    'GEMINI_CLI',
    'GEMINI_CLI_IDE_*',
    'GEMINI_SESSION_ID',
    'GEMINI_PROJECT_DIR',
    'CURSOR_AGENT',
    'OPENCODE',
  ],
];

/** The basics and the `passed` variables of the user's shell. A name that ends in `*` is a prefix. */
function providerEnvironment(shell: NodeJS.ProcessEnv, passed: readonly string[]): Environment {
  const wanted = [...BASICS, ...passed];
  const entries = Object.entries(shell).flatMap(([name, value]) =>
    value !== undefined && isListed(name, wanted) && !isListed(name, OUTER_AGENT_MARKERS)
      ? [[name, value] as const]
      : [],
  );
  return Object.fromEntries(entries);
}

function isListed(name: string, list: readonly string[]): boolean {
  return list.some((entry) => (entry.endsWith('*') ? name.startsWith(entry.slice(0, -1)) : name === entry));
}

const LONGEST_REPLY = 256 * 1024;
const LAST_WORDS = 1500;

/** A program that takes the prompt on stdin and works in the scratch copy. */
interface ProviderProgram {
  argv: readonly string[];
  /** The variables of the user's shell that it needs, beyond the config's `env:`. */
  needs?: readonly string[];
  env?: Environment;
  /** What to do when it is not there. */
  install: string;
  onLine(line: string): void;
  /** Once it has ended: its answer, which is its stdout unless given here, or the failure that it reported. */
  outcome?(): { text: string; failure: string | undefined };
}

export async function runProgram(
  setup: Setup,
  request: Request,
  program: ProviderProgram,
): Promise<ProviderReply> {
  const stdout = join(request.tmp, 'stdout');
  const stderr = join(request.tmp, 'stderr');
  const giveUp = join(request.tmp, 'give-up');
  const ending = await request.exec({
    argv: program.argv,
    cwd: request.folder,
    env: {
      ...providerEnvironment(setup.shell, [...(program.needs ?? []), ...(setup.settings.env ?? [])]),
      ...program.env,
      PWD: request.folder,
      B3UBOT_GIVE_UP: giveUp,
      B3UBOT_PROVIDER_RUN: '1',
    },
    timeoutMs: timeLimitSeconds(setup) * 1000,
    input: request.prompt,
    output: stderr,
    stdout,
    onLine: program.onLine,
  });
  if (ending.kind === 'unstarted') {
    throw new EnvironmentError(
      `The provider ${setup.name} could not start: ${ending.reason}.`,
      program.install,
    );
  }

  const { text, failure } = program.outcome?.() ?? { text: readTail(stdout), failure: undefined };
  // A script that gives up often exits 1 as well.
  if (ending.kind === 'exited' && readStats(giveUp)?.isFile()) {
    return { text, gaveUp: readTail(giveUp).trim() || NO_REASON };
  }
  if (ending.kind === 'exited' && ending.code === 0 && failure === undefined) return parseReply(text);

  const said = failure ?? `${text.trimEnd()}\n${readTail(stderr)}`;
  throw exitError(setup, ending, request.mask(stripVTControlCharacters(said)).trim().slice(-LAST_WORDS));
}

export function programReadiness({ shell, workspace }: Setup, name: string): Availability {
  const path = findProgram(name, shell.PATH, workspace);
  return { usable: path !== undefined, detail: path ?? `${name} is not installed` };
}

function exitError(
  setup: Setup,
  ending: Exclude<ProcessEnding, { kind: 'unstarted' }>,
  said: string,
): EnvironmentError {
  const lastWords = said && ` Its output ends:\n${said}`;
  if (ending.kind === 'timeout') return timedOut(setup, lastWords);
  const exit = (code: number): string => (code === 0 ? 'reported a failure' : `exited with code ${code}`);
  const cause = ending.kind === 'killed' ? `was killed by ${ending.signal}` : exit(ending.code);
  return new EnvironmentError(
    `The provider ${setup.name} ${cause}.${lastWords}`,
    'mend what stopped the provider, then run this again',
  );
}

/** The end of a file, which is where a talkative program puts its answer. */
function readTail(path: string): string {
  let text = '';
  for (const block of readBlocks(path)) text = (text + block).slice(-LONGEST_REPLY);
  return text;
}
