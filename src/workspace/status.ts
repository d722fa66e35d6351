import { dirname, join } from 'node:path';
import { entryAt } from '../system/files.ts';
import { type Git, gitRecords } from '../system/git.ts';

export interface Status {
  /** Absent before the first commit. */
  head?: string;
  /** Tracked paths whose index entry does not match what is on disk. */
  stale: string[];
  /** Of those, the submodules with uncommitted work inside. */
  dirtySubmodules: string[];
  /** A repository inside the workspace ends in `/`. */
  untracked: string[];
  /** All that git said, which changes when anything is staged or committed. */
  records: string[];
}

const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10 };

export function statusOf(git: Git): Status {
  const flags = [
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--no-renames',
    '--untracked-files=all',
  ];
  const records = gitRecords(git, ['status', ...flags, '--ignore-submodules=none']);
  const status: Status = { stale: [], dirtySubmodules: [], untracked: [], records };
  for (const record of records) {
    const [kind = '', states = '', submodule = ''] = record.split(' ', 3);
    if (kind === '?') status.untracked.push(record.slice(2));
    if (states === 'branch.oid' && kind === '#' && submodule !== '(initial)') status.head = submodule;
    const skipped = FIELDS_BEFORE_PATH[kind];
    if (skipped === undefined || (kind === '1' && states[1] === '.')) continue;
    const path = record.split(' ').slice(skipped).join(' ');
    status.stale.push(path);
    if (/^S.(M|.U)/.test(submodule)) status.dirtySubmodules.push(path);
  }
  return status;
}

const TOOL_OUTPUT =
  /(^|\/)(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.venv|\.b3ubot)(\/|$)|(^|\/)(\.DS_Store|\.b3ubot-writing)$/;
const TOOL_FOLDER_MARKS = ['pyvenv.cfg', 'CACHEDIR.TAG'];

/** Of untracked paths, those that are someone's work: not packages, caches or builds that nobody ignored. */
export function workAmong(root: string, untracked: readonly string[]): string[] {
  const known = new Map<string, boolean>([['.', false]]);
  function isToolFolder(folder: string): boolean {
    const isMarked = (): boolean => TOOL_FOLDER_MARKS.some((mark) => entryAt(join(root, folder, mark)));
    if (!known.has(folder)) known.set(folder, isToolFolder(dirname(folder)) || isMarked());
    return known.get(folder) === true;
  }
  return untracked.filter((path) => !TOOL_OUTPUT.test(path) && !isToolFolder(dirname(path)));
}
