import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readStamp, readStats } from '../os/files.ts';
import { eachRecord, type Git } from '../os/git.ts';
import { BUILD, cacheEntry } from '../store/cache.ts';
import { usersIndex, type Workspace } from './workspace.ts';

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

const scanSchema = z.object({
  /** The files whose edits may not show in `git status`. */
  unwatched: z.array(z.string()),
  /** Links and submodules: a tree names these, and does not hold what is behind them. */
  opaque: z.array(z.string()),
  /** Whether git may hash a file as other bytes, or another mode, than the disk has. */
  converts: z.boolean(),
});

export type IndexScan = z.infer<typeof scanSchema>;

const ASSUMED_OR_SKIPPED = /^[a-zS]/;
const LINK_OR_SUBMODULE = /^. 1[26]0000/;
const CONVERTING_SETTING = /^core\.(?:autocrlf=(?!false)|filemode=false|attributesfile=)/m;

/** What the user's index says beyond `git status`, for edits after the moment `since`. */
export async function scanIndex(workspace: Workspace, since: number): Promise<IndexScan> {
  const { gitDir = '' } = workspace.repository ?? {};
  const key = [BUILD, workspace.root, [usersIndex(workspace), join(gitDir, 'config')].map(readStamp)];
  const memo = cacheEntry(workspace.home, 'index', key, scanSchema);
  return memo.get() ?? memo.set(await readIndex(workspace, since));
}

/** Git compares whole seconds, so it cannot tell later edits in the second in which it indexed a file. */
export function wasIndexedSince(workspace: Workspace, moment: number): boolean {
  return (readStats(usersIndex(workspace))?.mtimeMs ?? 0) >= wholeSecond(moment);
}

function wholeSecond(moment: number): number {
  return moment - (moment % 1000);
}

async function readIndex(workspace: Workspace, since: number): Promise<IndexScan> {
  // An edit in that second which keeps a file's size and an old date would go unseen for good.
  const isIndexNew = wasIndexedSince(workspace, since);
  const isBackdated = (path: string): boolean => {
    const stats = readStats(join(workspace.root, path));
    return stats !== undefined && stats.ctimeMs >= wholeSecond(since) && stats.mtimeMs < wholeSecond(since);
  };
  const scan: IndexScan = { unwatched: [], opaque: [], converts: await hasConvertingSettings(workspace) };
  for (const record of eachRecord(await workspace.git.run(['ls-files', '-v', '--stage', '-z']))) {
    const path = record.slice(record.indexOf('\t') + 1);
    if (ASSUMED_OR_SKIPPED.test(record) || (isIndexNew && isBackdated(path))) scan.unwatched.push(path);
    if (LINK_OR_SUBMODULE.test(record)) scan.opaque.push(path);
    scan.converts ||= path.endsWith('.gitattributes');
  }
  return scan;
}

async function hasConvertingSettings({ git, repository }: Workspace): Promise<boolean> {
  const { XDG_CONFIG_HOME = join(homedir(), '.config') } = process.env;
  const attributes = [
    join(XDG_CONFIG_HOME, 'git/attributes'),
    join(repository?.objects ?? '', '../info/attributes'),
  ];
  return (
    attributes.some((path) => readStats(path)) ||
    CONVERTING_SETTING.test(await git.line(['config', '--list']))
  );
}

/** The tracked files that were written since git indexed them, even if their content is as it was. */
export function listTouched({ git }: Workspace): Promise<string[]> {
  return git.records(['diff-files', '--name-only', '-z', '--ignore-submodules=all']);
}
