import type { Patch } from '../model/unit.ts';
import { isSameEntry } from './disk.ts';
import { type Change, changesBetween, type Edit, editTree } from './trees.ts';
import type { Workspace } from './workspace.ts';

export async function patchOf(workspace: Workspace, changes: readonly Change[]): Promise<Patch> {
  const side = (which: 'before' | 'after'): Promise<string> =>
    editTree(
      workspace,
      undefined,
      changes.flatMap((change): Edit[] => (change[which] ? [[change.path, change[which]]] : [])),
    );
  return { before: await side('before'), after: await side('after') };
}

/** Patches that followed each other, as one. That would swallow an edit made between two of them, so those are named. */
export async function inOnePatch(
  workspace: Workspace,
  patches: readonly Patch[],
): Promise<{ patch: Patch; editedBetween: string[] }> {
  const total = new Map<string, Change>();
  const editedBetween: string[] = [];
  for (const change of patches.flatMap(({ before, after }) => changesBetween(workspace, before, after))) {
    const earlier = total.get(change.path);
    if (earlier && !isSameEntry(earlier.after, change.before)) editedBetween.push(change.path);
    total.set(change.path, earlier ? { ...earlier, after: change.after } : change);
  }
  return { patch: await patchOf(workspace, [...total.values()]), editedBetween };
}
