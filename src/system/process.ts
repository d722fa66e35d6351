import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { errorCode } from './errors.ts';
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

  signal?.throwIfAborted();
  const child = start(program, args, launch);
  if (child instanceof Error) return unstarted(name, child);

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
    const ending = await endingOf(child, name);
    signal?.throwIfAborted();
    return timedOut ? { kind: 'timeout' } : ending;
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', end);
    await end();
    unfollow?.();
  }
}

function start(
  program: string,
  args: string[],
  { cwd, env, input, output, stdout }: Launch,
): ChildProcess | Error {
  const files = [stdout ?? output, output].map((path) => openSync(path, 'a'));
  try {
    const stdio = [input === undefined ? ('ignore' as const) : ('pipe' as const), ...files];
    const child = spawn(program, args, { cwd, env, stdio, detached: true });
    // A program need not read its input.
    child.stdin?.on('error', () => undefined).end(input);
    return child;
  } catch (error) {
    return error as Error;
  } finally {
    for (const file of files) closeSync(file);
  }
}

function endingOf(child: ChildProcess, name: string): Promise<Ending> {
  return new Promise((resolve) => {
    child.once('error', (error) => resolve(unstarted(name, error)));
    child.once('exit', (code, signal) =>
      resolve(code === null ? { kind: 'killed', signal: String(signal) } : { kind: 'exited', code }),
    );
  });
}

function unstarted(name: string, error: Error): Ending {
  return { kind: 'unstarted', reason: `${name} could not be started (${errorCode(error)})` };
}
