import { join } from 'node:path';
import { mapInTurn } from '../core/collections.ts';
import { EnvironmentError, errorCode, errorMessage } from '../core/errors.ts';
import { STEPS_FOLDER } from '../core/paths.ts';
import { shellWord } from '../core/text.ts';
import { isOpen } from '../core/unit.ts';
import { draftWriter } from '../os/atomic-write.ts';
import { signalGroup } from '../os/exec.ts';
import { listFolder, remove } from '../os/files.ts';
import { GitError } from '../os/git.ts';
import { identify, processesWritingTo } from '../os/processes.ts';
import { hasUnfinishedApply, settleUnfinishedApply } from '../repo/apply.ts';
import { pruneScratch, pruneSnapshots } from '../repo/prune.ts';
import { listProcessFolders, scratchArea } from '../repo/scratch/area.ts';
import { isWhole } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { listFormerHomes } from '../store/home.ts';
import { isPruningDue, markPruned, pruneHome } from '../store/retention.ts';
import { endOrphans, hasWriterLock, tryWriterLock, UPKEEP } from '../store/running.ts';
import { readUnits, unitFile } from '../store/units.ts';
import type { Ports } from './events.ts';

/** Every command starts here, so that none sees what a killed one left half done. */
export async function clearUpAfterCrash(workspace: Workspace): Promise<void> {
  endOrphans(workspace.home);
  for (const { pid, folder } of listProcessFolders(scratchArea(workspace))) {
    if (identify(pid)) continue;
    // A kill between the start of a child and its note leaves only its output to know it by.
    for (const child of processesWritingTo(folder)) signalGroup(child, 'SIGKILL');
    remove(folder);
  }
  if (!hasWriterLock(workspace.home) && !hasUnfinishedApply(workspace)) return;
  const lock = tryWriterLock(workspace.home, UPKEEP);
  if ('holder' in lock) return;
  try {
    await settleWrites(workspace);
  } finally {
    lock.release();
  }
}

/** For the holder of the writer's lock: takes back what an earlier holder began in the user's tree. */
export async function settleWrites(workspace: Workspace): Promise<void> {
  await settleUnfinishedApply(workspace);
  for (const folder of [workspace.root, join(workspace.root, STEPS_FOLDER)]) {
    for (const { name } of listFolder(folder)) {
      const writer = draftWriter(name);
      if (writer !== undefined && !identify(writer)) remove(join(folder, name));
    }
  }
}

/** A base borrows from the commit that it was made on, and `git gc` drops a commit that was rewritten. */
export async function lostBase(workspace: Workspace): Promise<EnvironmentError | undefined> {
  const { home, branch } = workspace;
  const open = readUnits(home, branch).filter(isOpen);
  const unit =
    open[(await mapInTurn(open, async ({ base }) => !base || isWhole(workspace, base.tree))).indexOf(false)];
  if (!unit) return undefined;
  const file = unitFile(home, unit);
  return new EnvironmentError(
    `the base of ${unit.id} is gone from the repository, as happens when its commit is rewritten and pruned`,
    `mv ${shellWord(file)} ${shellWord(`${file}.lost`)}, then b3ubot ratify ${unit.id}`,
  );
}

/** Comes before a command's work, and others wait for it, so that none reads a cache entry whose snapshot is going. */
export async function pruneIfDue(workspace: Workspace, emit: Ports['emit']): Promise<void> {
  for (const prune of [pruneScratch, pruneDataHome]) {
    try {
      await prune(workspace);
    } catch (error) {
      if (errorCode(error) === undefined && !(error instanceof GitError)) throw error;
      emit({ kind: 'warning', text: `old files could not be pruned: ${errorMessage(error)}` });
    }
  }
}

async function pruneDataHome(workspace: Workspace): Promise<void> {
  const { home } = workspace;
  if (!isPruningDue(home)) return;
  const lock = tryWriterLock(home, UPKEEP);
  if ('holder' in lock) return;
  try {
    if (!isPruningDue(home)) return;
    for (const each of [home, ...listFormerHomes(home)]) pruneHome(each);
    await pruneSnapshots(workspace);
    markPruned(home);
  } finally {
    lock.release();
  }
}
