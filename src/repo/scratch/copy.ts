import { copyFileSync, cpSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import {
  copyVerbatim,
  filesUnder,
  inNewFolder,
  listFolder,
  makeFolder,
  readText,
  remove,
  walk,
} from '../../os/files.ts';
import { Git, GitError } from '../../os/git.ts';
import { tryLock } from '../../os/lock.ts';
import { findBlockerAbove } from '../disk.ts';
import { findPackageFolders, type Ignored, listIgnoredPaths } from '../ignored.ts';
import { restoreLargeFiles } from '../large-files.ts';
import { listOwnFiles } from '../own-files.ts';
import { findOnDisk, readSkipped, readSparsePatterns } from '../sparse.ts';
import { readEntryInTree, readSubmodules, updateIndex } from '../trees.ts';
import { objectStores, storesEnv, type Workspace } from '../workspace.ts';
import { scratchArea } from './area.ts';
import { Relocation } from './relocation.ts';

export interface Copy {
  root: string;
  /** A folder that holds the copy and nothing else. */
  around: string;
  /** For what is kept about the copy. */
  slot: string;
  /** The workspace's git, with the copy as its working tree. */
  git: Git;
}

/** A copy that has its packages, and whose links lead nowhere but to its own things. */
export interface PrivateCopy extends Copy {
  submodules: string[];
  /** What the workspace has beyond its trees. Of that, the copy has only the packages so far. */
  ignored: Ignored[];
  relocation: Relocation;
  /** The tree's links that were pointed elsewhere, with their new text. */
  relinked: ReadonlyMap<string, string>;
}

/**
 * Lends a copy of a tree, outside the workspace, with no link that leads back. The folder is kept and
 * brought up to date next time, so that installed packages are copied once.
 * Checks and providers never share one.
 */
export async function withCopy<T>(
  workspace: Workspace,
  user: 'check' | 'provider' | 'worktree',
  tree: string,
  use: (copy: PrivateCopy) => Promise<T>,
): Promise<T> {
  for (let number = 1; ; number++) {
    const slot = join(scratchArea(workspace), `${user}-${number}`);
    const lock = tryLock(`${slot}.lock`, user);
    if ('holder' in lock) continue;
    try {
      return await use(
        await refreshCopy(workspace, slot, tree, user === 'worktree' ? [] : listOwnFiles(workspace.root)),
      );
    } finally {
      lock.release();
    }
  }
}

async function refreshCopy(
  workspace: Workspace,
  slot: string,
  tree: string,
  ownFiles: readonly string[],
): Promise<PrivateCopy> {
  const around = join(slot, 'around');
  const root = join(around, basename(workspace.root) || 'root');
  const env = { GIT_WORK_TREE: root, GIT_INDEX_FILE: join(slot, 'index') };
  const git = workspace.git.with({ cwd: root, env, settings: ['core.fsmonitor=false'] });
  const copy = { root, around, slot, git };
  const ignored = listIgnoredPaths(workspace);
  const packages = (await findPackageFolders(workspace, ignored)).filter(
    (path) => !readEntryInTree(workspace, tree, path),
  );
  const prepare = async (): Promise<void> => {
    await checkOut(workspace, copy, tree, packages);
    await makeRepository(workspace, copy, tree);
  };
  try {
    await prepare();
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    // A crash, or a cleaner of temporary files, may have left the kept folder in any state.
    remove(slot);
    await prepare();
  }
  const hasRoom = (path: string): boolean => !findBlockerAbove(root, path);
  for (const path of ownFiles.filter(hasRoom))
    cpSync(join(workspace.root, path), inNewFolder(join(root, path)), {
      verbatimSymlinks: true,
      preserveTimestamps: true,
    });
  const submodules = await copySubmodules(workspace, copy, tree);
  await restoreLargeFiles(workspace, copy);

  const relocation = new Relocation(workspace, copy);
  const relinked = await relinkAll(copy, relocation, new Set(packages));
  for (const path of packages.filter(hasRoom)) await relocation.bring(join(workspace.root, path));
  return { ...copy, submodules, ignored, relocation, relinked };
}

async function checkOut(
  workspace: Workspace,
  copy: Copy,
  tree: string,
  kept: readonly string[],
): Promise<void> {
  const { root, around, slot, git } = copy;
  const strays = listFolder(around).filter((entry) => entry.name !== basename(root) || !entry.isDirectory());
  for (const { name } of strays) remove(join(around, name));
  remove(join(makeFolder(root), '.git'));

  // The kept index remembers what other patterns left out.
  const patterns = readSparsePatterns(workspace) ?? '';
  const record = join(slot, 'sparse-patterns');
  if (patterns !== (readText(record) ?? '')) remove(join(slot, 'index'));
  writeFileSync(record, patterns);

  await git.run(['read-tree', '--reset', '-u', tree]);
  if (patterns) await matchSparseCheckout(workspace.root, root, git);
  const exclusions = kept.map((path) => `--exclude=/${path.replace(/[\\*?[ ]/g, '\\$&')}`);
  await git.run(['clean', '-ffdxq', ...exclusions]);
}

/** Outside the patterns, the copy has just the files that the workspace has all the same. */
async function matchSparseCheckout(workspace: string, root: string, git: Git): Promise<void> {
  const { skipped } = readSkipped(git);
  for (const path of findOnDisk(root, skipped)) if (!findBlockerAbove(root, path)) remove(join(root, path));
  const input = findOnDisk(workspace, skipped).join('\0');
  if (!input) return;
  await git.run(['update-index', '--no-skip-worktree', '-z', '--stdin'], { input });
  await git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], { input });
}

