import { AsyncLocalStorage } from 'node:async_hooks';
import {
  closeSync,
  copyFileSync,
  type Dirent,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  type Stats,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { errorCode, tolerating } from '../core/errors.ts';
import { decodePath, encodePath } from './path-bytes.ts';

const ABSENT = ['ENOENT', 'ENOTDIR'];
export const UNREACHABLE = [...ABSENT, 'ELOOP', 'EACCES', 'EPERM', 'ENAMETOOLONG'];

/** What of a path was asked for: what it holds, only what it is, or a folder's entries. */
export type Aspect = 'content' | 'kind' | 'entries';

const observers = new AsyncLocalStorage<(aspect: Aspect, path: string) => void>();

/** Tells `observer` of each path that `work` reads through this module. */
export function observingReads<T>(observer: (aspect: Aspect, path: string) => void, work: () => T): T {
  return observers.run(observer, work);
}

/** For what is read in another way, such as by git. */
export function noteRead(aspect: Aspect, path: string): void {
  observers.getStore()?.(aspect, path);
}

function observed(aspect: Aspect, path: string): string | Buffer {
  noteRead(aspect, path);
  return encodePath(path);
}

/** The file's text, a BOM included, or `undefined` if there is no such file. */
export function readText(path: string): string | undefined {
  return tolerating([...ABSENT, 'EISDIR'], () => readFileSync(observed('content', path), 'utf8'));
}

/** What is at `path` itself: a link is not followed. */
export function readStats(path: string): Stats | undefined {
  return tolerating(ABSENT, () => lstatSync(observed('content', path), { throwIfNoEntry: false }));
}

/** Links are followed. */
export function exists(path: string): boolean {
  return existsSync(observed('kind', path));
}

export function copyFile(from: string, to: string): void {
  copyFileSync(observed('content', from), inNewFolder(to));
}

export function listFolder(path: string): Dirent[] {
  const entries =
    tolerating(ABSENT, () => readdirSync(observed('entries', path), { withFileTypes: true })) ?? [];
  if (!entries.some(({ name }) => name.includes('\uFFFD'))) return entries;
  const raw = readdirSync(encodePath(path), { withFileTypes: true, encoding: 'buffer' });
  return raw.map((entry) => Object.assign(entry, { name: decodePath(Buffer.from(entry.name)) }));
}

/** `path` if it is a folder, else the nearest one above it. */
export function nearestFolder(path: string): string {
  return readStats(`${path}/`) ? path : nearestFolder(dirname(path));
}

export function makeFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true });
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
    // That is what Node makes of a read-only or full disk. One folder at a time, it names the real cause.
    makeFolder(dirname(path));
    mkdirSync(path);
  }
  return path;
}

export function remove(path: string): void {
  rmSync(path, { recursive: true, force: true });
}

/** Makes the folder that `path` is in, and gives `path` back. */
export function inNewFolder(path: string): string {
  makeFolder(dirname(path));
  return path;
}

export function withOpenFile<T>(path: string, flags: string, use: (fd: number) => T): T {
  const fd = openSync(flags === 'r' ? observed('content', path) : encodePath(path), flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

/** Whether `path` is `folder` or lies under it, going by the names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** All but the folders under a folder, by their paths from it. Links are not followed. */
export function* walk(
  folder: string,
  prefix = '',
  skips?: (path: string) => boolean,
): Generator<[string, Dirent]> {
  for (const entry of listFolder(join(folder, prefix))) {
    const path = join(prefix, entry.name);
    if (skips?.(path)) continue;
    if (entry.isDirectory()) yield* walk(folder, path, skips);
    else yield [path, entry];
  }
}

export function* filesUnder(folder: string, prefix = ''): Generator<string> {
  for (const [path] of walk(folder, prefix)) yield path;
}

/** The full paths of what is directly in a folder. */
export function listPaths(folder: string): string[] {
  return listFolder(folder).map(({ name }) => join(folder, name));
}

/** With every link followed, as far as the path exists. */
export function resolveLinks(path: string): string {
  return (
    tolerating(UNREACHABLE, () => realpathSync.native(path)) ??
    join(resolveLinks(dirname(path)), basename(path))
  );
}

/** Changes whenever the file or folder is written or replaced, even if its size and date are put back. */
export function readStamp(path: string): string {
  return stampFrom(readStats(path));
}

export function stampFrom(stats: Stats | undefined): string {
  return stats ? `${stats.ino}:${stats.mode}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : 'absent';
}

/** Copies a file or folder with its links, modes and times. `cp` is several times faster than `fs.cp`. */
export async function copyVerbatim(from: string, to: string): Promise<void> {
  const { execa } = await import('execa');
  await execa('cp', ['-a', from, inNewFolder(to)]);
}

/** A file that ships in the package, by its path from the package's root. */
export function packagePath(path: string): string {
  return join(import.meta.dirname, '..', '..', path);
}

export function readPackageFile(path: string): string {
  return readFileSync(packagePath(path), 'utf8');
}
