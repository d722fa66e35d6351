import { basename, dirname, join } from 'node:path';
import { readStats, readText } from '../os/files.ts';
import type { Git } from '../os/git.ts';

export interface GitStatus {
  /** Absent before the first commit. */
  head?: string;
  /** Tracked paths whose index entry does not match what is on disk. */
  stale: string[];
  /** Of those, the submodules with uncommitted work inside. */
  dirtySubmodules: string[];
  /** A repository inside the workspace ends in `/`. */
  untracked: string[];
  /** A folder that is ignored whole is listed once. */
  ignored: string[];
  /** What git said of `HEAD` and the tracked files, which changes when anything is staged or committed. */
  records: string[];
}

const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10 };

export async function readStatus(git: Git): Promise<GitStatus> {
  const flags = [
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--no-renames',
    '--untracked-files=all',
    '--ignored=matching',
  ];
  const records = await git.records(['status', ...flags, '--ignore-submodules=none']);
  const status: GitStatus = { stale: [], dirtySubmodules: [], untracked: [], ignored: [], records: [] };
  for (const record of records) {
    const [kind = '', states = '', submodule = ''] = record.split(' ', 3);
    if (kind === '?') status.untracked.push(record.slice(2));
    else if (kind === '!') status.ignored.push(record.slice(2));
    else status.records.push(record);
    if (states === 'branch.oid' && kind === '#' && submodule !== '(initial)') status.head = submodule;
    const skipped = FIELDS_BEFORE_PATH[kind];
    if (skipped === undefined || (kind === '1' && states[1] === '.')) continue;
    const path = record.split(' ').slice(skipped).join(' ');
    status.stale.push(path);
    if (/^S.(M|.U)/.test(submodule)) status.dirtySubmodules.push(path);
  }
  return status;
}

const PACKAGES = /^(?:node_modules|\.venv)$/;
/** Each of these checks what it holds against the source before it is used. */
const CACHE = /^(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|\.b3ubot)$|\.b3ubot-draft$/;
const CACHE_AMONG_PACKAGES = /(?:^|\/)node_modules\/\.(?:cache|vite[^/]*|tmp)$/;
const CACHE_SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55';

/** Whether a file or folder, by its full path, is a tool's own cache and so no input of a check. */
export function isToolCache(path: string): boolean {
  return CACHE.test(basename(path)) || CACHE_AMONG_PACKAGES.test(path);
}

function isTaggedCache(folder: string): boolean {
  return readText(join(folder, 'CACHEDIR.TAG'))?.startsWith(CACHE_SIGNATURE) === true;
}

function isVirtualenv(folder: string): boolean {
  return ['pyvenv.cfg', 'bin/python'].every((name) => readStats(join(folder, name)));
}

/**
 * Of untracked paths, those that are someone's work: not packages, caches or builds that nobody ignored.
 * A folder with a tracked file in it is the project's, whatever its name or its marks.
 */
export function workAmong(root: string, untracked: readonly string[], git?: Git): string[] {
  const known = new Map<string, boolean>([['.', false]]);
  const holdsTracked = (folder: string): boolean =>
    git !== undefined && git.lookUp(['ls-files', '-z', '--', folder]).length > 0;
  function isToolFolder(folder: string): boolean {
    const path = join(root, folder);
    const isMarked = (): boolean =>
      PACKAGES.test(basename(folder)) || isTaggedCache(path) || isVirtualenv(path);
    if (!known.has(folder))
      known.set(
        folder,
        isToolFolder(dirname(folder)) || isToolCache(folder) || (isMarked() && !holdsTracked(folder)),
      );
    return known.get(folder) === true;
  }
  return untracked.filter(
    (path) => !PACKAGES.test(basename(path)) && !isToolCache(path) && !isToolFolder(dirname(path)),
  );
}