async function relinkAll(
  { root, git }: Copy,
  relocation: Relocation,
  packages: Set<string>,
): Promise<Map<string, string>> {
  const relinked = new Map<string, string>();
  for (const [path, entry] of walk(root, '', (each) => each === '.git' || packages.has(each))) {
    const text = entry.isSymbolicLink() ? await relocation.relink(path) : undefined;
    if (text !== undefined) relinked.set(path, text);
  }
  if (relinked.size === 0) return relinked;
  // Or `git stash` in the copy would put the old links back.
  const tracked = (await git.records(['ls-files', '-z'])).filter((path) => relinked.has(path));
  await updateIndex(new Git({ cwd: root }), ['--skip-worktree'], tracked);
  return relinked;
}

/** A tree does not hold its submodules' files, so the copy gets them as they are now. Gives their paths. */
async function copySubmodules(workspace: Workspace, copy: Copy, tree: string): Promise<string[]> {
  const paths = readSubmodules(workspace, tree);
  for (const path of paths) {
    const copied = join(copy.root, path);
    remove(copied);
    makeFolder(copied);
    for (const { name } of listFolder(join(workspace.root, path))) {
      if (name !== '.git') await copyVerbatim(join(workspace.root, path, name), join(copied, name));
    }
    // Each `.git` file of a nested submodule points into the user's repository.
    for (const file of [...filesUnder(copied)]) if (basename(file) === '.git') remove(join(copied, file));
  }
  return paths;
}

const SCRATCH_AUTHOR = { name: 'b3ubot', email: 'b3ubot@localhost' };
const MOST_PACK_FILES = 100;

/** Agents and some suites expect a repository. This one has a single commit, and no way back to the user's. */
async function makeRepository(
  workspace: Workspace,
  { root, slot }: { root: string; slot: string },
  tree: string,
): Promise<void> {
  const git = new Git({ cwd: root });
  const gitDir = join(root, '.git');
  await git.run([
    'init',
    '--quiet',
    '--template=',
    `--object-format=${tree.length === 64 ? 'sha256' : 'sha1'}`,
  ]);
  const { name, email } = SCRATCH_AUTHOR;
  writeFileSync(join(gitDir, 'config'), `[user]\n\tname = ${name}\n\temail = ${email}\n`, { flag: 'a' });
  const objects = join(slot, 'objects');
  await packTree(workspace, objects, tree);
  writeFileSync(inNewFolder(join(gitDir, 'objects', 'info', 'alternates')), objects);
  copyFileSync(join(slot, 'index'), join(gitDir, 'index'));
  await git.run([
    'update-ref',
    'HEAD',
    await git.line(['commit-tree', '--no-gpg-sign', '-m', 'Scratch copy', tree]),
  ]);
}

/** Adds to a kept store what the last tree did not have. What a partial clone lacks is not fetched. */
async function packTree(workspace: Workspace, objects: string, tree: string): Promise<void> {
  if (listFolder(join(objects, 'pack')).length > MOST_PACK_FILES) remove(objects);
  const record = join(objects, 'last-tree');
  const last = readText(record);
  if (last === tree) return;
  const flags = ['--quiet', '--revs', '--missing=allow-any', '--window=0', '--compression=1'];
  const input = last ? `${tree}\n^${last}\n` : `${tree}\n`;
  // Git drafts a pack in its first store, and cannot move it from there to another file system.
  const env = storesEnv([objects, ...objectStores(workspace)]);
  await workspace.git.run(['pack-objects', ...flags, inNewFolder(join(objects, 'pack', 'pack'))], {
    input,
    env,
  });
  writeFileSync(record, tree);
}
