import { closeSync, openSync } from 'node:fs';
import { followLines } from './follow.ts';
import { endGroup } from './process-group.ts';
import { findProgram } from './programs.ts';

export type Environment = Readonly<Record<string, string>>;

export interface Launch {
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
}

export type Ending =
  | { kind: 'exited'; code: number }
  | { kind: 'timeout' }
  | { kind: 'killed'; signal: string }
  | { kind: 'unstarted'; reason: string };

export type Spawn = (launch: Launch) => Promise<Ending>;

export interface Supervision {
  /** Ends the process; `runProcess` then throws the signal's reason. */
  signal?: AbortSignal;
  onStart?: (pid: number) => void;
}

/** Runs a program with no shell, in a process group of its own that is gone when this returns. */
export async function runProcess(launch: Launch, { signal, onStart }: Supervision = {}): Promise<Ending> {
  const [name = '', ...args] = launch.argv;
  const program = findProgram(name, launch.env.PATH, launch.cwd);
  if (!program) return { kind: 'unstarted', reason: `${name} was not found, or is not executable` };

  const { execa } = await import('execa');
  signal?.throwIfAborted();
  const stderr = openSync(launch.output, 'a');
  const stdout = openSync(launch.stdout ?? launch.output, 'a');
  const child = execa(program, args, {
    cwd: launch.cwd,
    env: launch.env,
    extendEnv: false,
    // execa's types list only the first few descriptors, though it takes any.
    stdio: [launch.input === undefined ? 'ignore' : 'pipe', stdout as 1, stderr as 2],
    input: launch.input,
    detached: true,
    reject: false,
  });
  closeSync(stdout);
  closeSync(stderr);

  const end = async (): Promise<void> => (child.pid === undefined ? undefined : endGroup(child.pid));
  const unfollow = launch.onLine && followLines(launch.stdout ?? launch.output, launch.onLine);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    void end();
  }, launch.timeoutMs);
  signal?.addEventListener('abort', end);

  try {
    if (child.pid !== undefined) onStart?.(child.pid);
    const result = await child;
    signal?.throwIfAborted();
    if (timedOut) return { kind: 'timeout' };
    if (result.signal) return { kind: 'killed', signal: result.signal };
    if (result.exitCode !== undefined) return { kind: 'exited', code: result.exitCode };
    return { kind: 'unstarted', reason: `${name} could not be started (${result.code})` };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
    await end();
    unfollow?.();
  }
}
