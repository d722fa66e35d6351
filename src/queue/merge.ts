import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { mapInTurn } from '../core/collections.ts';
import { makeFolder } from '../os/files.ts';
import { GitError } from '../os/git.ts';
import { isSameEntry } from '../repo/disk.ts';
import { processScratch } from '../repo/scratch/area.ts';
import type { Change, Edit, Entry } from '../repo/trees.ts';
import { editTree, MODES, readBlob, readChanges, readFromTree, writeBlob } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';

export interface Merge {
  tree: string;
  /** These hold conflict markers, or where lines cannot be merged, the change's own version. */
  conflicts: string[];
}

const MARKER = /^(?:<{7}|>{7}) (?:already there|this change)\r?$/m;

/** Makes the change from `base` to `changed` on the tree `onto`, with no working tree. */
export async function mergeTrees(
  workspace: Workspace,
  base: string,
  changed: string,
  onto: string,
): Promise<Merge> {
  const theirs = new Map(readChanges(workspace, base, onto).map(({ path, after }) => [path, after]));
  const conflicts: string[] = [];
  const edits = await mapInTurn(readChanges(workspace, base, changed), async (change): Promise<Edit> => {
    const { path, after } = change;
    if (!theirs.has(path) || isSameEntry(theirs.get(path), after)) return [path, after];
    const { entry, isClean } = await mergeFile(workspace, change, theirs.get(path));
    if (!isClean) conflicts.push(path);
    return [path, entry];
  });
  const tree = await editTree(workspace, onto, edits);
  // A file that took the place of a folder, or the other way round.
  const edited = new Set(edits.map(([path]) => path));
  const displaced = readChanges(workspace, onto, tree).flatMap(({ path }) => (edited.has(path) ? [] : path));
  return { tree, conflicts: [...conflicts, ...displaced] };
}

/** Those of the files that still hold a marker of `mergeTrees`. */
export function findUnresolved(workspace: Workspace, tree: string, paths: readonly string[]): string[] {
  return paths.filter((path) => MARKER.test(readFromTree(workspace, tree, path) ?? ''));
}

async function mergeFile(
  workspace: Workspace,
  { before, after }: Change,
  theirs: Entry | undefined,
): Promise<{ entry: Entry | undefined; isClean: boolean }> {
  const unmergeable = { entry: after, isClean: false };
  const sides = [theirs, before, after];
  if (
    !theirs ||
    !after ||
    sides.some((side) => side && side.mode !== MODES.file && side.mode !== MODES.executable)
  )
    return unmergeable;
  const texts = await mapInTurn(sides, async (side) =>
    side ? readBlob(workspace, side.hash) : Buffer.alloc(0),
  );
  if (texts.some((text) => text.includes(0))) return unmergeable;

  const folder = mkdtempSync(join(makeFolder(processScratch(workspace)), 'merge-'));
  const files = texts.map((text, index) => {
    writeFileSync(join(folder, `${index}`), text);
    return join(folder, `${index}`);
  });
  const labels = ['-L', 'already there', '-L', 'base', '-L', 'this change'];
  const isClean = await workspace.git.run(['merge-file', ...labels, ...files]).then(
    () => true,
    (error: unknown) => {
      // Up to 127, its exit status is the number of conflicts.
      if (error instanceof GitError && (error.status ?? 255) < 128) return false;
      throw error;
    },
  );
  const hash = await writeBlob(workspace, readFileSync(join(folder, '0')));
  return { entry: { mode: after.mode === before?.mode ? theirs.mode : after.mode, hash }, isClean };
}
