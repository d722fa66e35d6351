import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths, readStats, remove } from '../os/files.ts';
import { identify } from '../os/processes.ts';
import { isOlderThan, listPathsUnder, RETENTION, readNamedObjects } from '../store/retention.ts';
import { listProcessFolders, scratchRoot } from './scratch/area.ts';
import { packObjects } from './trees.ts';
import { objectStores, type Workspace } from './workspace.ts';

/**
 * Removes the old files of b3ubot's own object store, once what is still named has been packed anew.
 * git renews a file's date whenever it would write the same object again.
 */
export async function pruneSnapshots(workspace: Workspace): Promise<void> {
  const [store] = objectStores(workspace);
  const expired = listPathsUnder(store).filter(isExpired);
  if (expired.length === 0) return;

  const packs = await packObjects(workspace, [], await listObjectsInUse(workspace));
  const unused = expired.filter((path) => isExpired(path) && !packs.some((pack) => path.includes(pack)));
  for (const path of unused) remove(path);
}

/** An index goes by the date of its pack, which is the one that git renews. */
function isExpired(path: string): boolean {
  const pack = path.replace(/\.(idx|rev)$/, '.pack');
  return isOlderThan(RETENTION.snapshotDays, readStats(pack) ? pack : path);
}

/** Those of the own store that a named tree holds. */
async function listObjectsInUse({ git, home }: Workspace): Promise<string[]> {
  const describe = ['cat-file', '--batch-check=%(objecttype) %(objectname)'];
  const trees = (await git.lines(describe, readNamedObjects(home))).flatMap((line) =>
    line.startsWith('tree ') ? line.slice('tree '.length) : [],
  );
  const walk = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--stdin'];
  const held = new Set(await git.lines(walk, trees));
  const own = await git.lines(['cat-file', '--batch-all-objects', '--batch-check=%(objectname)'], [], {
    env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: '' },
  });
  return own.filter((hash) => held.has(hash));
}

/** Once a day, for all of this user's workspaces: one that was deleted or moved never comes back for its own. */
export function pruneScratch(workspace: Workspace): void {
  const root = scratchRoot(workspace);
  const mark = join(root, 'pruned');
  if (readStats(mark) && !isOlderThan(1, mark)) return;
  writeFileSync(mark, '');
  for (const area of listPaths(root)) {
    if (!isOlderThan(RETENTION.scratchDays, area)) continue;
    if (listProcessFolders(area).some(({ pid }) => identify(pid))) continue;
    // Renamed first, so that a copy which is half removed is never taken for a whole one.
    renameSync(area, `${area}-old`);
    remove(`${area}-old`);
  }
}
