import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Patch } from '../model/unit.ts';
import { readStored, writeStored } from '../store/stored.ts';
import { sha256 } from '../system/digest.ts';
import { entryAt, filesUnder, readText, remove, syncFolder } from '../system/files.ts';
import {
  blockerAbove,
  deleteEntry,
  draftPathFor,
  isOnDisk,
  removeEmptyFoldersAbove,
  writeEntry,
} from './disk.ts';
import { type Change, changesBetween } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** The file whose next version says that the patch is in, with the digest of its present one. */
const journalSchema = z.object({
  before: z.string(),
  after: z.string(),
  witness: z.string(),
  digest: z.string(),
});

export function reversed({ before, after }: Patch): Patch {
  return { before: after, after: before };
}

/** The files that are no longer as the patch expects them, or that stand in its way. */
export function conflictsWith(workspace: Workspace, patch: Patch): string[] {
  const { root } = workspace;
  const changes = changesBetween(workspace, patch.before, patch.after);
  const leaving = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  return changes.flatMap(({ path, before, after }) => {
    if (!isOnDisk(workspace, path, before)) return path;
    return after && !before ? inTheWayOf(root, path).filter((other) => !leaving.has(other)) : [];
  });
}

function inTheWayOf(root: string, newFile: string): string[] {
  const blocker = blockerAbove(root, newFile);
  return blocker ? [blocker] : [...filesUnder(root, newFile)];
}

/**
 * Writes all of a patch or none. It counts as written once `record` has rewritten the file `witness`;
 * until then a failure here, or the next command after a crash, takes it back.
 */
export function applyPatch(workspace: Workspace, patch: Patch, witness: string, record: () => void): void {
  const { before, after } = patch;
  const journal = {
    before,
    after,
    witness: relative(workspace.home.own, witness),
    digest: digestAt(witness),
  };
  writeStored(journalFile(workspace), journal);
  try {
    write(workspace, changesBetween(workspace, before, after));
    record();
  } finally {
    settleUnfinishedApply(workspace);
  }
}

export function hasUnfinishedApply(workspace: Workspace): boolean {
  return entryAt(journalFile(workspace)) !== undefined;
}

/** Takes back a patch that was never recorded. A file that the user has edited since is left as it is. */
export function settleUnfinishedApply(workspace: Workspace): void {
  const journal = readStored(journalFile(workspace), journalSchema);
  if (!journal) return;
  const isRecorded = digestAt(resolve(workspace.home.own, journal.witness)) !== journal.digest;
  if (!isRecorded) takeBack(workspace, journal);
  remove(journalFile(workspace));
}

function takeBack(workspace: Workspace, patch: Patch): void {
  const { root } = workspace;
  const back = changesBetween(workspace, patch.after, patch.before);
  for (const { path } of back.filter(({ path }) => !blockerAbove(root, path))) {
    remove(draftPathFor(join(root, path)));
    removeEmptyFoldersAbove(root, path);
  }
  const written = back.filter(({ path, before }) => isOnDisk(workspace, path, before));
  const leaving = new Set(written.flatMap(({ path, after }) => (after ? [] : path)));
  const hasRoom = ({ path, before }: Change): boolean =>
    before !== undefined || inTheWayOf(root, path).every((other) => leaving.has(other));
  write(workspace, written.filter(hasRoom));
}

function write(workspace: Workspace, changes: readonly Change[]): void {
  for (const { path, after } of changes) if (!after) deleteEntry(workspace, path);
  for (const { path, after } of changes) if (after) writeEntry(workspace, path, after);
  // The record that follows must not reach the disk before these names do.
  for (const folder of new Set(changes.flatMap(({ path }) => foldersAbove(path)))) {
    const onDisk = join(workspace.root, folder);
    if (entryAt(onDisk)?.isDirectory()) syncFolder(onDisk);
  }
}

function foldersAbove(path: string): string[] {
  return path === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}

function journalFile({ home }: Workspace): string {
  return join(home.own, 'applying.json');
}

function digestAt(path: string): string {
  return sha256(readText(path) ?? '');
}
