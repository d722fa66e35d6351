import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readStats, remove } from '../os/files.ts';
import type { GitOptions } from '../os/git.ts';
import { identify } from '../os/processes.ts';
import { isOlderThan, namedObjects, pathsUnder, RETENTION } from '../store/retention.ts';
import { processFoldersIn, scratchRoot } from './scratch/area.ts';
import { objectStores, type Workspace } from './workspace.ts';

/**
 * Removes the old files of b3ubot's own object store, once what is still named has been packed anew.
 * git renews a file's date whenever it would write the same object again.
 */
export async function pruneSnapshots(workspace: Workspace): Promise<void> {
  const [store] = objectStores(workspace);
  const expired = pathsUnder(store).filter(isExpired);
  if (expired.length === 0) return;

  const packs = await linesOf(
    workspace,
    ['pack-objects', '--quiet', '--non-empty', join(store, 'pack', 'pack')],
    {
      lines: await objectsInUse(workspace),
    },
  );
  const doomed = expired.filter((path) => isExpired(path) && !packs.some((pack) => path.includes(pack)));
  for (const path of doomed) remove(path);
}

/** An index goes by the date of its pack, which is the one that git renews. */
function isExpired(path: string): boolean {
  const pack = path.replace(/\.(idx|rev)$/, '.pack');
  return isOlderThan(RETENTION.snapshotDays, readStats(pack) ? pack : path);
}

/** Those of the own store that a named tree holds. */
async function objectsInUse(workspace: Workspace): Promise<string[]> {
  const describe = ['cat-file', '--batch-check=%(objecttype) %(objectname)'];
  const trees = (await linesOf(workspace, describe, { lines: namedObjects(workspace.home) })).flatMap(
    (line) => (line.startsWith('tree ') ? line.slice('tree '.length) : []),
  );
  const walk = ['rev-list', '--objects', '--no-object-names', '--missing=allow-any', '--stdin'];
  const held = new Set(await linesOf(workspace, walk, { lines: trees }));
  const own = await linesOf(workspace, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname)'], {
    env: { GIT_ALTERNATE_OBJECT_DIRECTORIES: '' },
  });
  return own.filter((hash) => held.has(hash));
}

async function linesOf(
  { git }: Workspace,
  args: readonly string[],
  { lines = [], env }: { lines?: readonly string[]; env?: GitOptions['env'] },
): Promise<string[]> {
  const input = lines.map((line) => `${line}\n`).join('');
  return (await git.run(args, { input, env })).toString().split('\n').filter(Boolean);
}

/** Once a day, for all of this user's workspaces: one that was deleted or moved never comes back for its own. */
export function pruneScratch(workspace: Workspace): void {
  const root = scratchRoot(workspace);
  const mark = join(root, 'pruned');
  if (readStats(mark) && !isOlderThan(1, mark)) return;
  writeFileSync(mark, '');
  for (const { name } of listFolder(root)) {
    const area = join(root, name);
    if (!isOlderThan(RETENTION.scratchDays, area)) continue;
    if (processFoldersIn(area).some(({ pid }) => identify(pid))) continue;
    // Renamed first, so that a copy which is half removed is never taken for a whole one.
    renameSync(area, `${area}-old`);
    remove(`${area}-old`);
  }
}
