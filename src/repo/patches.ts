import { join } from 'node:path';
import type { Patch } from '../core/unit.ts';
import { makeFolder } from '../os/files.ts';
import { isSameEntry } from './disk.ts';
import { processScratch } from './scratch/area.ts';
import type { Change, Edit } from './trees.ts';
import { editTree, readChanges } from './trees.ts';
import type { Workspace } from './workspace.ts';

export interface FileSummary {
  path: string;
  change: 'added' | 'changed' | 'deleted';
  /** Absent for a binary file. */
  lines?: { added: number; removed: number };
}

export interface Diff {
  files: FileSummary[];
  /** As git prints it. */
  patch: string;
}

/** With `paths`, of just those files. */
export async function readDiff(
  workspace: Workspace,
  from: string,
  to: string,
  paths: readonly string[] = [],
): Promise<Diff> {
  // Away from the working tree and its index, no `.gitattributes` can hide a file's text from a reader.
  const nowhere = makeFolder(join(processScratch(workspace), 'empty'));
  const env = { GIT_WORK_TREE: nowhere, GIT_INDEX_FILE: join(nowhere, 'index') };
  const git = workspace.git.with({ cwd: nowhere, env });
  const compared = [from, to, '--', ...paths];
  const diff = (...flags: string[]): string[] => ['diff-tree', '-r', '--no-renames', ...flags, ...compared];

  const statuses = await git.records(diff('-z', '--name-status'));
  const files = (await git.records(diff('-z', '--numstat'))).map((record, index): FileSummary => {
    const [added = '', removed = '', ...path] = record.split('\t');
    const letter = statuses[index * 2];
    const change = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'changed';
    const lines = added === '-' ? undefined : { added: Number(added), removed: Number(removed) };
    return { path: path.join('\t'), change, lines };
  });
  return {
    files,
    patch: (await git.run(diff('--patch', '--no-color', '--no-ext-diff', '--no-textconv'))).toString(),
  };
}

export function reversed({ before, after }: Patch): Patch {
  return { before: after, after: before };
}

export async function writePatch(workspace: Workspace, changes: readonly Change[]): Promise<Patch> {
  const side = (which: 'before' | 'after'): Promise<string> =>
    editTree(
      workspace,
      undefined,
      changes.flatMap((change): Edit[] => (change[which] ? [[change.path, change[which]]] : [])),
    );
  return { before: await side('before'), after: await side('after') };
}

/** Patches that followed each other, as one. That would swallow an edit made between two of them, so those are named. */
export async function combinePatches(
  workspace: Workspace,
  patches: readonly Patch[],
): Promise<{ patch: Patch; editedBetween: string[] }> {
  const total = new Map<string, Change>();
  const editedBetween: string[] = [];
  for (const change of patches.flatMap(({ before, after }) => readChanges(workspace, before, after))) {
    const earlier = total.get(change.path);
    if (earlier && !isSameEntry(earlier.after, change.before)) editedBetween.push(change.path);
    total.set(change.path, earlier ? { ...earlier, after: change.after } : change);
  }
  return { patch: await writePatch(workspace, [...total.values()]), editedBetween };
}
