import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import type { Command } from '../exec.ts';
import { isWithin } from '../files.ts';
import type { SandboxPolicy } from './policy.ts';
import { listUnixSockets } from './services.ts';

/** An `overlay` shows what is there and throws writes away. A `private` folder starts empty. */
export type Access = 'write' | 'read' | 'overlay' | 'private' | 'hidden';

/** A file system as a confined process sees it. */
export class Mounts {
  readonly #access = new Map<string, Access>();

  constructor(root: Access) {
    this.#access.set('/', root);
  }

  set(path: string, access: Access): void {
    this.#access.set(path, access);
  }

  /** The deepest mount that holds a path. */
  find(path: string): { top: string; access: Access } {
    const access = this.#access.get(path);
    return access ? { top: path, access } : this.find(join(path, '..'));
  }

  /** Each folder before what is in it. */
  list(): [string, Access][] {
    return [...this.#access].sort(([a], [b]) => a.length - b.length);
  }
}

/** The paths that exist, with their links followed. */
export function resolveExisting(paths: readonly (string | undefined)[]): string[] {
  const existing = paths.flatMap((path = '') => (isAbsolute(path) && existsSync(path) ? path : []));
  return [
    ...new Set(existing.flatMap((path) => tolerating(['ENOENT'], () => realpathSync.native(path)) ?? [])),
  ];
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

export function planMounts(policy: SandboxPolicy, command: Command, hasOverlays: boolean): Mounts {
  const mounts = new Mounts(policy.writesElsewhere ? 'write' : 'read');
  for (const path of resolveExisting([...policy.writable, policy.state])) mounts.set(path, 'write');
  if (!policy.writesElsewhere) {
    addDisposable(mounts, policy, command, hasOverlays);
    revealNamed(mounts, [...policy.readOnly, ...pathsNamedBy(command)]);
  }
  for (const path of resolveExisting(policy.hidden)) mounts.set(path, 'hidden');
  const writable = resolveExisting(policy.writable);
  for (const path of resolveExisting(policy.readOnly)) {
    if (mounts.find(path).access === 'write' && !writable.includes(path)) mounts.set(path, 'read');
  }
  if (!policy.writesElsewhere) addSockets(mounts, policy);
  return mounts;
}

function addDisposable(mounts: Mounts, policy: SandboxPolicy, { env }: Command, hasOverlays: boolean): void {
  const temporary = resolveExisting(['/tmp', '/var/tmp', env.TMPDIR]);
  const mountPoints = hasOverlays ? readMountPoints() : [];
  // The kernel lays no overlay on a folder that has another file system mounted inside it.
  const takesOverlay = (folder: string): boolean =>
    hasOverlays && !mountPoints.some((point) => point !== folder && isWithin(folder, point));
  for (const folder of resolveExisting(['/dev/shm', policy.network ? undefined : '/run'])) {
    if (mounts.find(folder).access === 'read') mounts.set(folder, 'private');
  }
  const folders = [...temporary, ...resolveExisting(policy.disposable).filter(isFolder)];
  for (const folder of folders.sort((a, b) => a.length - b.length)) {
    const { access } = mounts.find(folder);
    if (access === 'write' || access === 'overlay') continue;
    if (takesOverlay(folder)) mounts.set(folder, 'overlay');
    else if (temporary.includes(folder)) mounts.set(folder, 'private');
  }
}

/** A private folder would hide the toolchains and projects in it, so those that the run names are brought back. */
function revealNamed(mounts: Mounts, paths: readonly string[]): void {
  for (const path of new Set([...paths, ...resolveExisting(paths)])) {
    const { top, access } = mounts.find(path);
    if (access !== 'private' || top === path) continue;
    const entry = join(top, relative(top, path).split('/')[0] ?? '');
    if (resolveExisting([entry]).length > 0) mounts.set(entry, 'read');
  }
}

function pathsNamedBy({ argv, cwd, env }: Command): string[] {
  const words = [...argv, ...Object.values(env)].flatMap((word) => word.split(delimiter));
  return [cwd, ...words.flatMap((word) => /(?:^|=)(\/.*)/.exec(word)?.[1] ?? [])].map((path) =>
    join(path, '.'),
  );
}

/** A socket answers through a read-only mount, and through no overlay. */
function addSockets(mounts: Mounts, { network }: SandboxPolicy): void {
  for (const socket of resolveExisting(listUnixSockets())) {
    const { access } = mounts.find(socket);
    if (!network && access === 'read') mounts.set(socket, 'hidden');
    if (network && (access === 'overlay' || access === 'private')) mounts.set(socket, 'read');
  }
}

function readMountPoints(): string[] {
  const unescaped = (path: string): string =>
    path.replace(/\\(\d{3})/g, (_, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  return readFileSync('/proc/self/mountinfo', 'utf8')
    .split('\n')
    .map((line) => unescaped(line.split(' ')[4] ?? '/'));
}
