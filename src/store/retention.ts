import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MB } from '../core/limits.ts';
import { draftWriter, replaceFile } from '../os/atomic-write.ts';
import { filesUnder, listPaths, readStats, readText, remove } from '../os/files.ts';
import { egressFile } from './egress.ts';
import { type Home, isHomeFile, JOURNAL } from './home.ts';
import { TRAIL } from './rows.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** What is pruned, and when. Verdicts, units, findings and provider calls never are. */
export const RETENTION = {
  logDays: 30,
  logBytes: 500 * MB,
  trailBytes: 20 * MB,
  journalBytes: 4 * MB,
  /** Shorter than `snapshotDays`, since a cache entry may name a snapshot. */
  cacheDays: 14,
  snapshotDays: 30,
  scratchDays: 7,
} as const;

/** False for what is not there. */
export function isOlderThan(days: number, path: string): boolean {
  const entry = readStats(path);
  return entry !== undefined && entry.mtimeMs < Date.now() - days * DAY_MS;
}

/** Once a day, counting from the home's first file. */
export function isPruningDue(home: Home): boolean {
  if (!readStats(home.own)) return false;
  const marks = [prunedMarkFile(home), join(home.own, '.gitignore'), join(home.root, '.gitignore')];
  return isOlderThan(1, marks.find((path) => readStats(path)) ?? home.own);
}

export function markPruned(home: Home): void {
  writeFileSync(prunedMarkFile(home), '');
}

function prunedMarkFile(home: Home): string {
  return join(home.own, 'pruned');
}

export function pruneHome(home: Home): void {
  pruneLogs(join(home.own, 'logs'));
  for (const path of listPathsUnder(join(home.own, 'cache'))) {
    // Forgetting these would turn what the checks made into the person's work.
    if (!path.includes('/cache/byproducts/') && isOlderThan(RETENTION.cacheDays, path)) remove(path);
  }
  // Before the objects are pruned, so that a snapshot is whole for as long as it is listed.
  for (const path of ['snapshots', 'conversations'].flatMap((folder) => listPaths(join(home.own, folder))))
    if (isOlderThan(RETENTION.snapshotDays, path)) remove(path);
  const journal = join(home.own, JOURNAL);
  if ((readStats(journal)?.size ?? 0) > RETENTION.journalBytes)
    replaceFile(journal, readText(journal)?.slice(-RETENTION.journalBytes / 2) ?? '');
  // The home may be a large folder of the person's, which is not walked.
  const shared = [home.root, join(home.root, 'runs')].flatMap(listPaths);
  for (const path of [...shared, ...listPathsUnder(home.own)]) {
    if (draftWriter(path) !== undefined && isHomeFile(home, path) && isOlderThan(1, path)) remove(path);
  }
  const trail = join(home.root, TRAIL);
  if ((readStats(trail)?.size ?? 0) > RETENTION.trailBytes)
    renameSync(trail, join(home.root, `previous-${TRAIL}`));
}

/** Each pass has a folder, whose name sorts by time. The latest stays, whatever its size. */
function pruneLogs(logs: string): void {
  const newestFirst = listPaths(logs).sort().reverse();
  let bytes = 0;
  for (const [index, pass] of newestFirst.entries()) {
    for (const path of listPathsUnder(pass)) bytes += readStats(path)?.size ?? 0;
    if (isOlderThan(RETENTION.logDays, pass) || (index > 0 && bytes > RETENTION.logBytes)) remove(pass);
  }
}

export function listPathsUnder(folder: string): string[] {
  return [...filesUnder(folder)].map((path) => join(folder, path));
}

const HASH = /(?<=")(?:[0-9a-f]{40}|[0-9a-f]{64})(?=")/g;
const CALL = /(?<="call": ?")[\w-]+(?=")/g;

/**
 * Every hash in a unit, a review, a conversation or a saved snapshot of any branch, and in the calls that they wait on.
 * The files are read as text, so that a damaged one, or one from a newer release, keeps its trees too.
 */
export function readNamedObjects(home: Home): string[] {
  const states = ['branches', 'conversations', 'snapshots']
    .flatMap((folder) => listPathsUnder(join(home.own, folder)))
    .map((path) => readText(path) ?? '');
  const calls = states
    .flatMap((text) => text.match(CALL) ?? [])
    .map((id) => readText(egressFile(home, id)) ?? '');
  return [...new Set([...states, ...calls].flatMap((text) => text.match(HASH) ?? []))];
}
