import { writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { signalGroup } from '../os/exec.ts';
import { inNewFolder, listFolder, readStats, remove } from '../os/files.ts';
import { identify, isAlive, ownIdentity } from '../os/processes.ts';
import type { Home } from './home.ts';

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
