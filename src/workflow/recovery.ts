import { join } from 'node:path';
import { endOrphans } from '../store/children.ts';
import { hasWriterLock, tryWriterLock, UPKEEP } from '../store/writer-lock.ts';
import { listFolder, remove, writerOfDraft } from '../system/files.ts';
import { identify } from '../system/identity.ts';
import { hasUnfinishedApply, settleUnfinishedApply } from '../workspace/apply.ts';
import { STEPS_FOLDER } from '../workspace/own-files.ts';
import { processFoldersIn, scratchArea } from '../workspace/scratch/area.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Every command starts here, so that none sees what a killed one left half done. */
export function clearUpAfterCrash(workspace: Workspace): void {
  endOrphans(workspace.home);
  for (const { pid, folder } of processFoldersIn(scratchArea(workspace))) {
    if (!identify(pid)) remove(folder);
  }
  if (!hasWriterLock(workspace.home) && !hasUnfinishedApply(workspace)) return;
  const lock = tryWriterLock(workspace.home, UPKEEP);
  if ('holder' in lock) return;
  try {
    settleWrites(workspace);
  } finally {
    lock.release();
  }
}

/** For the holder of the writer's lock: takes back what an earlier holder began in the user's tree. */
export function settleWrites(workspace: Workspace): void {
  settleUnfinishedApply(workspace);
  for (const folder of [workspace.root, join(workspace.root, STEPS_FOLDER)]) {
    for (const { name } of listFolder(folder)) {
      const writer = writerOfDraft(name);
      if (writer !== undefined && !identify(writer)) remove(join(folder, name));
    }
  }
}
