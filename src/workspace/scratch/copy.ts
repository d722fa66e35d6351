import { copyFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { copyVerbatim } from '../../system/copy.ts';
import { inNewFolder, listFolder, makeFolder, remove } from '../../system/files.ts';
import { type Git, GitError, gitLine, runGit } from '../../system/git.ts';
import { tryLock } from '../../system/lock.ts';
import { ownFilesIn } from '../own-files.ts';
import { objectStores, type Workspace } from '../workspace.ts';
import { scratchArea } from './area.ts';

export interface Copy {
  root: string;
  /** A folder that holds the copy and nothing else. */
  around: string;
  /** For what is kept about the copy. */
  slot: string;
  /** The workspace's git, with the copy as its working tree. */
  git: Git;
}

/**
 * Lends a copy of a tree, outside the workspace. The folder is kept and brought up to date next time,
 * so that installed packages are copied once. Checks and providers never share one.
 */
export async function withCopy<T>(
  workspace: Workspace,
  user: 'check' | 'provider',
  tree: string,
  use: (copy: Copy) => Promise<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    const slot = join(scratchArea(workspace), `${user}-${number}`);
    const lock = tryLock(`${slot}.lock`, user);
    if ('holder' in lock) continue;
    try {
      return await use(freshCopy(workspace, slot, tree));
    } finally {
      lock.release();
    }
  }
}

function freshCopy(workspace: Workspace, slot: string, tree: string): Copy {
  const around = join(slot, 'around');
  const root = join(around, basename(workspace.root) || 'root');
  const env = { GIT_WORK_TREE: root, GIT_INDEX_FILE: join(slot, 'index') };
  const git: Git = (args, options) => workspace.git(args, { ...options, cwd: root, env });
  const copy = { root, around, slot, git };
  try {
    checkOut(copy, tree);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A crash, or a cleaner of temporary files, may have left the kept folder in any state.
    remove(slot);
    checkOut(copy, tree);
  }
  for (const path of ownFilesIn(workspace.root)) copyVerbatim(join(workspace.root, path), join(root, path));
  makeRepository(workspace, copy, tree);
  return copy;
}

function checkOut({ root, around, git }: Copy, tree: string): void {
  const strays = listFolder(around).filter((entry) => entry.name !== basename(root) || !entry.isDirectory());
  for (const { name } of strays) remove(join(around, name));
  remove(join(makeFolder(root), '.git'));
  git(['-c', 'core.fsmonitor=false', 'read-tree', '--reset', '-u', '--no-sparse-checkout', tree]);
  git(['clean', '-ffdxq', '--exclude=node_modules']);
}

const SCRATCH_AUTHOR = { name: 'b3ubot', email: 'b3ubot@localhost' };

/** Agents and some suites expect a repository. This one has a single commit, and no way back to the user's. */
function makeRepository(workspace: Workspace, { root, slot }: Copy, tree: string): void {
  const git: Git = (args, options) => runGit(args, { ...options, cwd: root });
  const gitDir = join(root, '.git');
  git(['init', '--quiet', '--template=', `--object-format=${tree.length === 64 ? 'sha256' : 'sha1'}`]);
  const { name, email } = SCRATCH_AUTHOR;
  writeFileSync(join(gitDir, 'config'), `[user]\n\tname = ${name}\n\temail = ${email}\n`, { flag: 'a' });
  writeFileSync(
    inNewFolder(join(gitDir, 'objects', 'info', 'alternates')),
    objectStores(workspace).join('\n'),
  );
  copyFileSync(join(slot, 'index'), join(gitDir, 'index'));
  git(['update-ref', 'HEAD', gitLine(git, ['commit-tree', '--no-gpg-sign', '-m', 'Scratch copy', tree])]);
}
