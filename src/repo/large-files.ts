import { join } from 'node:path';
import * as z from 'zod/mini';
import { mapInTurn } from '../core/collections.ts';
import { sha256File } from '../os/digest.ts';
import { copyVerbatim, readStats, readText, stampFrom } from '../os/files.ts';
import type { Git } from '../os/git.ts';
import type { CacheEntry } from '../store/cache.ts';
import { cacheEntry } from '../store/cache.ts';
import type { Edit, Entry } from './trees.ts';
import { MODES, readBlob, updateIndex, writeBlob } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** An untracked file past this size is named in a tree by a pointer, and its content is not stored. */
export const LARGE_BYTES = 4 * 1024 * 1024;
const POINTER_HEAD = 'A large untracked file, which b3ubot does not store.\n';

const pointersSchema = z.record(
  z.string(),
  z.object({ stamp: z.string(), mode: z.string(), text: z.string() }),
);

function pointersEntry({ home, root }: Workspace): CacheEntry<z.infer<typeof pointersSchema>> {
  return cacheEntry(home, 'large-files', root, pointersSchema);
}

/** The tree entries for the large ones among these untracked files. */
export async function writePointers(workspace: Workspace, untracked: readonly string[]): Promise<Edit[]> {
  const large = untracked.filter((path) => (readStats(join(workspace.root, path))?.size ?? 0) > LARGE_BYTES);
  if (large.length === 0) return [];
  const known = pointersEntry(workspace).get() ?? {};
  const pointers = large.map((path) => {
    const file = join(workspace.root, path);
    const stats = readStats(file);
    const stamp = stampFrom(stats);
    if (known[path]?.stamp === stamp) return [path, known[path]] as const;
    const text = `${POINTER_HEAD}sha256 ${sha256File(file)}\nsize ${stats?.size}\n`;
    return [path, { stamp, text, mode: (stats?.mode ?? 0) & 0o100 ? MODES.executable : MODES.file }] as const;
  });
  pointersEntry(workspace).set({ ...known, ...Object.fromEntries(pointers) });
  return mapInTurn(
    pointers,
    async ([path, { mode, text }]): Promise<Edit> => [path, { mode, hash: await writeBlob(workspace, text) }],
  );
}

/** Puts the workspace's file in the place of each pointer in a copy, where git is then to overlook it. */
export async function restoreLargeFiles(
  workspace: Workspace,
  copy: { root: string; git: Git },
): Promise<void> {
  const holdsPointer = (file: string): boolean =>
    (readStats(file)?.size ?? Infinity) < 1024 && readText(file)?.startsWith(POINTER_HEAD) === true;
  const paths = Object.keys(pointersEntry(workspace).get() ?? {}).filter(
    (path) => holdsPointer(join(copy.root, path)) && readStats(join(workspace.root, path))?.isFile(),
  );
  for (const path of paths) await copyVerbatim(join(workspace.root, path), join(copy.root, path));
  await updateIndex(copy.git, ['--assume-unchanged'], paths);
}

export async function isPointer(workspace: Workspace, entry: Entry | undefined): Promise<boolean> {
  if (!entry) return false;
  return (await readBlob(workspace, entry.hash)).subarray(0, POINTER_HEAD.length).toString() === POINTER_HEAD;
}
