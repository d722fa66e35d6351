import { mapInTurn } from '../core/collections.ts';
import { mergeText } from '../core/merge-text.ts';
import { isOwnFile } from '../core/paths.ts';
import type { Patch } from '../core/unit.ts';
import type { Change, Edit, Entry } from './trees.ts';
import { editTree, MODES, readBlob, readChanges, writeBlob } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** `tree` with the change between two other trees or commits made in it too. The change wins each conflict. */
export async function applyChange(
  workspace: Workspace,
  tree: string,
  { before, after }: Patch,
  includes: (path: string) => boolean = () => true,
): Promise<string> {
  const changes = readChanges(workspace, before, after).filter(
    ({ path }) => includes(path) && !isOwnFile(path),
  );
  if (changes.length === 0) return tree;
  const diverged = new Map(readChanges(workspace, before, tree).map(({ path, after }) => [path, after]));
  const edits = await mapInTurn(changes, async (change): Promise<Edit> => {
    const { path } = change;
    if (!diverged.has(path)) return [path, change.after];
    const ours = diverged.get(path);
    return [path, ours && change.before ? await mergeEntry(workspace, ours, change) : ours && change.after];
  });
  return editTree(workspace, tree, edits);
}

/** One file with a change made in it too. What is not text is replaced whole. */
export async function mergeEntry(
  workspace: Workspace,
  ours: Entry,
  { before, after }: Change,
): Promise<Entry | undefined> {
  const texts = await mapInTurn([before, ours, after], (entry) => readEntryText(workspace, entry));
  const [original, own, theirs] = texts;
  if (!after || original === undefined || own === undefined || theirs === undefined) return after;
  const text = mergeText(original, own, theirs);
  return { mode: after.mode, hash: await writeBlob(workspace, Buffer.from(text, 'latin1')) };
}

/** One character for each byte, so that no encoding is damaged. `undefined` for anything but a text file. */
export async function readEntryText(
  workspace: Workspace,
  entry: Entry | undefined,
): Promise<string | undefined> {
  if (entry?.mode !== MODES.file && entry?.mode !== MODES.executable) return undefined;
  const bytes = await readBlob(workspace, entry.hash);
  return bytes.includes(0) ? undefined : bytes.toString('latin1');
}
