import { isPruningDue, markPruned, pruneHome } from '../store/retention.ts';
import { listFormerHomes } from '../store/worktree-home.ts';
import { tryWriterLock, UPKEEP } from '../store/writer-lock.ts';
import { errorCode, errorMessage } from '../system/errors.ts';
import { GitError } from '../system/git.ts';
import { pruneScratch, pruneSnapshots } from '../workspace/prune.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Ports } from './ports.ts';

/** Comes before a command's work, and others wait for it, so that none reads a cache entry whose snapshot is going. */
export function pruneIfDue(workspace: Workspace, emit: Ports['emit']): void {
  for (const prune of [pruneScratch, pruneDataHome]) {
    try {
      prune(workspace);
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
