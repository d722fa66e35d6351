import { copyFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { cacheEntry } from '../store/cache.ts';
import { digestOf } from '../system/digest.ts';
import { entryAt, isWithin, stampOf } from '../system/files.ts';
import { type Git, gitLine, gitRecords, runGit } from '../system/git.ts';
import { readByproducts } from './byproducts.ts';
import { blockerAbove } from './disk.ts';
import { isOwnFile, OWN_PLACES } from './own-files.ts';
import { isOwnOutput } from './own-output.ts';
import { statusOf, workAmong } from './status.ts';
import { type Edit, editIndex, MODES, withPrivateIndex, writeBlob } from './trees.ts';
import { unwatchedIn } from './unwatched.ts';
import { usersIndex, type Workspace } from './workspace.ts';

export interface Snapshot {
  /** The judged tree: tracked and unignored files, less b3ubot's own and less what checks made. */
  tree: string;
  head?: string;
  /** The tree's files that git does not track. */
  untracked: string[];
  /** The untracked files that were left out because a check made them. */
  byproducts: string[];
}

/** File times advance in ticks, so a file written this recently could change again and keep its stamp. */
const TICK_MS = 20;

/** Costs one `git status` when nothing has changed since the last time. */
export function takeSnapshot(workspace: Workspace): Snapshot {
  const { root, home } = workspace;
  const settledAt = Date.now() - TICK_MS;
  const status = statusOf(workspace.git);
  const made = readByproducts(workspace);
  const isByproduct = (path: string): boolean =>
    isOwnOutput(workspace, path) || (path in made && made[path] === stampOf(join(root, path)));
  const work = workAmong(root, status.untracked).filter(
    (path) => !isOwnFile(path) && !isWithin(home.root, join(root, path)),
  );
  const untracked = work.filter((path) => !isByproduct(path));
  const unwatched = unwatchedIn(workspace, settledAt).filter((path) => entryAt(join(root, path)));
  const dirty = [...status.stale, ...unwatched, ...untracked].filter((path) => !isOwnFile(path));
  const nested = [...status.dirtySubmodules, ...untracked.filter((path) => path.endsWith('/'))];
  const inside = nested.map((path) => fingerprintInside(join(root, path)));

  const tracked = status.records.filter((record) => !record.startsWith('?'));
  // A tree borrows from the user's repository, where `git gc` may have dropped what it had.
  const lastGc = workspace.repository && stampOf(join(workspace.repository.objects, 'pack'));
  const key = [lastGc, tracked, dirty.map((path) => [path, stampOf(join(root, path))]), inside];
  const memo = cacheEntry(home, 'snapshots', key, z.string());
  let tree = memo.get();
  if (tree === undefined) {
    const isSettled = dirty.every((path) => (entryAt(join(root, path))?.ctimeMs ?? 0) < settledAt);
    // A repository inside this one stands in the tree as a hash of its state.
    const standIns = nested.map((path, index): Edit => {
      return [
        path.replace(/\/$/, ''),
        { mode: MODES.submodule, hash: writeBlob(workspace, inside[index] ?? '') },
      ];
    });
    tree = writeTree(
      workspace,
      dirty.filter((path) => !nested.includes(path)),
      unwatched,
      standIns,
    );
    if (isSettled) memo.set(tree);
  }
  return { tree, head: status.head, untracked, byproducts: work.filter(isByproduct) };
}

function fingerprintInside(repository: string): string {
  const status = statusOf((args) => runGit(args, { cwd: repository }));
  const paths = [...status.stale, ...workAmong(repository, status.untracked)];
  const stampAt = (path: string): string =>
    status.dirtySubmodules.includes(path)
      ? fingerprintInside(join(repository, path))
      : stampOf(join(repository, path));
  return digestOf([status.head, paths.map((path) => [path, stampAt(path)])]);
}

function writeTree(workspace: Workspace, dirty: string[], unwatched: string[], standIns: Edit[]): string {
  const { root } = workspace;
  return withPrivateIndex(workspace, (git, index) => {
    const original = entryAt(usersIndex(workspace));
    if (original) {
      copyFileSync(usersIndex(workspace), index);
      // git trusts an entry only if it is older than the index, so the copy must be no younger.
      utimesSync(index, original.atime, original.mtime);
    }
    const isGone = (path: string): boolean => {
      const entry = entryAt(join(root, path));
      if (entry?.isDirectory()) return !entryAt(join(root, path, '.git'));
      return !entry || blockerAbove(root, path) !== undefined;
    };
    const gone = new Set(dirty.filter(isGone));
    const own = gitRecords(git, ['ls-files', '-z', '--', ...OWN_PLACES]).filter(isOwnFile);
    updateIndex(git, ['--force-remove'], [...gone, ...own, ...unwatched]);
    updateIndex(
      git,
      ['--add', '--replace', '--remove'],
      dirty.filter((path) => !gone.has(path)),
    );
    editIndex(git, standIns);
    return gitLine(git, ['write-tree']);
  });
}

export function updateIndex(git: Git, flags: readonly string[], paths: readonly string[]): void {
  if (paths.length === 0) return;
  git(['update-index', ...flags, '-z', '--stdin'], { input: paths.map((path) => `${path}\0`).join('') });
}
