import { createHash } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tolerating } from '../core/errors.ts';
import type { Modes } from '../core/unit.ts';
import { draftPath, writeThroughDraft } from '../os/atomic-write.ts';
import { listFolder, readStats } from '../os/files.ts';
import { recordAuditEvent } from '../store/rows.ts';
import { type Entry, MODES, readBlob, writeBlob } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** A file's exact bytes, with no filter of git's. `undefined` for anything but a file or a link. */
export async function storeDiskEntry(
  workspace: Workspace,
  root: string,
  path: string,
): Promise<Entry | undefined> {
  const found = readEntry(workspace, root, path);
  return found && { mode: found.mode, hash: await writeBlob(workspace, found.content) };
}

/** Whether the user's file is this entry. It starts no process, since a patch may hold thousands. */
export function isOnDisk(workspace: Workspace, path: string, entry: Entry | undefined): boolean {
  const found = readEntry(workspace, workspace.root, path);
  if (!found || !entry) return !found && !entry;
  const blob = createHash(entry.hash.length === 64 ? 'sha256' : 'sha1');
  const hash = blob.update(`blob ${found.content.length}\0`).update(found.content).digest('hex');
  return isSameEntry({ mode: found.mode, hash }, entry);
}

export function isFileOrLink(root: string, path: string): boolean {
  const stats = findBlockerAbove(root, path) ? undefined : readStats(join(root, path));
  return stats !== undefined && (stats.isFile() || stats.isSymbolicLink());
}

function readEntry(
  workspace: Workspace,
  root: string,
  path: string,
): { mode: string; content: Buffer } | undefined {
  if (!isFileOrLink(root, path)) return undefined;
  const file = join(root, path);
  const stats = lstatSync(file);
  if (stats.isSymbolicLink()) return { mode: MODES.link, content: readlinkSync(file, 'buffer') };
  if (root === workspace.root) recordAuditEvent(workspace.home, { op: 'read', path });
  return { mode: stats.mode & 0o100 ? MODES.executable : MODES.file, content: readFileSync(file) };
}

export function isSameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.mode === b?.mode && a?.hash === b?.hash;
}

/** The file or link that stands where a folder on the way to `path` should be. */
export function findBlockerAbove(root: string, path: string): string | undefined {
  const folder = dirname(path);
  if (folder === '.') return undefined;
  return (
    findBlockerAbove(root, folder) ??
    (readStats(join(root, folder))?.isDirectory() === false ? folder : undefined)
  );
}

/** What this process calls a file in any folder while it writes it. */
export const DRAFT_NAME = draftPath('.writing');

/** Outermost first. */
export function foldersAbove(path: string): string[] {
  return dirname(path) === '.' ? [] : [...foldersAbove(dirname(path)), dirname(path)];
}

/** Of these files and the folders that they are in. */
export function readModes(root: string, paths: readonly string[]): Modes {
  const read = (path: string, kind: 'isFile' | 'isDirectory'): number | null => {
    const stats = readStats(join(root, path));
    return stats?.[kind]() ? stats.mode & 0o7777 : null;
  };
  return Object.fromEntries([
    ...paths.map((path) => [path, read(path, 'isFile')]),
    ...[...new Set(paths.flatMap(foldersAbove))].map((folder) => [`${folder}/`, read(folder, 'isDirectory')]),
  ]);
}

/** Replaces the file in one step. It keeps its permissions, and what must be made anew gets those of `modes`. */
export async function writeEntry(
  workspace: Workspace,
  path: string,
  entry: Entry,
  modes: Modes,
): Promise<void> {
  recordAuditEvent(workspace.home, { op: 'write', path });
  for (const folder of foldersAbove(path)) restoreFolder(join(workspace.root, folder), modes[`${folder}/`]);
  const file = join(workspace.root, path);

  const content = await readBlob(workspace, entry.hash);
  const old = readStats(file);
  const isLink = entry.mode === MODES.link;
  const isExecutable = entry.mode === MODES.executable;
  const kept = isLink ? undefined : keptMode(old?.isFile() ? old.mode & 0o7777 : undefined, modes[path]);
  if (old?.isDirectory()) removeEmptyFolders(file);
  writeThroughDraft(file, content, {
    draft: join(dirname(file), DRAFT_NAME),
    mode: kept === undefined ? undefined : withExecutable(kept, isExecutable),
    defaultMode: isExecutable ? 0o777 : 0o666,
    flush: true,
    isLink,
  });
}

function restoreFolder(folder: string, mode: number | null | undefined): void {
  if (readStats(folder)) return;
  mkdirSync(folder, { mode: mode ?? 0o777 });
  if (typeof mode === 'number') chmodSync(folder, mode);
}

/** The recorded mode, unless the person has set another since. */
function keptMode(present: number | undefined, recorded: number | null | undefined): number | undefined {
  if (typeof recorded !== 'number') return present;
  return present === undefined || present === withExecutable(recorded, Boolean(present & 0o100))
    ? recorded
    : present;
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

/** Folders that this leaves empty go too, as they do in a checkout, but for those that `kept` has a mode for. */
export function deleteEntry({ root, home }: Workspace, path: string, kept: Modes): void {
  recordAuditEvent(home, { op: 'delete', path });
  rmSync(join(root, path), { force: true });
  removeEmptyFoldersAbove(root, path, kept);
}

export function removeEmptyFoldersAbove(root: string, path: string, kept: Modes): void {
  for (const folder of foldersAbove(path).reverse()) {
    if (typeof kept[`${folder}/`] === 'number') return;
    tolerating(['ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EACCES', 'EBUSY'], () =>
      rmdirSync(join(root, folder)),
    );
  }
}
