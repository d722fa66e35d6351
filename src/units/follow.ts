import { dirname } from 'node:path';
import type { Unit } from '../core/unit.ts';
import { listPaths, remove } from '../os/files.ts';
import { listStepFiles } from '../repo/own-files.ts';
import type { Workspace } from '../repo/workspace.ts';
import { isPrivateBranch, NO_BRANCH } from '../repo/workspace.ts';
import { readReviews, saveReview } from '../review/store.ts';
import { branchFolder } from '../store/home.ts';
import { tryWriterLock, UPKEEP } from '../store/running.ts';
import { readOpenUnits, readUnit, saveUnit, unitFile } from '../store/units.ts';
import { parseStamps } from './step/records.ts';
import { findStep, STAMPS, stampedEnd } from './step/stamps.ts';

/** After `git switch -c` or `git branch -m`, an open unit goes on where its step file now is. */
export function followBranch(workspace: Workspace): void {
  const { root, home, branch } = workspace;
  // A rebase or a bisection only passes through.
  if (branch === NO_BRANCH) return;
  const steps = listStepFiles(root);
  const own = branchFolder(home, branch);
  if (steps.length === 0 || listPaths(dirname(own)).every((folder) => folder === own)) return;
  const followers = (): Unit[] =>
    readOpenUnits(home).filter((unit) => steps.includes(unit.step ?? '') && hasComeAlong(workspace, unit));
  if (followers().length === 0) return;
  const lock = tryWriterLock(home, UPKEEP);
  if ('holder' in lock) return;
  try {
    for (const unit of followers()) {
      copyReviews(workspace, unit);
      saveUnit(home, { ...unit, branch });
      remove(unitFile(home, unit));
    }
  } finally {
    lock.release();
  }
}

/** Gives this branch the reviews that a unit has on its own, so that their counts go on. */
export function copyReviews({ home, branch }: Pick<Workspace, 'home' | 'branch'>, unit: Unit): void {
  for (const review of readReviews(home, unit.branch, unit.id)) saveReview(home, branch, review);
}

/** The step is as that unit left it, and this branch holds all that the unit's own does. */
function hasComeAlong(
  workspace: Workspace,
  { id, instance, branch, step = '', ratification }: Unit,
): boolean {
  const { home, git } = workspace;
  if (branch === workspace.branch || isPrivateBranch(branch)) return false;
  if ((readUnit(home, workspace.branch, id)?.instance ?? instance) !== instance) return false;
  const file = findStep(workspace, step);
  if (!file || stampedEnd(file)) return false;
  const ratifiedAt = parseStamps(file).find(({ title }) => title === STAMPS.ratification)?.fields.at;
  if (ratification ? ratifiedAt !== ratification.at : ratifiedAt !== undefined || file.unit !== id)
    return false;
  const ahead = ['rev-list', '--max-count=1', '--ignore-missing', `refs/heads/${branch}`, '^HEAD', '--'];
  return branch === NO_BRANCH || git.lookUp(ahead).length === 0;
}
