import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { type Modes, modesSchema, type Patch } from '../core/unit.ts';
import { syncFolder } from '../os/atomic-write.ts';
import { sha256 } from '../os/digest.ts';
import { filesUnder, readStats, readText, remove } from '../os/files.ts';
import { readStored, writeStored } from '../store/stored.ts';
import {
  DRAFT_NAME,
  deleteEntry,
  findBlockerAbove,
  foldersAbove,
  isOnDisk,
  readModes,
  removeEmptyFoldersAbove,
  writeEntry,
} from './disk.ts';
import { type Change, readChanges } from './trees.ts';
import type { Workspace } from './workspace.ts';
import { gitDirPath } from './workspace.ts';

const journalSchema = z.object({
  before: z.string(),
  after: z.string(),
  /** The file whose next version says that the patch is in, and the digest of its present one. */
  witness: z.string(),
  digest: z.string(),
  modes: z._default(modesSchema, {}),
  draft: z._default(z.string(), '.b3ubot-writing'),
});

/** The files that are no longer as the patch expects them, or that stand in its way. */
export function findConflicts(workspace: Workspace, patch: Patch): string[] {
  const { root } = workspace;
  const changes = readChanges(workspace, patch.before, patch.after);
  const leaving = new Set(changes.flatMap(({ path, after }) => (after ? [] : path)));
  return changes.flatMap(({ path, before, after }) => {
    if (!isOnDisk(workspace, path, before)) return path;
    return after && !before ? listObstacles(root, path).filter((other) => !leaving.has(other)) : [];
  });
}

function listObstacles(root: string, newFile: string): string[] {
  const blocker = findBlockerAbove(root, newFile);
  return blocker ? [blocker] : [...filesUnder(root, newFile)];
}

/**
 * Writes all of a patch or none. It counts as written once `record` has rewritten `stateFile`;
 * until then a failure here, or the next command after a crash, takes it back.
 * `record` gets the modes that were there, and undoing the patch gives them back as `restored`.
 */
export async function applyPatch(
  workspace: Workspace,
  { before, after }: Patch,
  stateFile: string,
  record: (modes: Modes) => void,
  restored: Modes = {},
): Promise<void> {
  const changes = readChanges(workspace, before, after);
  const modes = readModes(
    workspace.root,
    changes.map(({ path }) => path),
  );
  const journal = {
    before,
    after,
    witness: relative(workspace.home.own, stateFile),
    digest: readDigest(stateFile),
    modes,
    draft: DRAFT_NAME,
  };
  writeStored(journalFile(workspace), journal);
  try {
    await write(workspace, changes, restored, modes);
    record(modes);
  } finally {
    await settleUnfinishedApply(workspace);
  }
}

export function hasUnfinishedApply(workspace: Workspace): boolean {
  return readStats(journalFile(workspace)) !== undefined;
}

/** Takes back a patch that was never recorded. A file that the user has edited since is left as it is. */
export async function settleUnfinishedApply(workspace: Workspace): Promise<void> {
  const journal = readStored(journalFile(workspace), journalSchema);
  if (!journal) return;
  const isRecorded = readDigest(resolve(workspace.home.own, journal.witness)) !== journal.digest;
  if (!isRecorded) await takeBack(workspace, journal);
  remove(journalFile(workspace));
}

async function takeBack(
  workspace: Workspace,
  { modes, draft, ...patch }: z.infer<typeof journalSchema>,
): Promise<void> {
  const { root } = workspace;
  const back = readChanges(workspace, patch.after, patch.before);
  for (const { path } of back.filter(({ path }) => !findBlockerAbove(root, path))) {
    remove(join(root, dirname(path), draft));
    removeEmptyFoldersAbove(root, path, modes);
  }
  const written = back.filter(({ path, before }) => isOnDisk(workspace, path, before));
  const leaving = new Set(written.flatMap(({ path, after }) => (after ? [] : path)));
  const hasRoom = ({ path, before }: Change): boolean =>
    before !== undefined || listObstacles(root, path).every((other) => leaving.has(other));
  await write(workspace, written.filter(hasRoom), modes);
}

async function write(
  workspace: Workspace,
  changes: readonly Change[],
  restored: Modes,
  present: Modes = {},
): Promise<void> {
  const modes = { ...present, ...restored };
  for (const { path, after } of changes) if (!after) deleteEntry(workspace, path, restored);
  for (const { path, after } of changes) if (after) await writeEntry(workspace, path, after, modes);
  // The record that follows must not reach the disk before these names do.
  for (const folder of new Set(['.', ...changes.flatMap(({ path }) => foldersAbove(path))])) {
    const onDisk = join(workspace.root, folder);
    if (readStats(onDisk)?.isDirectory()) syncFolder(onDisk);
  }
}

/** A private worktree is checked out afresh after a crash, and its journal goes with it. */
function journalFile(workspace: Workspace): string {
  return join(workspace.origin ? gitDirPath(workspace) : workspace.home.own, 'applying.json');
}

function readDigest(path: string): string {
  return sha256(readText(path) ?? '');
}
