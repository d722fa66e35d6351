import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { temporaryFolder } from './folders.ts';
import { needs } from './toolchains.ts';

/** Whom root runs things as, where they refuse root or are to be tried without its rights. */
export const NOT_ROOT = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

async function findFreePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A new PostgreSQL cluster, on loopback and on a socket of its own, until the running test ends. */
export async function startPostgres() {
  needs('postgresql');
  const bin = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  const [folder, port] = [temporaryFolder(), await findFreePort()];
  chmodSync(folder, 0o777);
  const run = (program, ...args) =>
    execFileSync(join(bin, program), args, {
      ...NOT_ROOT,
      cwd: folder,
      env: {},
      encoding: 'utf8',
      stdio: 'pipe',
    });
  run('initdb', '--no-sync', '--auth=trust', '--username=app', 'data');
  const settings = `-F -p ${port} -k ${folder} -h 127.0.0.1`;
  run('pg_ctl', 'start', '--wait', '--pgdata=data', '--log=log', `--options=${settings}`);
  onTestFinished(() => run('pg_ctl', 'stop', '--pgdata=data', '--mode=immediate'));
  const urls = {
    tcp: `postgresql://app@127.0.0.1:${port}/postgres`,
    socket: `postgresql://app@/postgres?host=${folder}&port=${port}`,
  };
  return { urls, psql: join(bin, 'psql'), query: (sql) => run('psql', '-XAtc', sql, urls.tcp).trim() };
}
