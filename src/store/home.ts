import { readlinkSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { tolerating } from '../core/errors.ts';
import { syncFolder } from '../os/atomic-write.ts';
import { hashJson } from '../os/digest.ts';
import { inNewFolder, listPaths, makeFolder, readStats, readText } from '../os/files.ts';

/** The data home, as one workspace sees it. */
export interface Home {
  /** Holds the logs, which several workspaces may share. A person may keep files of their own here too. */
  root: string;
  /** Marks this workspace's rows in them. */
  workspace: string;
  /** The folder for what is this workspace's alone. */
  own: string;
}

const hex = (digits: number): string => '[0-9a-f]'.repeat(digits);
const LOGS = ['verifications', 'findings', 'acceptances', 'landed', 'trail', 'previous-trail'];

/** All that b3ubot keeps in a home, in globs that git reads too. */
const HOME_FILES = [
  ...LOGS.map((log) => `${log}.jsonl`),
  'verifications.jsonl.lock*',
  `runs/[0-9]*T[0-9]*Z-${hex(6)}.json`,
  'runs/*.b3ubot-draft',
  'workspaces/local',
  `workspaces/${hex(12)}`,
];
const IGNORE_RULES = ['.gitignore', ...HOME_FILES].map((glob) => `/${glob}\n`).join('');

/** A home inside the workspace moves with it, so only a shared one names workspaces by their path. */
export function homeFor(root: string, gitDir: string | undefined, shared: string | undefined): Home {
  const folder = shared ? resolve(shared) : gitDir ? join(gitDir, 'b3ubot') : join(root, '.b3ubot');
  return homeAt(folder, shared ? hashJson(root).slice(0, 12) : 'local');
}

export function homeAt(root: string, workspace = 'local'): Home {
  return { root, workspace, own: join(root, 'workspaces', workspace) };
}

export function createHome(home: Home): void {
  if (readStats(home.own)) return;
  writeIgnoreFile(home.root, IGNORE_RULES);
  writeIgnoreFile(home.own, '*\n');
}

function writeIgnoreFile(folder: string, rules: string): void {
  const path = join(makeFolder(folder), '.gitignore');
  tolerating(['EEXIST'], () => writeFileSync(path, rules, { flag: 'wx' }));
}

let isHomeName: ((name: string) => boolean) | undefined;

/** Whether b3ubot itself keeps this file or folder in the home. */
export function isHomeFile(home: Home, absolutePath: string): boolean {
  const name = relative(home.root, absolutePath);
  if (name === '.gitignore') return readText(absolutePath) === IGNORE_RULES;
  isHomeName ??= picomatch(
    HOME_FILES.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return isHomeName(name);
}

/** A readable file name that no other text has, whatever it holds and whatever the file system's case rules. */
export function fileNameFor(text: string): string {
  return `${text.replace(/[^\w-]+/g, '_').slice(0, 40)}-${hashJson(text).slice(0, 8)}`;
}

export function branchFolder(home: Home, branch: string): string {
  return join(home.own, 'branches', fileNameFor(branch));
}

/** Another command did it first, or the repository cannot be written. */
const NOT_DONE = ['ENOENT', 'EEXIST', 'EISDIR', 'ENOTEMPTY', 'EROFS', 'EACCES', 'EPERM', 'EXDEV'];

/**
 * git removes a linked worktree's own git folder with the worktree. So its home lies in the main one,
 * and a link says which it is: a later worktree of the same name has no link yet, and gets another.
 * A home that stands in the link's place is moved whole, by one rename.
 */
export function openWorktreeHome(gitDir: string, commonDir: string): Home {
  const link = join(gitDir, 'b3ubot');
  const isLinked = (): boolean => readStats(link)?.isSymbolicLink() === true;
  if (!isLinked()) {
    // The same name each time, so that a crash between the rename and the link loses nothing.
    const born = readStats(join(gitDir, 'commondir'))?.mtimeMs;
    const folder = join(commonDir, 'b3ubot', 'worktrees', fileNameFor(`${basename(gitDir)} ${born}`));
    if (readStats(link)?.isDirectory()) {
      tolerating(NOT_DONE, () => {
        renameSync(link, inNewFolder(folder));
        syncFolder(dirname(folder));
      });
    }
    tolerating(NOT_DONE, () => symlinkSync(relative(gitDir, folder), link));
    if (!readStats(link)) return homeAt(folder);
  }
  return homeAt(isLinked() ? resolve(gitDir, readlinkSync(link)) : link);
}

/** The homes that removed worktrees have left in the main worktree's. */
export function listFormerHomes({ root, workspace }: Home): Home[] {
  if (workspace !== 'local') return [];

  const inUse = listPaths(join(dirname(root), 'worktrees')).map((gitDir) =>
    resolve(
      gitDir,
      tolerating(['ENOENT', 'EINVAL', 'ENOTDIR'], () => readlinkSync(join(gitDir, 'b3ubot'))) ?? '',
    ),
  );
  return listPaths(join(root, 'worktrees')).flatMap((folder) =>
    inUse.includes(folder) ? [] : homeAt(folder),
  );
}

/** In a workspace's own folder: what the agents' hooks have seen. */
export const JOURNAL = 'turns.jsonl';
