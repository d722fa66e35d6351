import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  closeSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import type { Command, Confined, ProcessEnding } from '../exec.ts';
import { makeFolder, readStats } from '../files.ts';
import { type Access, isFolder, type Mounts, planMounts } from './mounts.ts';
import { privateCaches, type SandboxPolicy } from './policy.ts';

/** How bubblewrap can be used on this machine. */
export interface Bubblewrap {
  program: string;
  /** From version 0.11, on Linux 5.11. */
  hasOverlays: boolean;
  /** For root: a descriptor from `openUserNamespace`. */
  userNamespace?: number;
}

/**
 * The sandbox's first process, whose exit makes the kernel end all the others. bubblewrap gives one code for
 * `exit 137` and for SIGKILL, so this reports on descriptor 4, where a shell says "Killed" only for the signal.
 */
const INIT = `exec 5>&2 2>&4; echo started >&4
(trap 'echo unstarted >&4' EXIT; { exec "$@"; } 2>&5 4>&- 5>&-)
code=$?
while read -r line; do echo "snmp $line"; done >&4 </proc/net/snmp
exit $code`;

export function confineWithBubblewrap(
  bubblewrap: Bubblewrap,
  policy: SandboxPolicy,
  command: Command,
): Confined {
  const { program, userNamespace } = bubblewrap;
  const blank = join(makeFolder(policy.state), 'blank');
  if (readStats(blank)?.size !== 0) writeFileSync(blank, '');
  const mounts = planMounts(policy, command, bubblewrap.hasOverlays);
  const files = mountArguments(mounts, blank);
  const isolation = [
    ...['--unshare-pid', '--as-pid-1', '--proc', '/proc', '--new-session', '--info-fd', '3'],
    ...(policy.network ? [] : ['--unshare-net', '--unshare-ipc']),
    ...['--chdir', command.cwd],
  ];
  const start = [program, '--die-with-parent'];
  // Root could undo mounts of its own, so it goes on in a user namespace, where they are locked.
  const wrapper =
    userNamespace === undefined
      ? [...start, '--unshare-user', '--cap-drop', 'ALL', ...files, ...isolation]
      : [...start, ...files, '--', ...start, '--userns', '5', '--dev-bind', '/', '/', ...isolation];
  // A shell drops the variables whose names it could not use itself.
  const oddVariables = Object.entries(command.env).flatMap(([name, value]) =>
    /^[A-Za-z_]\w*$/.test(name) ? [] : `${name}=${value}`,
  );
  const argv = oddVariables.length > 0 ? ['/usr/bin/env', ...oddVariables, ...command.argv] : command.argv;
  const isHomeReadOnly =
    mounts.find(command.env.HOME?.startsWith('/') ? join(command.env.HOME, '.') : '/').access === 'read';

  const reportPath = join(policy.state, randomUUID());
  const report = openSync(reportPath, 'a+');
  unlinkSync(reportPath);
  function readReport(): string {
    const bytes = Buffer.alloc(fstatSync(report).size);
    return bytes.toString('utf8', 0, readSync(report, bytes, { position: 0 }));
  }
  return {
    argv: [...wrapper, '--', '/bin/sh', '-c', INIT, 'sandbox', ...argv],
    env: { ...command.env, ...(isHomeReadOnly && privateCaches(policy)) },
    descriptors: [report, report, ...(userNamespace === undefined ? [] : [userNamespace])],
    findGroup: () => Number(/"child-pid": (\d+)/.exec(readReport())?.[1]) || undefined,
    readEnding: (code) => parseEnding(code, readReport(), policy, command),
    close: () => closeSync(report),
  };
}

function mountArguments(mounts: Mounts, blank: string): string[] {
  const forms: Record<Access, (path: string) => string[]> = {
    write: (path) => ['--dev-bind-try', path, path],
    read: (path) => ['--ro-bind-try', path, path],
    overlay: (path) => ['--overlay-src', path, '--tmp-overlay', path, '--chmod', readMode(path), path],
    private: (path) => ['--perms', '1777', '--tmpfs', path],
    hidden: (path) => (isFolder(path) ? ['--perms', '0700', '--tmpfs', path] : ['--ro-bind', blank, path]),
  };
  return mounts.list().flatMap(([path, access]) => {
    const mount = forms[access](path);
    if (path !== '/') return mount;
    // A sandbox inside this one may mount /proc only while a whole one is mounted somewhere, if out of sight.
    const wholeProc = ['--tmpfs', '/dev/shm', '--bind', '/proc', '/dev/shm/proc'];
    const devices = access === 'write' ? [] : ['--dev', '/dev', '--bind', '/proc', '/proc'];
    return [
      ...mount,
      ...devices,
      ...wholeProc,
      ...forms[access === 'write' ? 'write' : 'private']('/dev/shm'),
    ];
  });
}

function readMode(path: string): string {
  return (statSync(path).mode & 0o7777).toString(8);
}

function parseEnding(
  code: number,
  report: string,
  { network }: SandboxPolicy,
  { argv }: Command,
): ProcessEnding {
  const [, after] = report.split(/^started\n/m);
  if (after === undefined)
    return { kind: 'unstarted', reason: `the sandbox for ${argv[0]} could not be set up` };
  const lines = after.split('\n').filter(Boolean);
  if (lines.includes('unstarted')) return { kind: 'unstarted', reason: `${argv[0]} could not be started` };
  const counters = lines.filter((line) => line.startsWith('snmp '));
  const signal = Object.entries(constants.signals).find(([, number]) => number === code - 128)?.[0];
  if (signal && (counters.length === 0 || counters.length < lines.length)) return { kind: 'killed', signal };
  return {
    kind: 'exited',
    code,
    ...(!network && countFailedConnections(counters) > 0 && { wasRefused: true }),
  };
}

/** In /proc/net/snmp a line of names is followed by a line of their values. */
function countFailedConnections(lines: readonly string[]): number {
  const rows = lines.map((line) => line.split(' '));
  const values = rows.flatMap((names, row) =>
    ['AttemptFails', 'OutNoRoutes', 'NoPorts'].map((name) =>
      Number(rows[row + 1]?.[names.indexOf(name)] ?? 0),
    ),
  );
  return values.reduce((sum, value) => sum + value, 0);
}

/** A user namespace in which every user is who they are outside. Only root can make one. */
export async function openUserNamespace(): Promise<number | undefined> {
  const holder = spawn('unshare', ['--user', '/bin/sh', '-c', 'echo; read -r _'], {
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  try {
    await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')]);
    for (const map of ['uid_map', 'gid_map']) {
      const own = readFileSync(`/proc/self/${map}`, 'utf8');
      writeFileSync(`/proc/${holder.pid}/${map}`, own.replace(/^ *(\d+) +\d+/gm, '$1 $1'));
    }
    return openSync(`/proc/${holder.pid}/ns/user`, 'r');
  } catch {
    return undefined;
  } finally {
    holder.stdin.destroy();
  }
}
