import { join } from 'node:path';
import type { Command, Confined } from '../exec.ts';
import { makeFolder } from '../files.ts';
import { resolveExisting } from './mounts.ts';
import { privateCaches, type SandboxPolicy } from './policy.ts';
import { listListeningPorts } from './services.ts';

const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

/** macOS. It has no overlays, no private loopback and no way to end a daemon. This has never been run there. */
export function confineWithSeatbelt(policy: SandboxPolicy, { argv, env }: Command): Confined {
  const tmp = makeFolder(join(policy.state, 'tmp'));
  const real = {
    ...policy,
    writable: resolveExisting([...policy.writable, policy.state]),
    readOnly: resolveExisting(policy.readOnly),
    hidden: resolveExisting(policy.hidden),
  };
  const profile = seatbeltProfile(real, policy.network ? [] : listListeningPorts());
  return {
    argv: [SANDBOX_EXEC, '-p', profile, ...argv],
    env: policy.writesElsewhere ? env : { ...env, ...privateCaches(policy), TMPDIR: tmp },
  };
}

/** The last rule that matches decides. The loopback is the machine's, so the ports that are in use are closed. */
export function seatbeltProfile(policy: SandboxPolicy, portsInUse: readonly number[]): string {
  const under = (path: string): string => `(subpath "${path.replace(/["\\]/g, '\\$&')}")`;
  const rules = (paths: readonly string[], rule: string): { path: string; text: string }[] =>
    paths.map((path) => ({ path, text: `(${rule} ${under(path)})` }));
  const files = [
    ...rules(policy.readOnly, 'deny file-write*'),
    ...rules(policy.writable, 'allow file-read-data file-write*'),
    ...rules(policy.hidden, 'deny file-read-data file-write*'),
  ].sort((a, b) => a.path.length - b.path.length);
  const ownNetwork = [
    '(deny network*)',
    '(allow network-bind network-inbound (local ip "localhost:*"))',
    '(allow network-outbound (remote ip "localhost:*"))',
    ...portsInUse.map((port) => `(deny network-outbound (remote ip "localhost:${port}"))`),
    ...policy.writable.map((path) => `(allow network* ${under(path)})`),
  ];
  return [
    '(version 1)',
    '(allow default)',
    ...(policy.writesElsewhere ? [] : ['(deny file-write*)', `(allow file-write* ${under('/dev')})`]),
    ...files.map(({ text }) => text),
    ...(policy.network ? [] : ownNetwork),
  ].join('\n');
}
