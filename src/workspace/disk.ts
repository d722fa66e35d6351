import {
  chmodSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { recordDeed } from '../store/trail.ts';
import { tolerating } from '../system/errors.ts';
import { entryAt, inNewFolder, listFolder, remove } from '../system/files.ts';
import { type Entry, MODES, readBlob, writeBlob } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** A file's exact bytes, with no filter of git's. `undefined` for anything but a file or a link. */
export function entryOnDisk(workspace: Workspace, root: string, path: string): Entry | undefined {
  const file = join(root, path);
  const stats = blockerAbove(root, path) ? undefined : entryAt(file);
  if (stats?.isSymbolicLink())
    return { mode: MODES.link, hash: writeBlob(workspace, readlinkSync(file, 'buffer')) };
  if (!stats?.isFile()) return undefined;
  if (root === workspace.root) recordDeed(workspace.home, { op: 'read', path });
  return {
    mode: stats.mode & 0o100 ? MODES.executable : MODES.file,
    hash: writeBlob(workspace, readFileSync(file)),
  };
}

export function isSameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.mode === b?.mode && a?.hash === b?.hash;
}

/** The file or link that stands where a folder on the way to `path` should be. */
export function blockerAbove(root: string, path: string): string | undefined {
  const folder = dirname(path);
  if (folder === '.') return undefined;
  return (
    blockerAbove(root, folder) ?? (entryAt(join(root, folder))?.isDirectory() === false ? folder : undefined)
  );
}

export function draftPathFor(file: string): string {
  return join(dirname(file), '.b3ubot-writing');
}

/** Replaces the file in one step, keeping the permissions that git does not record. */
export function writeEntry(workspace: Workspace, path: string, entry: Entry): void {
  recordDeed(workspace.home, { op: 'write', path });
  const file = join(workspace.root, path);
  const draft = inNewFolder(draftPathFor(file));
  const content = readBlob(workspace, entry.hash);
  const old = entryAt(file);
  remove(draft);
  if (entry.mode === MODES.link) {
    symlinkSync(content, draft);
  } else {
    const isExecutable = entry.mode === MODES.executable;
    writeFileSync(draft, content, { mode: isExecutable ? 0o777 : 0o666, flush: true });
    if (old?.isFile()) chmodSync(draft, withExecutable(old.mode, isExecutable));
  }
  if (old?.isDirectory()) removeEmptyFolders(file);
  renameSync(draft, file);
}

/** Fails if any of them holds a file. */
function removeEmptyFolders(folder: string): void {
  for (const entry of listFolder(folder))
    if (entry.isDirectory()) removeEmptyFolders(join(folder, entry.name));
  rmdirSync(folder);
}

function withExecutable(mode: number, isExecutable: boolean): number {
  if (Boolean(mode & 0o100) === isExecutable) return mode;
  return isExecutable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

/** Folders that this leaves empty go too, as they do in a checkout. */
export function deleteEntry({ root, home }: Workspace, path: string): void {
  recordDeed(home, { op: 'delete', path });
  rmSync(join(root, path), { force: true });
  removeEmptyFoldersAbove(root, path);
}

export function removeEmptyFoldersAbove(root: string, path: string): void {
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) {
    tolerating(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EACCES', 'EBUSY'], () =>
      rmdirSync(join(root, folder)),
    );
  }
}
