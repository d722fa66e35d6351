import { mapInTurn } from '../../core/collections.ts';
import { splitLines } from '../../core/merge-text.ts';
import { isOnDisk, isSameEntry, storeDiskEntry } from '../../repo/disk.ts';
import { isPointer } from '../../repo/large-files.ts';
import { mergeEntry, readEntryText } from '../../repo/merge.ts';
import type { Change, Entry } from '../../repo/trees.ts';
import { MODES, readChanges, readEntries, readEntryInTree } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { SavedSnapshot } from '../../store/snapshots.ts';
import { namesPath, readJournal } from '../journal.ts';

/** A file as it is to be brought back. Without an entry, it is to be removed. */
export interface Recovery {
  path: string;
  entry: Entry | undefined;
  /** Whether the entry holds the bytes for the disk, and not git's normal form. */
  isExact: boolean;
}

/**
 * The person's uncommitted work that a turn's snapshots hold and the working tree no longer does. Where the agent
 * has edited such a file since, the work comes back merged with those edits.
 */
export async function findLostWork(
  workspace: Workspace,
  snapshots: readonly SavedSnapshot[],
  tree: string,
): Promise<Recovery[]> {
  const [first] = snapshots;
  if (!first) return [];
  const rows = readJournal(workspace.home, first.at);
  const wasDiscarded = snapshots.some(({ reason }) => reason === 'command');
  const work = new Map<string, { change: Change; saved: SavedSnapshot }>();
  for (const saved of snapshots) {
    // By a later snapshot the agents have been at work too, and what they throw away of their own is no loss.
    const calls = rows.flatMap(({ at, tool }) => (at < saved.at && tool ? tool : []));
    const ranPrograms = calls.some(({ runsIn }) => runsIn.length > 0);
    const isPersons = (path: string): boolean =>
      !calls.some((call) => namesPath(call, path)) && (!ranPrograms || saved.exact.includes(path));
    for (const change of listUncommitted(workspace, saved))
      if (saved === first || isPersons(change.path)) work.set(change.path, { change, saved });
  }

  const lost = await mapInTurn(work.values(), async ({ change, saved }): Promise<Recovery[]> => {
    const { path } = change;
    const isExact = saved.exact.includes(path);
    const inTree = isExact ? undefined : readEntryInTree(workspace, tree, path);
    if (isSameEntry(inTree, change.after) || (!inTree && isOnDisk(workspace, path, change.after))) return [];
    if (await isPointer(workspace, change.after)) return [];
    const now = inTree ?? (await storeDiskEntry(workspace, workspace.root, path));
    const entry = await recover(workspace, change, now, wasDiscarded);
    return entry ? [{ path, entry, isExact }] : [];
  });
  if (lost.every((found) => found.length === 0)) return [];
  const survivors = await listSurvivingBlobs(workspace, first, tree);
  return lost.flat().filter(({ path }) => !survivors.has(work.get(path)?.change.after?.hash));
}

function listUncommitted(workspace: Workspace, { head, tree }: SavedSnapshot): Change[] {
  const changes = head
    ? readChanges(workspace, head, tree)
    : [...readEntries(workspace, tree)].map(([path, after]) => ({ path, after }));
  return changes.filter(({ after }) => after && after.mode !== MODES.submodule);
}

/** What the file is to be, if none of the person's change is left in it. An edit on top of that change is no loss. */
async function recover(
  workspace: Workspace,
  change: Change,
  now: Entry | undefined,
  wasDiscarded: boolean,
): Promise<Entry | undefined> {
  if (!now || isSameEntry(now, change.before)) return change.after;
  const [before = '', after, current] = await mapInTurn([change.before, change.after, now], (entry) =>
    readEntryText(workspace, entry),
  );
  if (after === undefined || current === undefined) return undefined;
  const [old, present] = [before, current].map(
    (text) => new Set(splitLines(text).map((line) => line.trim())),
  );
  const added = splitLines(after)
    .map((line) => line.trim())
    .filter((line) => line && !old?.has(line));
  if (added.length === 0 || added.some((line) => present?.has(line)) || !wasDiscarded) return undefined;
  return mergeEntry(workspace, now, change);
}

/** Work that was committed on a branch, or moved to another name, is not lost. */
async function listSurvivingBlobs(
  workspace: Workspace,
  first: SavedSnapshot,
  tree: string,
): Promise<Set<string | undefined>> {
  const since = `--max-age=${Math.floor(first.at / 1000)}`;
  const log = [
    'log',
    '--branches',
    since,
    '--raw',
    '--no-abbrev',
    '--no-renames',
    '--no-show-signature',
    '--format=',
  ];
  const committed = (await workspace.git.lines(log, [])).map((line) => line.split(' ')[3]);
  const moved = readChanges(workspace, first.tree, tree).flatMap(({ before, after }) =>
    before ? [] : after?.hash,
  );
  return new Set([...committed, ...moved]);
}
