import { join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder } from '../os/files.ts';
import { withBriefLock } from '../os/lock.ts';
import type { Home } from './home.ts';
import { readOptional, writeOptional, writeStored } from './stored.ts';

const savedSchema = z.object({
  at: z.number(),
  /** What came next: a turn, a git command that discards work, or a restore. */
  reason: z.enum(['prompt', 'command', 'restore']),
  label: z.string(),
  conversation: z.optional(z.string()),
  branch: z.string(),
  head: z.optional(z.string()),
  tree: z.string(),
  /** The files that the tree holds byte for byte, and not in git's normal form. */
  exact: z.array(z.string()),
  /** For a turn that has ended: the files in which it destroyed uncommitted work. */
  lost: z.optional(z.array(z.string())),
});

/** A state of the working tree that `b3ubot restore` can bring back. */
export type SavedSnapshot = z.infer<typeof savedSchema> & { id: number };

function snapshotFile(home: Home, id: number): string {
  return join(home.own, 'snapshots', `${id}.json`);
}

function listIds(home: Home): number[] {
  return listFolder(join(home.own, 'snapshots'))
    .flatMap(({ name }) => (/^\d+\.json$/.test(name) ? Number.parseInt(name, 10) : []))
    .sort((a, b) => b - a);
}

export function readSavedSnapshot(home: Home, id: number): SavedSnapshot | undefined {
  const saved = readOptional(snapshotFile(home, id), savedSchema);
  return saved && { ...saved, id };
}

/** Newest first. */
export function* readSavedSnapshots(home: Home): Generator<SavedSnapshot> {
  for (const id of listIds(home)) {
    const saved = readSavedSnapshot(home, id);
    if (saved) yield saved;
  }
}

/** Gives its number. */
export function addSavedSnapshot(home: Home, saved: Omit<SavedSnapshot, 'id'>): number {
  return withBriefLock(join(home.own, 'snapshots.lock'), () => {
    const id = (listIds(home)[0] ?? 0) + 1;
    // Only a restore is about to overwrite the last other copy.
    (saved.reason === 'restore' ? writeStored : writeOptional)(snapshotFile(home, id), saved);
    return id;
  });
}

export function updateSavedSnapshot(home: Home, { id, ...saved }: SavedSnapshot): void {
  writeOptional(snapshotFile(home, id), saved);
}
