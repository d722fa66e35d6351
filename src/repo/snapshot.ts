import { copyFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { mapInTurn } from '../core/collections.ts';
import { isOwnFile, OWN_PLACES } from '../core/paths.ts';
import { readStamp, readStats, stampFrom } from '../os/files.ts';
import { BUILD, cacheEntry } from '../store/cache.ts';
import { isHomeFile } from '../store/home.ts';
import { findBlockerAbove } from './disk.ts';
import { omitToolFiles } from './ignored.ts';
import { writePointers } from './large-files.ts';
import { isOwnOutput, readOutputs } from './outputs.ts';
import { readStatus, scanIndex } from './status.ts';
import { nestedWorkspace } from './submodules.ts';
import type { Edit } from './trees.ts';
import { editIndex, MODES, updateIndex, withPrivateIndex } from './trees.ts';
import type { Workspace } from './workspace.ts';
import { usersIndex } from './workspace.ts';

export interface Snapshot {
  /** The judged tree: tracked and unignored files, less b3ubot's own and less what checks made. */
  tree: string;
  head?: string;
  takenAt: number;
  /** The tree's files that git does not track. */
  untracked: string[];
  /** The tree's files that were read from the disk, since git's index does not vouch for them. */
  dirty: string[];
  /** What a check can read here and the tree does not hold: ignored files, packages, and what is behind links. */
  unjudged: string[];
  /** Whether the tree may hold a file in git's normal form, which other bytes on disk have too. */
  isNormalised: boolean;
  /** Whether the index holds changes that no commit does. */
  hasStaged: boolean;
}

/** File times advance in ticks, so a file written this recently could change again and keep its stamp. */
const TICK_MS = 20;

/** Costs one `git status` when nothing has changed since the last time. */
export async function takeSnapshot(workspace: Workspace): Promise<Snapshot> {
  const { root, home, git } = workspace;
  const takenAt = Date.now();
  const status = await readStatus(git);
  const index = await scanIndex(workspace, takenAt - TICK_MS);
  const { stamps } = readOutputs(workspace);
  const isOutput = (path: string): boolean =>
    isOwnOutput(workspace, path) || (path in stamps && stamps[path] === readStamp(join(root, path)));
  const isForeign = (path: string): boolean => !isOwnFile(path) && !isHomeFile(home, join(root, path));

  const untracked = omitToolFiles(root, status.untracked, git).filter(
    (path) => isForeign(path) && !isOutput(path),
  );
  // What a private worktree's index overlooks are b3ubot's own stand-ins, such as links that were pointed elsewhere.
  const unwatched = (workspace.origin ? [] : index.unwatched).filter((path) => readStats(join(root, path)));
  const dirty = [...status.stale, ...unwatched, ...untracked].filter((path) => !isOwnFile(path));
  const entries = dirty.map((path) => readStats(join(root, path)));
  const repositories = [...status.dirtySubmodules, ...untracked.filter((path) => path.endsWith('/'))];
  // A repository inside this one stands in the tree as the hash of its own judged tree.
  const nested = await mapInTurn(repositories, async (path): Promise<Edit> => {
    const name = path.replace(/\/$/, '');
    return [
      name,
      { mode: MODES.submodule, hash: (await takeSnapshot(nestedWorkspace(workspace, name))).tree },
    ];
  });

  // A tree borrows from the user's repository, where `git gc` may have dropped what it had.
  const lastGc = workspace.repository && readStamp(join(workspace.repository.objects, 'pack'));
  const key = [BUILD, lastGc, status.records, dirty, entries.map(stampFrom), nested];
  const memo = cacheEntry(home, 'snapshots', key, z.string());
  let tree = memo.get();
  if (tree === undefined) {
    const standIns = [...nested, ...(await writePointers(workspace, untracked))];
    const replaced = new Set([...repositories, ...standIns.map(([path]) => path)]);
    tree = await writeTree(
      workspace,
      dirty.filter((path) => !replaced.has(path)),
      unwatched,
      standIns,
    );
    if (entries.every((entry) => (entry?.ctimeMs ?? 0) < takenAt - TICK_MS)) memo.set(tree);
  }

  const inTree = new Set(untracked);
  const unjudged = [
    ...status.ignored,
    ...status.untracked.filter((path) => !inTree.has(path) || path.endsWith('/')),
    ...index.opaque,
    ...dirty.filter((_, at) => entries[at]?.isSymbolicLink()),
  ].filter((path) => isForeign(path) && !isOwnOutput(workspace, path));
  const isNormalised =
    index.converts || [...untracked, ...status.ignored].some((path) => path.endsWith('.gitattributes'));
  const hasStaged = status.records.some((record) => /^(?:1 [^.]|u )/.test(record));
  return { tree, head: status.head, takenAt, untracked, dirty, unjudged, isNormalised, hasStaged };
}

async function writeTree(
  workspace: Workspace,
  dirty: string[],
  unwatched: string[],
  standIns: Edit[],
): Promise<string> {
  const { root } = workspace;
  return withPrivateIndex(workspace, async (git, index) => {
    const original = readStats(usersIndex(workspace));
    if (original) {
      copyFileSync(usersIndex(workspace), index);
      // git trusts an entry only if it is older than the index, so the copy must be no younger.
      utimesSync(index, original.atime, original.mtime);
    }
    const isGone = (path: string): boolean => {
      const entry = readStats(join(root, path));
      if (entry?.isDirectory()) return !readStats(join(root, path, '.git'));
      return !entry || findBlockerAbove(root, path) !== undefined;
    };
    const gone = new Set(dirty.filter(isGone));
    const own = (await git.records(['ls-files', '-z', '--', ...OWN_PLACES])).filter(isOwnFile);
    await updateIndex(git, ['--force-remove'], [...gone, ...own, ...unwatched]);
    await updateIndex(
      git,
      ['--add', '--replace', '--remove'],
      dirty.filter((path) => !gone.has(path)),
    );
    await editIndex(git, standIns);
    return git.line(['write-tree']);
  });
}
