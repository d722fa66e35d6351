import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { tolerating } from './errors.ts';

/** A process id is used again, so only with its start time does it name one process. */
export interface Identity {
  pid: number;
  started: string;
}

/** `undefined` once the process is gone, or is only waiting to be reaped. */
export function identify(pid: number): Identity | undefined {
  const [state, started] = process.platform === 'linux' ? askProc(pid) : askPs(pid);
  return state && started && !state.startsWith('Z') ? { pid, started } : undefined;
}

export function ownIdentity(): Identity {
  return identify(process.pid) ?? { pid: process.pid, started: 'unknown' };
}

export function isAlive({ pid, started }: Identity): boolean {
  return identify(pid)?.started === started;
}

function askProc(pid: number): (string | undefined)[] {
  const stat = tolerating(['ENOENT', 'ESRCH'], () => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  const afterName = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  return [afterName[0], afterName[19]];
}

function askPs(pid: number): (string | undefined)[] {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state, ...started] = stdout.trim().split(/\s+/);
  return [state, started.join('-')];
}
