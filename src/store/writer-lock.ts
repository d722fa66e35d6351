import { join } from 'node:path';
import { readStats } from '../os/files.ts';
import { type Attempt, awaitLock, type Holder, livingHolder } from '../os/lock.ts';
import { createHome, type Home } from './home.ts';

/** What any command, a reader too, may hold the lock for. That is brief, so others wait and are not refused. */
export const UPKEEP = '(upkeep)';

/** One command at a time may change a workspace or its units. */
export function tryWriterLock(home: Home, command: string): Attempt {
  createHome(home);
  return awaitLock(lockFile(home), command, ({ purpose }) => purpose === UPKEEP);
}

/** The command that is changing the workspace now. */
export function runningWriter(home: Home): Holder | undefined {
  const holder = livingHolder(lockFile(home));
  return holder?.purpose === UPKEEP ? undefined : holder;
}

/** Its holder may be dead. */
export function hasWriterLock(home: Home): boolean {
  return readStats(lockFile(home)) !== undefined;
}

function lockFile(home: Home): string {
  return join(home.own, 'writer.lock');
}
