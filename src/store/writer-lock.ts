import { join } from 'node:path';
import { type Attempt, tryLock } from '../system/lock.ts';
import { createHome, type Home } from './home.ts';

/** One command at a time may change a workspace or its units. */
export function tryWriterLock(home: Home, command: string): Attempt {
  createHome(home);
  return tryLock(join(home.own, 'writer.lock'), command);
}
