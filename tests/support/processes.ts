import { spawnSync } from 'node:child_process';

/** A zombie that nobody has reaped yet counts as gone. */
export function isRunning(pid) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim();
  return state !== '' && !state.startsWith('Z');
}

/** For a process in a sandbox, which does not know its id outside. */
export function isAnyRunning(word) {
  return spawnSync('ps', ['-Aww', '-o', 'args='], { encoding: 'utf8' }).stdout.includes(word);
}
