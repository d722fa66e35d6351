import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { tolerating, UsageError } from '../core/errors.ts';
import { sizeText } from '../core/limits.ts';
import { isOwnFile, LEDGER_FILE, STEPS_FOLDER, stepNumberOf } from '../core/paths.ts';
import { decodeText } from '../core/source-text.ts';
import { replaceFile, writeAtomic } from '../os/atomic-write.ts';
import { listFolder, readStats } from '../os/files.ts';
import { branchFolder } from '../store/home.ts';
import { recordAuditEvent } from '../store/rows.ts';
import type { Workspace } from './workspace.ts';

export function listOwnFiles(root: string): string[] {
  const steps = listFolder(join(root, STEPS_FOLDER))
    .flatMap((entry) => (entry.isDirectory() ? [] : `${STEPS_FOLDER}/${entry.name}`))
    .filter(isOwnFile);
  return [...steps, ...(readStats(join(root, LEDGER_FILE)) ? [LEDGER_FILE] : [])];
}

/** In the order of their numbers. */
export function listStepFiles(root: string): string[] {
  return listFolder(join(root, STEPS_FOLDER))
    .flatMap(({ name }) => (stepNumberOf(name) === undefined ? [] : `${STEPS_FOLDER}/${name}`))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

export function readFile(workspace: Workspace, path: string, limit: number): string | undefined {
  const bytes = readBytes(workspace, path, limit);
  return bytes && decodeText(path, bytes);
}

/** A file past `limit` bytes is refused unread. */
export function readBytes({ root, home }: Workspace, path: string, limit: number): Buffer | undefined {
  const stats = tolerating(['ENOENT', 'ENOTDIR'], () => statSync(resolve(root, path)));
  if (!stats?.isFile()) return undefined;
  if (stats.size > limit) {
    throw new UsageError(
      `${path} is ${sizeText(stats.size)}, over the limit of ${sizeText(limit)}`,
      'shorten it',
    );
  }
  recordAuditEvent(home, { op: 'read', path });
  return readFileSync(resolve(root, path));
}

export function writeFile(workspace: Workspace, path: string, content: string): void {
  const { root, home, origin } = workspace;
  recordAuditEvent(home, { op: 'write', path });
  writeAtomic(resolve(origin ? keptFilesFolder(workspace) : root, path), content);
  if (origin) replaceFile(resolve(root, path), content);
}

/** A private worktree does not last, so the step and its records are kept in the data home. */
export function keptFilesFolder({ home, branch }: Pick<Workspace, 'home' | 'branch'>): string {
  return join(branchFolder(home, branch), 'files');
}
