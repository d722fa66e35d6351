import {
  chmodSync,
  chownSync,
  closeSync,
  type Dirent,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { errorCode, tolerating } from '../core/errors.ts';
import { decodePath, encodePath } from './path-bytes.ts';

const ABSENT = ['ENOENT', 'ENOTDIR'];

/** The file's text, a BOM included, or `undefined` if there is no such file. */
export function readText(path: string): string | undefined {
  return tolerating([...ABSENT, 'EISDIR'], () => readFileSync(encodePath(path), 'utf8'));
}

/** What is at `path` itself: a link is not followed. */
export function readStats(path: string): Stats | undefined {
  return tolerating(ABSENT, () => lstatSync(encodePath(path), { throwIfNoEntry: false }));
}

export function listFolder(path: string): Dirent[] {
  const entries = tolerating(ABSENT, () => readdirSync(encodePath(path), { withFileTypes: true })) ?? [];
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

/** Replaces a file whole or not at all, and returns once the change would survive a power cut. */
export function writeAtomic(path: string, content: string | Buffer): void {
  syncFolder(dirname(replaceThroughDraft(path, content, { flush: true })));
}

/** Replaces a file whole or not at all, without waiting for the disk: for what can be worked out again. */
export function replaceFile(path: string, content: string | Buffer): void {
  replaceThroughDraft(path, content, { flush: false });
}

/** Gives the file that was written, which for a link is its target. The mode and the owner stay. */
function replaceThroughDraft(path: string, content: string | Buffer, { flush }: { flush: boolean }): string {
  const file = tolerating(ABSENT, () => realpathSync.native(path)) ?? inNewFolder(path);
  const old = readStats(file);
  const draft = draftPath(file);
  try {
    writeFileSync(draft, content, { mode: old?.mode, flush });
    if (old) {
      tolerating(['EPERM', 'EINVAL'], () => chownSync(draft, old.uid, old.gid));
      chmodSync(draft, old.mode);
    }
    renameSync(draft, file);
    return file;
  } catch (error) {
    remove(draft);
    throw error;
  }
}

/** Where this process writes a file before it gives it its name. */
export function draftPath(path: string): string {
  return `${path}.${process.pid}.b3ubot-draft`;
}

/** The process that wrote a file, if it is a draft. */
export function writerOfDraft(path: string): number | undefined {
  const pid = /\.(\d+)\.b3ubot-draft$/.exec(path)?.[1];
  return pid === undefined ? undefined : Number(pid);
}

/** Makes the folder that `path` is in, and gives `path` back. */
export function inNewFolder(path: string): string {
  makeFolder(dirname(path));
  return path;
}

export function withOpenFile<T>(path: string, flags: string, use: (fd: number) => T): T {
  const fd = openSync(encodePath(path), flags);
  try {
    return use(fd);
  } finally {
    closeSync(fd);
  }
}

export function syncFolder(path: string): void {
  withOpenFile(path, 'r', fsyncSync);
}

/** Whether `path` is `folder` or lies under it, going by the names alone. */
export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Every file and link under a folder, from that folder. Links are not followed. */
export function* filesUnder(folder: string, prefix = ''): Generator<string> {
  for (const entry of listFolder(join(folder, prefix))) {
    const path = join(prefix, entry.name);
    if (entry.isDirectory()) yield* filesUnder(folder, path);
    else yield path;
  }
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
