import { join } from 'node:path';
import { mapInTurn } from '../model/async.ts';
import { Fault } from '../model/problem.ts';
import { shellWord } from '../model/text.ts';
import { isOpen } from '../model/unit.ts';
import { endOrphans } from '../store/children.ts';
import { unitFile, unitsOn } from '../store/units.ts';
import { hasWriterLock, tryWriterLock, UPKEEP } from '../store/writer-lock.ts';
import { listFolder, remove, writerOfDraft } from '../system/files.ts';
import { identify } from '../system/identity.ts';
import { signalGroup } from '../system/process-group.ts';
import { processesWritingTo } from '../system/writers.ts';
import { hasUnfinishedApply, settleUnfinishedApply } from '../workspace/apply.ts';
import { STEPS_FOLDER } from '../workspace/own-files.ts';
import { processFoldersIn, scratchArea } from '../workspace/scratch/area.ts';
import { isWhole } from '../workspace/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Every command starts here, so that none sees what a killed one left half done. */
export async function clearUpAfterCrash(workspace: Workspace): Promise<void> {
  endOrphans(workspace.home);
  for (const { pid, folder } of processFoldersIn(scratchArea(workspace))) {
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
      const writer = writerOfDraft(name);
      if (writer !== undefined && !identify(writer)) remove(join(folder, name));
    }
  }
}

/** A base borrows from the commit that it was made on, and `git gc` drops a commit that was rewritten. */
export async function lostBase(workspace: Workspace): Promise<Fault | undefined> {
  const { home, branch } = workspace;
  const open = unitsOn(home, branch).filter(isOpen);
  const unit =
    open[(await mapInTurn(open, async ({ base }) => !base || isWhole(workspace, base.tree))).indexOf(false)];
  if (!unit) return undefined;
  const file = unitFile(home, unit);
  return new Fault(
    `the base of ${unit.id} is gone from the repository, as happens when its commit is rewritten and pruned`,
    `mv ${shellWord(file)} ${shellWord(`${file}.lost`)}, then b3ubot ratify ${unit.id}`,
  );
}
