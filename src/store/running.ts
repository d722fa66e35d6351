import { writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { signalGroup } from '../os/exec.ts';
import { inNewFolder, listFolder, readStats, remove } from '../os/files.ts';
import { awaitLock, type LockAttempt, type LockHolder, readLivingHolder } from '../os/lock.ts';
import { identify, isAlive, ownIdentity } from '../os/processes.ts';
import { createHome, type Home } from './home.ts';

/** What any command, a reader too, may hold the lock for. That is brief, so others wait and are not refused. */
export const UPKEEP = '(upkeep)';

/** One command at a time may change a workspace or its units. */
export function tryWriterLock(home: Home, command: string): LockAttempt {
  createHome(home);
  return awaitLock(lockFile(home), command, ({ purpose }) => purpose === UPKEEP);
}

/** The command that is changing the workspace now. */
export function runningWriter(home: Home): LockHolder | undefined {
  const holder = readLivingHolder(lockFile(home));
  return holder?.purpose === UPKEEP ? undefined : holder;
}

/** Its holder may be dead. */
export function hasWriterLock(home: Home): boolean {
  return readStats(lockFile(home)) !== undefined;
}

function lockFile(home: Home): string {
  return join(home.own, 'writer.lock');
}

/** Notes a running process group, so that it can be ended if this process is killed. Gives the way to forget it. */
export function registerChild(home: Home, pid: number): () => void {
  const parent = ownIdentity();
  const name = [parent.pid, parent.started, pid, identify(pid)?.started].join('_');
  const path = inNewFolder(join(home.own, 'children', name));
  writeFileSync(path, '');
  return () => remove(path);
}

/** Ends what a killed b3ubot left running. */
export function endOrphans(home: Home): void {
  const folder = join(home.own, 'children');
  for (const { name } of listFolder(folder)) {
    const [parent, parentStarted = '', child, childStarted] = name.split('_');
    if (isAlive({ pid: Number(parent), started: parentStarted })) continue;
    const note = join(folder, name);
    const isSinceBoot = Date.now() - (readStats(note)?.mtimeMs ?? 0) < uptime() * 1000;
    // An id is not used again while its group has a member, so only a new leader can be a stranger.
    const leader = identify(Number(child));
    const isOurs = isSinceBoot && (!leader || leader.started === childStarted);
    if (isOurs && Number(child) > 1) signalGroup(Number(child), 'SIGKILL');
    remove(note);
  }
}
