import { join } from 'node:path';
import { MB } from '../../core/limits.ts';
import { filesUnder, readStats } from '../../os/files.ts';
import { listIgnoredPaths } from '../../repo/ignored.ts';
import { LARGE_BYTES } from '../../repo/large-files.ts';
import { listOwnFiles } from '../../repo/own-files.ts';
import { BUILT } from '../../repo/secrets.ts';
import type { Snapshot } from '../../repo/snapshot.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import type { Edit } from '../../repo/trees.ts';
import { editTree, keepTrees, MODES } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { Home } from '../../store/home.ts';
import type { SavedSnapshot } from '../../store/snapshots.ts';
import { addSavedSnapshot, readSavedSnapshots, updateSavedSnapshot } from '../../store/snapshots.ts';
import type { Conversation } from '../conversation.ts';

type SaveReason = Pick<SavedSnapshot, 'reason' | 'label' | 'conversation'>;

/** Of the files that no judged tree holds, this much is saved before a command that may remove them. */
const MOST_UNJUDGED = { files: 2000, bytes: 200 * MB };

/** Keeps a snapshot for `b3ubot restore`, with these files exactly as they are on disk. Gives its number. */
export async function saveSnapshot(
  workspace: Workspace,
  snapshot: Snapshot,
  why: SaveReason,
  exact: readonly Edit[] = [],
): Promise<number> {
  const { home, branch } = workspace;
  const tree = await editTree(workspace, snapshot.tree, exact);
  // What is only staged lies in the person's repository, where `git gc` may drop it after a reset.
  if (snapshot.hasStaged || why.reason !== 'prompt') await keepTrees(workspace, [tree]);
  const { takenAt: at, head } = snapshot;
  return addSavedSnapshot(home, { ...why, at, branch, head, tree, exact: exact.map(([path]) => path) });
}

/** Before a command that discards work: also the step files, the large files, and if need be the ignored ones. */
export async function saveBeforeDiscard(
  workspace: Workspace,
  why: SaveReason,
  withIgnored: boolean,
): Promise<void> {
  const { root, git } = workspace;
  const snapshot = await takeSnapshot(workspace);
  const ignored = (withIgnored ? listIgnoredPaths(workspace) : [])
    .filter(({ kind }) => kind === 'other')
    .flatMap(({ path }) => (readStats(join(root, path))?.isDirectory() ? [...filesUnder(root, path)] : path))
    .filter((path) => !BUILT.test(path));
  const large = snapshot.untracked.filter((path) => (readStats(join(root, path))?.size ?? 0) > LARGE_BYTES);
  let room = MOST_UNJUDGED.bytes;
  const files = [...listOwnFiles(root), ...large, ...ignored]
    .flatMap((path) => {
      const stats = readStats(join(root, path));
      return stats?.isFile() && !/^"|[\n\r]/.test(path) ? { path, stats } : [];
    })
    .sort((a, b) => a.stats.size - b.stats.size)
    .slice(0, MOST_UNJUDGED.files)
    .filter(({ stats }) => {
      room -= stats.size;
      return room >= 0;
    });
  const hashes = await git.lines(
    ['hash-object', '-w', '--no-filters', '--stdin-paths'],
    files.map(({ path }) => path),
  );
  const exact = files.map(
    ({ path, stats }, at): Edit => [
      path,
      { mode: stats.mode & 0o100 ? MODES.executable : MODES.file, hash: hashes[at] ?? '' },
    ],
  );
  await saveSnapshot(workspace, snapshot, why, exact);
}

/** The snapshots of a conversation since a moment, oldest first. */
function readTurnSnapshots(home: Home, conversation: string | undefined, since: number): SavedSnapshot[] {
  const found: SavedSnapshot[] = [];
  for (const saved of readSavedSnapshots(home)) {
    if (saved.at < since && saved.conversation === conversation) break;
    if (saved.conversation !== conversation || saved.reason === 'restore') continue;

    found.unshift(saved);
  }
  return found;
}

/** Notes, and gives, the files in which a turn has destroyed the person's uncommitted work. */
export async function recordLostWork(
  workspace: Workspace,
  id: string,
  { turn }: Conversation,
  tree: string,
): Promise<string[]> {
  const snapshots = turn === undefined ? [] : readTurnSnapshots(workspace.home, id, turn);
  const [first] = snapshots;
  if (!first) return [];
  const isIntact = snapshots.length === 1 && first.tree === tree;
  const found = isIntact
    ? []
    : await (await import('./lost-work.ts')).findLostWork(workspace, snapshots, tree);
  const lost = found.map(({ path }) => path);
  updateSavedSnapshot(workspace.home, { ...first, lost });
  return lost;
}
