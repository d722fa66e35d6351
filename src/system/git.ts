import { spawnSync } from 'node:child_process';
import { closeSync, openSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode } from './errors.ts';
import { draftOf, remove } from './files.ts';
import { decodePath, encodePath } from './path-bytes.ts';

export interface GitOptions {
  cwd?: string;
  env?: Readonly<Record<string, string>>;
  input?: string | Buffer;
  /** Where the input may lie for a moment. */
  tmp?: string;
}

/** Runs git and gives its standard output. Throws a `GitError` unless it exits 0. */
export type Git = (args: readonly string[], options?: GitOptions) => Buffer;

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
].flatMap((setting) => ['-c', setting]);

const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !REDIRECTING.test(name)));

export const runGit: Git = (args, { cwd, env, input, tmp = tmpdir() } = {}) => {
  const stdin = input === undefined ? 'ignore' : openInput(input, tmp);
  const result = spawnSync('git', [...SETTINGS, ...args], {
    cwd,
    env: { ...inherited, LC_ALL: 'C', GIT_OPTIONAL_LOCKS: '0', GIT_LITERAL_PATHSPECS: '1', ...env },
    stdio: [stdin, 'pipe', 'pipe'],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (stdin !== 'ignore') closeSync(stdin);
  if (result.status === 0) return result.stdout;
  if (errorCode(result.error) === 'ENOENT') throw new GitError('git is not installed');
  const said = result.stderr?.toString().trim() || result.signal || result.error?.message;
  throw new GitError(`git ${args[0]}: ${said}`, result.status ?? undefined);
};

/** A file with no name. Node's pipes are sockets, and inside Codex's sandbox git would never see one end. */
function openInput(input: string | Buffer, folder: string): number {
  const path = draftOf(join(folder, 'git-input'));
  try {
    writeFileSync(path, typeof input === 'string' ? encodePath(input) : input, { mode: 0o600 });
    return openSync(path, 'r');
  } finally {
    remove(path);
  }
}

export function gitLine(git: Git, args: readonly string[], options?: GitOptions): string {
  return git(args, options).toString().replace(/\n$/, '');
}

/** For commands given `-z`. */
export function gitRecords(git: Git, args: readonly string[], options?: GitOptions): string[] {
  return recordsOf(git(args, options));
}

export function recordsOf(output: Buffer): string[] {
  return [...eachRecord(output)];
}

/** One at a time, for a listing of a whole repository. */
export function* eachRecord(output: Buffer): Generator<string> {
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start))
    yield decodePath(output, start, end);
}

/** For questions that git answers "no" to with exit 1. */
export function gitAnswer(git: Git, args: readonly string[], options?: GitOptions): string | undefined {
  try {
    return gitLine(git, args, options);
  } catch (error) {
    if (error instanceof GitError && error.status === 1) return undefined;
    throw error;
  }
}
