import { basename, dirname, join, relative, resolve } from 'node:path';
import { mapInTurn } from '../../core/collections.ts';
import { UsageError } from '../../core/errors.ts';
import { isUnder } from '../../core/paths.ts';
import type { Result } from '../../core/result.ts';
import { count, listSome, shellWord } from '../../core/text.ts';
import type { Patch } from '../../core/unit.ts';
import { resolveLinks } from '../../os/files.ts';
import { applyPatch, findConflicts } from '../../repo/apply.ts';
import { isSameEntry, storeDiskEntry } from '../../repo/disk.ts';
import { isPointer } from '../../repo/large-files.ts';
import type { Diff } from '../../repo/patches.ts';
import { readDiff, writePatch } from '../../repo/patches.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import type { Change, Edit } from '../../repo/trees.ts';
import { MODES, readChanges, readEntryInTree, writeBlob } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { Session } from '../../session/session.ts';
import { exclusively } from '../../session/session.ts';
import type { SavedSnapshot } from '../../store/snapshots.ts';
import { readSavedSnapshot, readSavedSnapshots } from '../../store/snapshots.ts';
import { writeStored } from '../../store/stored.ts';
import { readConversation } from '../conversation-store.ts';
import type { Recovery } from './lost-work.ts';
import { findLostWork } from './lost-work.ts';
import { saveSnapshot } from './save.ts';

export interface RestoreRequest {
  /** Without one, the work that the last turn destroyed. */
  snapshot?: number;
  /** From the current folder. Without any, all that differ. */
  paths: readonly string[];
  /** Only to show what would change. */
  diff?: boolean;
  all?: boolean;
}

export interface RestoreResult extends Result {
  /** The latest ones, unless a snapshot was named or files were restored. */
  snapshots: SavedSnapshot[];
  /** The files that were, or would be, brought back. */
  files: string[];
  restored: boolean;
  diff?: Diff;
}

const LISTED = 15;

/** Brings files back from a snapshot. What they hold now becomes a snapshot first. */
export async function restore(session: Session, request: RestoreRequest): Promise<RestoreResult> {
  const { workspace, options, prompter } = session;
  const now = await takeSnapshot(workspace);
  const isNamed = request.snapshot !== undefined;
  const found = isNamed
    ? await listDifferences(workspace, requireSnapshot(workspace, request.snapshot ?? 0), now.tree)
    : await findLatestLoss(workspace, now.tree);
  const changes = await toDiskChanges(workspace, choose(session, found, request), now.isNormalised);
  const files = changes.map(({ path }) => path);
  const listed = {
    outcome: 'green',
    files,
    restored: false,
    snapshots: isNamed ? [] : listSnapshots(workspace, request.all),
  } as const;
  if (changes.length === 0) {
    const message = isNamed
      ? `the files are as snapshot ${request.snapshot} has them`
      : 'no turn has destroyed uncommitted work';
    const [latest] = listed.snapshots;
    return {
      ...listed,
      message,
      next: latest && `b3ubot restore ${latest.id}   (shows what that snapshot would bring back)`,
    };
  }

  const patch = await writePatch(workspace, changes);
  if (request.diff || !options.yes) {
    const whole = await readDiff(workspace, patch.before, patch.after);
    const diff =
      isNamed || request.diff || prompter ? { ...whole, patch: session.mask(whole.patch) } : undefined;
    const again = ['b3ubot restore', request.snapshot ?? [], request.paths.map(shellWord), '--yes']
      .flat()
      .join(' ');
    const message = `${isNamed ? `snapshot ${request.snapshot} would bring back` : 'a turn destroyed uncommitted work in'} ${listSome(files)}`;
    if (!prompter || request.diff || !diff) return { ...listed, diff, message, next: again };
    session.emit({ kind: 'restoring', diff });
    if (!(await prompter.confirm(`Bring back ${count(files.length, 'file')}?`)))
      return { ...listed, message, next: again };
  }
  const undo = await exclusively(session, 'restore', () => writeBack(workspace, changes, patch));
  const next = `b3ubot restore ${undo} --yes   (to undo this)`;
  return { ...listed, snapshots: [], restored: true, message: `brought back ${listSome(files)}`, next };
}

function listSnapshots({ home }: Workspace, all = false): SavedSnapshot[] {
  const listed: SavedSnapshot[] = [];
  for (const saved of readSavedSnapshots(home)) if (listed.push(saved) >= LISTED && !all) break;
  return listed;
}

function requireSnapshot({ home }: Workspace, id: number): SavedSnapshot {
  const saved = readSavedSnapshot(home, id);
  if (!saved) throw new UsageError(`there is no snapshot ${id}`, 'b3ubot restore');
  return saved;
}

