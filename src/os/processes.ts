import { spawnSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { tolerating } from '../core/errors.ts';
import { listFolder } from './files.ts';

/** A process id is used again, so only with its start time does it name one process. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

/** `undefined` once the process is gone, or is only waiting to be reaped. */
export function identify(pid: number): ProcessIdentity | undefined {
  const [state, started] = process.platform === 'linux' ? readProcStat(pid) : runPs(pid);
  return state && started && !state.startsWith('Z') ? { pid, started } : undefined;
}

export function ownIdentity(): ProcessIdentity {
  return identify(process.pid) ?? { pid: process.pid, started: 'unknown' };
}

export function isAlive({ pid, started }: ProcessIdentity): boolean {
  return identify(pid)?.started === started;
}

function readProcStat(pid: number): (string | undefined)[] {
  const stat = tolerating(['ENOENT', 'ESRCH'], () => readFileSync(`/proc/${pid}/stat`, 'latin1'));
  const afterName = stat?.slice(stat.lastIndexOf(')') + 2).split(' ') ?? [];
  return [afterName[0], afterName[19]];
}

function runPs(pid: number): (string | undefined)[] {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = spawnSync('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state, ...started] = stdout.trim().split(/\s+/);
  return [state, started.join('-')];
}

/** The processes whose standard error goes to a file under `folder`. Only Linux can tell. */
export function processesWritingTo(folder: string): number[] {
  const pids = listFolder('/proc').flatMap(({ name }) => (/^\d+$/.test(name) ? Number(name) : []));
  return pids.filter((pid) => {
    const target = tolerating(['ENOENT', 'ESRCH', 'EACCES', 'EPERM'], () =>
      readlinkSync(`/proc/${pid}/fd/2`),
    );
    return target?.startsWith(`${folder}/`);
  });
}
