import { ANY_NAMES, isTestFile, steersARunner } from '../../checks/guard/file-names.ts';
import type { GateResult } from '../../model/gate-result.ts';
import { listSome } from '../../model/text.ts';
import { recordByproducts } from '../../workspace/byproducts.ts';
import { type Snapshot, takeSnapshot } from '../../workspace/snapshot.ts';
import { changesBetween } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface Aftermath {
  snapshot: Snapshot;
  /** The files that changed under the gates. With any, the gates did not run on one tree. */
  unsteady: string[];
}

/**
 * Tells what checks made from what changed under them. A new untracked file is theirs, unless it could
 * steer a later run; so is an untracked file, not code, that changed in one try and again in the next.
 */
export function aftermathOf(
  workspace: Workspace,
  before: Snapshot,
  unsteadyBefore: readonly string[],
): Aftermath {
  const after = takeSnapshot(workspace);
  const untracked = new Set(after.untracked);
  const changes = changesBetween(workspace, before.tree, after.tree);
  const made = changes.flatMap(({ path, before: existed }) => {
    if (!untracked.has(path) || steersARunner(path)) return [];
    const isCode = ANY_NAMES.isCode(path);
    return (existed ? !isCode && unsteadyBefore.includes(path) : !(isCode && isTestFile(path))) ? path : [];
  });
  if (made.length > 0) recordByproducts(workspace, made);
  const theirs = new Set(made);
  return {
    snapshot: made.length > 0 ? takeSnapshot(workspace) : after,
    unsteady: changes.flatMap(({ path }) => (theirs.has(path) ? [] : path)),
  };
}

export function unsteadyError(result: GateResult, files: readonly string[]): GateResult {
  if (result.verdict === null) return result;
  const detail = `the tree changed during the pass, and again during its retry: ${listSome(files)}`;
  const remedy = 'stop whatever writes those files, or untrack and ignore them';
  return { ...result, verdict: 'error', detail, remedy, failures: [], weakened: [] };
}