/** Of the latest turn that destroyed any work: the person may have sent a message or two before they noticed. */
async function findLatestLoss(workspace: Workspace, tree: string): Promise<Recovery[]> {
  const turns = new Map<string | undefined, SavedSnapshot[]>();
  const ended = new Set<string | undefined>();
  for (const saved of listSnapshots(workspace, true).filter(({ reason }) => reason !== 'restore')) {
    const { conversation, reason, lost } = saved;
    const turn = [saved, ...(turns.get(conversation) ?? [])];
    turns.set(conversation, reason === 'prompt' ? [] : turn);
    if (reason !== 'prompt') continue;
    // A turn that is still open, or was interrupted, has no record of its losses.
    const isOpen = !ended.has(conversation) && readConversation(workspace.home, conversation ?? '')?.isOpen;
    ended.add(conversation);
    if (!isOpen && !lost?.length) continue;
    const found = (await findLostWork(workspace, turn, tree)).filter(
      ({ path }) => isOpen || lost?.includes(path),
    );
    if (found.length > 0 || !isOpen) return found;
  }
  // Where no prompt hook runs, there are only the snapshots before commands.
  return findLostWork(workspace, [...turns.values()].find((turn) => turn.length > 0)?.slice(-1) ?? [], tree);
}

/** Files made since a snapshot stay. Only the undoing of a restore removes what that brought. */
async function listDifferences(
  workspace: Workspace,
  saved: SavedSnapshot,
  tree: string,
): Promise<Recovery[]> {
  const isExact = (path: string): boolean => saved.exact.includes(path);
  if (saved.reason === 'restore')
    return saved.exact.map((path) => ({
      path,
      entry: readEntryInTree(workspace, saved.tree, path),
      isExact: true,
    }));
  const found = await mapInTurn(readChanges(workspace, tree, saved.tree), async ({ path, after: entry }) =>
    entry && entry.mode !== MODES.submodule && !(await isPointer(workspace, entry))
      ? { path, entry, isExact: isExact(path) }
      : [],
  );
  return found.flat();
}

function choose(
  { workspace, cwd }: Session,
  found: readonly Recovery[],
  { paths, snapshot }: RestoreRequest,
): Recovery[] {
  const chosen = paths.flatMap((typed) => {
    const top = relative(
      workspace.root,
      join(resolveLinks(dirname(resolve(cwd, typed))), basename(resolve(cwd, typed))),
    );
    const matches = found.filter(({ path }) => top === '' || isUnder(top, path));
    if (matches.length > 0) return matches;
    const where =
      snapshot === undefined
        ? 'no turn has destroyed work in'
        : `snapshot ${snapshot} has nothing to bring back for`;
    throw new UsageError(
      `${where} ${typed}`,
      `b3ubot restore${snapshot === undefined ? '' : ` ${snapshot}`}`,
    );
  });
  return [...new Set(paths.length > 0 ? chosen : found)];
}

/** From the bytes that are on disk to those that a checkout would write. */
async function toDiskChanges(
  workspace: Workspace,
  recoveries: readonly Recovery[],
  hasFilters: boolean,
): Promise<Change[]> {
  const changes = await mapInTurn(recoveries, async ({ path, entry, isExact }): Promise<Change> => {
    const before = await storeDiskEntry(workspace, workspace.root, path);
    if (!entry || isExact || !hasFilters || entry.mode === MODES.link) return { path, before, after: entry };
    const bytes = await workspace.git.run(['cat-file', '--filters', `--path=${path}`, entry.hash]);
    return { path, before, after: { ...entry, hash: await writeBlob(workspace, bytes) } };
  });
  return changes.filter(({ before, after }) => !isSameEntry(before, after));
}

/** Gives the number of the snapshot that undoes it. */
async function writeBack(workspace: Workspace, changes: readonly Change[], patch: Patch): Promise<number> {
  const conflicts = findConflicts(workspace, patch);
  if (conflicts.length > 0) {
    throw new UsageError(
      `nothing was restored, since these are in the way or have just changed: ${listSome(conflicts)}`,
      'move them, or name the other files, then run this again',
    );
  }
  const current = changes.map(({ path, before }): Edit => [path, before]);
  const label = listSome(
    changes.map(({ path }) => path),
    3,
  );
  const id = await saveSnapshot(
    workspace,
    await takeSnapshot(workspace),
    { reason: 'restore', label },
    current,
  );
  const receipt = join(workspace.home.own, 'restored.json');
  await applyPatch(workspace, patch, receipt, () => writeStored(receipt, { id, at: Date.now() }));
  return id;
}
