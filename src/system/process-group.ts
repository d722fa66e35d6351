import { setTimeout as sleep } from 'node:timers/promises';
import { tolerating } from './errors.ts';

const GRACE_MS = 1000;
const POLL_MS = 20;

/** Asks every process of a group to end, and kills those that have not after a second. */
export async function endGroup(leader: number): Promise<void> {
  if (!signalGroup(leader, 'SIGTERM')) return;
  for (let waited = 0; waited < GRACE_MS; waited += POLL_MS) {
    await sleep(POLL_MS);
    if (!signalGroup(leader, 0)) return;
  }
  signalGroup(leader, 'SIGKILL');
}

/** False when nothing is left of the group. */
export function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  return tolerating(['ESRCH', 'EPERM'], () => process.kill(-leader, signal)) ?? false;
}
