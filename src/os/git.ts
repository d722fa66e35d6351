import { type SpawnOptions, spawn, spawnSync } from 'node:child_process';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EnvironmentError, errorCode } from '../core/errors.ts';
import { draftPath } from './atomic-write.ts';
import type { Environment } from './exec.ts';
import { remove } from './files.ts';
import { decodePath, encodePath } from './path-bytes.ts';

export interface GitOptions {
  cwd?: string;
  env?: Environment;
  input?: string | Buffer;
  /** Exit 1 is then no error. */
  mayFindNothing?: boolean;
}

interface GitDefaults extends GitOptions {
  /** As for `git -c`. */
  settings?: readonly string[];
  /** Where the input may lie for a moment. */
  tmp?: string;
  onStart?(args: readonly string[]): void;
}

export class GitError extends Error {
  /** Absent when git did not run to its end. */
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }
}

/** Set inside git's own hooks, where they would point every call at the wrong place. */
const REDIRECTING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|\w+_PATHSPECS)$/;

/** Whatever the user's settings: notice every edit, run no hook, and write nothing beside the index. */
const SETTINGS = [
  'core.trustctime=true',
  'core.checkStat=default',
  'core.ignoreStat=false',
  'core.hooksPath=/dev/null',
  'core.splitIndex=false',
  'index.sparse=false',
  'core.safecrlf=false',
  'core.quotePath=false',
  'submodule.recurse=false',
];

const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name)));

/**
 * Runs git, and throws a `GitError` unless it exits 0. It starts git itself, and not through `exec`,
 * since a reused pass runs nothing else and must not wait for execa to load.
 */
export class Git {
  readonly #defaults: GitDefaults;

  constructor(defaults: GitDefaults = {}) {
    this.#defaults = defaults;
  }

  /** The same git, in another folder or with more variables or settings. */
  with({ env, settings = [], ...more }: GitDefaults): Git {
    const own = this.#defaults;
    return new Git({
      ...own,
      ...more,
      env: { ...own.env, ...env },
      settings: [...(own.settings ?? []), ...settings],
    });
  }

  async run(args: readonly string[], options?: GitOptions): Promise<Buffer> {
    const child = this.#start(spawn, args, options);
    const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
    child.stdout?.on('data', (chunk) => stdout.push(chunk));
    child.stderr?.on('data', (chunk) => stderr.push(chunk));
    const ending = await new Promise<Partial<GitExit>>((resolve) => {
      child.once('error', (error) => resolve({ error }));
      child.once('close', (status, signal) => resolve({ status, signal }));
    });
    return requireSuccess(
      args,
      { ...ending, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) },
      options,
    );
  }

  /** Blocks. Only for a quick look-up that runs no filter, which pure code asks for as it goes. */
  lookUp(args: readonly string[], options?: GitOptions): Buffer {
    const start = (program: string, words: string[], settings: SpawnOptions): GitExit =>
      spawnSync(program, words, { ...settings, maxBuffer: Number.POSITIVE_INFINITY });
    return requireSuccess(args, this.#start(start, args, options), options);
  }

  async line(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.run(args, options)).toString().replace(/\n$/, '');
  }

  /** The lines of the answer to a question that is given in lines. */
  async lines(args: readonly string[], input: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.line(args, { ...options, input: asLines(input) })).split('\n').filter(Boolean);
  }

  /** For commands given `-z`. */
  async records(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return splitRecords(await this.run(args, options));
  }

  /** For questions that git answers "no" to with exit 1. */
  async answer(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    return (await this.line(args, { ...options, mayFindNothing: true })) || undefined;
  }

  #start<T>(
    start: (program: string, args: string[], options: SpawnOptions) => T,
    args: readonly string[],
    options: GitOptions = {},
  ): T {
    const { cwd, env, input, settings = [], tmp = tmpdir(), onStart } = this.with(options).#defaults;
    onStart?.(args);
    const stdin = input === undefined ? 'ignore' : openInput(input, tmp);
    try {
      return start('git', [...[...SETTINGS, ...settings].flatMap((setting) => ['-c', setting]), ...args], {
        cwd,
        env: { ...inherited, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1', ...env },
        stdio: [stdin, 'pipe', 'pipe'],
      });
    } finally {
      if (stdin !== 'ignore') closeSync(stdin);
    }
  }
}

interface GitExit {
  stdout: Buffer;
  stderr: Buffer;
  status?: number | null;
  signal?: string | null;
  error?: Error;
}

function requireSuccess(
  args: readonly string[],
  { status, signal, error, stdout, stderr }: GitExit,
  options?: GitOptions,
): Buffer {
  if (status === 0 || (status === 1 && options?.mayFindNothing)) return stdout;
  if (errorCode(error) === 'ENOENT') throw new GitError('git is not installed');
  throw new GitError(
    `git ${args[0]}: ${stderr?.toString().trim() || signal || error?.message}`,
    status ?? undefined,
  );
}

/** A file with no name. Node's pipes are sockets, and inside Codex's sandbox git would never see one end. */
function openInput(input: string | Buffer, folder: string): number {
  const path = draftPath(join(folder, 'git-input'));
  try {
    writeFileSync(path, typeof input === 'string' ? encodePath(input) : input, { mode: 0o600 });
    return openSync(path, 'r');
  } finally {
    remove(path);
  }
}

export function asLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

export function splitRecords(output: Buffer): string[] {
  return [...eachRecord(output)];
}

/** One at a time, for a listing of a whole repository. */
export function* eachRecord(output: Buffer): Generator<string> {
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start))
    yield decodePath(output, start, end);
}

/** The first whose `rev-parse` knows `--end-of-options`. */
const OLDEST_GIT = { major: 2, minor: 30 };

export function requireRecentGit(): void {
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(new Git().lookUp(['version']).toString()) ?? []).map(
    Number,
  );
  if (major === 0 || major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor))
    return;
  const needed = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
  throw new EnvironmentError(`git ${major}.${minor} is too old`, `install git ${needed} or later`);
}
