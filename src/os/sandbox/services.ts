import { spawnSync } from 'node:child_process';
import { readText } from '../files.ts';

/** The paths of the Unix sockets that are open on this machine. Only Linux can tell. */
export function listUnixSockets(): string[] {
  return [...new Set(readText('/proc/net/unix')?.match(/(?<= )\/.*$/gm))];
}

/** The TCP ports on which something on this machine listens. */
export function listListeningPorts(): number[] {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('/usr/sbin/netstat', ['-anp', 'tcp'], { encoding: 'utf8' });
    return stdout?.match(/(?<=\.)\d+(?= +\S+ +LISTEN)/g)?.map(Number) ?? [];
  }
  const tables = ['tcp', 'tcp6'].map((name) => readText(`/proc/net/${name}`) ?? '').join('');
  return tables.match(/(?<=:)\w{4}(?= 0+:0000 0A )/g)?.map((port) => Number.parseInt(port, 16)) ?? [];
}
