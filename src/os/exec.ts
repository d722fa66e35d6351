import { closeSync, openSync } from 'node:fs';
import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { tolerating } from '../core/errors.ts';
import { followLines } from './lines.ts';
import { findProgram } from './programs.ts';

export type Environment = Readonly<Record<string, string>>;

export interface Command {
  argv: readonly string[];
  cwd: string;
  /** The whole environment: nothing is inherited. */
  env: Environment;
}

/** Turns a command into one that runs it confined. */
export type Sandbox = (command: Command) => Confined;

export interface Confined extends Omit<Command, 'cwd'> {
  /** Open files that the sandbox gets, from descriptor 3 on. */
  descriptors?: readonly number[];
  /** The process group inside the sandbox, once there is one. */
  findGroup?(): number | undefined;
  /** How the command ended, given how the sandbox exited. */
  readEnding?(code: number): ProcessEnding;
  close?(): void;
}

export interface ExecOptions extends Command {
  timeoutMs: number;
  /** Both streams are appended to this file, so output costs no memory and no pipe can hang the wait. */
  output: string;
  /** Sends standard output to a file of its own. */
  stdout?: string;
  /** Standard input. Without it there is none. */
  input?: string;
  /** Called with each line of standard output while the process runs. */
  onLine?: (line: string) => void;
  /** Takes over standard input and output. The process is ended when this settles, and gets a moment to say goodbye on an abort. */
  converse?: (stdin: Writable, stdout: Readable) => Promise<void>;
  /** Ends the process early, which is no error. */
  stop?: AbortSignal;
  sandbox?: Sandbox;
  /** A program, with its own arguments, that starts the command inside any sandbox. */
  through?: readonly string[];
}

export type ProcessEnding = (
  | { kind: 'exited'; code: number }
  | { kind: 'timeout' }
  | { kind: 'killed'; signal: string }
  | { kind: 'unstarted'; reason: string }
) & {
  /** In a sandbox with no network, a connection failed. */
  wasRefused?: boolean;
};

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

  const { cwd, input, converse, sandbox = (command): Confined => command } = launch;
  const confined = sandbox({ argv: [...(launch.through ?? []), program, ...args], cwd, env: launch.env });
  const { env, descriptors = [] } = confined;
  const [file = '', ...words] = confined.argv;
  const files = [launch.stdout ?? launch.output, launch.output].map((path) => openSync(path, 'a'));
  // execa's types stop at descriptor 9.
  const [stdout, stderr] = files as [3, 3];
  const child = execa(file, words, {
    ...{ cwd, env, input, extendEnv: false, detached: true, reject: false, buffer: false },
    stdio: [
      input === undefined && !converse ? 'ignore' : 'pipe',
      converse ? 'pipe' : stdout,
      stderr,
      ...(descriptors as 3[]),
    ],
  });
  files.forEach(closeSync);

  // execa signals only the child itself, so the time limit and the abort are ours.
  async function end(): Promise<void> {
    // Ending the sandbox kills what is in it, which is first given its time to clean up.
    const inner = child.exitCode === null && child.signalCode === null ? confined.findGroup?.() : undefined;
    if (inner !== undefined) await endGroup(inner);
    if (child.pid !== undefined) await endGroup(child.pid);
  }
  const unfollow = launch.onLine && followLines(launch.stdout ?? launch.output, launch.onLine);
  let timedOut = false;
  const timer = setTimeout(async () => {
    // If the event loop was held up, an exit may be waiting to be read.
    await nextTurn();
    timedOut = child.exitCode === null;
    await end();
  }, launch.timeoutMs);
  const onAbort = (): unknown => (converse ? setTimeout(end, 2 * GRACE_MS).unref() : end());
  signal?.addEventListener('abort', onAbort);
  launch.stop?.addEventListener('abort', end);
  try {
    if (child.pid !== undefined) onStart?.(child.pid);
    if (child.pid !== undefined && child.stdin && child.stdout && converse) {
      await Promise.race([converse(child.stdin, child.stdout), child]);
      await end();
      child.stdout.destroy();
    }
    const { exitCode, signal: killer, code } = await child;
    signal?.throwIfAborted();
    if (timedOut) return { kind: 'timeout', wasRefused: confined.readEnding?.(0).wasRefused };
    if (killer) return { kind: 'killed', signal: killer };
    const status = exitCode ?? (child.pid === undefined ? null : child.exitCode);
    return status === null
      ? { kind: 'unstarted', reason: `${name} could not be started (${code})` }
      : (confined.readEnding?.(status) ?? { kind: 'exited', code: status });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', onAbort);
    launch.stop?.removeEventListener('abort', end);
    await end();
    confined.close?.();
    unfollow?.();
  }
}

const GRACE_MS = 1000;
const POLL_MS = 20;

/** Asks every process of a group to end, and kills those that have not after a second. */
async function endGroup(leader: number): Promise<void> {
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
