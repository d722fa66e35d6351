import { closeSync, openSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { tolerating } from '../core/errors.ts';
import { followLines } from './lines.ts';
import { findProgram } from './programs.ts';

export type Environment = Readonly<Record<string, string>>;

/** Turns a command into one that runs it confined. */
export type Sandbox = (argv: readonly string[]) => readonly string[];

export interface ExecOptions {
  argv: readonly string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
  timeoutMs: number;
  /** Both streams are appended to this file, so output costs no memory and no pipe can hang the wait. */
  output: string;
  /** Sends standard output to a file of its own. */
  stdout?: string;
  /** Standard input. Without it there is none. */
  input?: string;
  /** Called with each line of standard output while the process runs. */
  onLine?: (line: string) => void;
  /** Takes over standard input and output. The process is ended when this settles. */
  converse?: (stdin: Writable, stdout: Readable) => Promise<void>;
  sandbox?: Sandbox;
}

export type ProcessEnding =
  | { kind: 'exited'; code: number }
  | { kind: 'timeout' }
  | { kind: 'killed'; signal: string }
  | { kind: 'unstarted'; reason: string };

export type Exec = (launch: ExecOptions) => Promise<ProcessEnding>;

export interface ExecControls {
  /** Ends the process; `exec` then throws the signal's reason. */
  signal?: AbortSignal;
  onStart?: (pid: number) => void;
}

/** Runs a program with no shell, in a process group of its own that is gone when this returns. */
export async function exec(
  launch: ExecOptions,
  { signal, onStart }: ExecControls = {},
): Promise<ProcessEnding> {
  const [name = '', ...args] = launch.argv;
  const program = findProgram(name, launch.env.PATH, launch.cwd);
  if (!program) return { kind: 'unstarted', reason: `${name} was not found, or is not executable` };
  const { execa } = await import('execa');
  signal?.throwIfAborted();

  const { cwd, env, input, converse, sandbox = (argv) => argv } = launch;
  const [file = '', ...words] = sandbox([program, ...args]);
  const files = [launch.stdout ?? launch.output, launch.output].map((path) => openSync(path, 'a'));
  // execa's types stop at descriptor 9.
  const [stdout, stderr] = files as [3, 3];
  const child = execa(file, words, {
    ...{ cwd, env, input, extendEnv: false, detached: true, reject: false, buffer: false },
    stdio: [input === undefined && !converse ? 'ignore' : 'pipe', converse ? 'pipe' : stdout, stderr],
  });
  files.forEach(closeSync);

  // execa signals only the child itself, so the time limit and the abort are ours.
  const end = async (): Promise<void> => (child.pid === undefined ? undefined : endGroup(child.pid));
  const unfollow = launch.onLine && followLines(launch.stdout ?? launch.output, launch.onLine);
  let timedOut = false;
  const timer = setTimeout(async () => {
    // If the event loop was held up, an exit may be waiting to be read.
    await nextTurn();
    timedOut = child.exitCode === null;
    await end();
  }, launch.timeoutMs);
  signal?.addEventListener('abort', end);
  try {
    if (child.pid !== undefined) onStart?.(child.pid);
    if (child.pid !== undefined && child.stdin && child.stdout && converse) {
      await Promise.race([converse(child.stdin, child.stdout), child]);
      await end();
      child.stdout.destroy();
    }
    const { exitCode, signal: killer, code } = await child;
    signal?.throwIfAborted();
    if (timedOut) return { kind: 'timeout' };
    if (killer) return { kind: 'killed', signal: killer };
    const status = exitCode ?? (child.pid === undefined ? null : child.exitCode);
    return status === null
      ? { kind: 'unstarted', reason: `${name} could not be started (${code})` }
      : { kind: 'exited', code: status };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
    await end();
    unfollow?.();
  }
}

const GRACE_MS = 1000;
const POLL_MS = 20;

/** Asks every process of a group to end, and kills those that have not after a second. */
export async function endGroup(leader: number): Promise<void> {
  if (!signalGroup(leader, 'SIGTERM')) return;
  for (let waited = 0; waited < GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (!signalGroup(leader, 0)) return;
  }
  signalGroup(leader, 'SIGKILL');
}

/** False when nothing is left of the group. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return tolerating(['ESRCH', 'EPERM'], () => process.kill(-leader, signal)) ?? false;
}
