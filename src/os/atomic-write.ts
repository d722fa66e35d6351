import {
  chmodSync,
  chownSync,
  fsyncSync,
  linkSync,
  realpathSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { inNewFolder, readStats, remove, withOpenFile } from './files.ts';

interface DraftOptions {
  /** Where the content lies until it has its name. */
  draft?: string;
  /** Set exactly. Without it, the umask applies to `defaultMode`. */
  mode?: number;
  defaultMode?: number;
  owner?: { uid: number; gid: number };
  flush?: boolean;
  /** The content is the target of a symbolic link. */
  isLink?: boolean;
  /** Fails with EEXIST if the name is taken. */
  exclusive?: boolean;
}

/** Writes a draft and then gives it its name, so that the file appears whole or not at all. */
export function writeThroughDraft(path: string, content: string | Buffer, options: DraftOptions = {}): void {
  const { draft = draftPath(path), mode, defaultMode, owner, flush, isLink, exclusive } = options;
  try {
    if (isLink) symlinkSync(content, draft);
    else writeFileSync(draft, content, { mode: mode ?? defaultMode, flush });
    if (owner) tolerating(['EPERM', 'EINVAL'], () => chownSync(draft, owner.uid, owner.gid));
    if (mode !== undefined) chmodSync(draft, mode);
    (exclusive ? linkSync : renameSync)(draft, path);
  } catch (error) {
    remove(draft);
    throw error;
  }
  if (exclusive) remove(draft);
}

/** Replaces a file, or a link's target. The mode and the owner stay. Without `flush`, it does not wait for the disk. */
export function replaceFile(path: string, content: string | Buffer, { flush = false } = {}): void {
  const file = tolerating(['ENOENT', 'ENOTDIR'], () => realpathSync.native(path)) ?? inNewFolder(path);
  const old = readStats(file);
  writeThroughDraft(file, content, { mode: old?.mode, owner: old, flush });
  if (flush) syncFolder(dirname(file));
}

/** Replaces a file, and returns once the change would survive a power cut. */
export function writeAtomic(path: string, content: string | Buffer): void {
  replaceFile(path, content, { flush: true });
}

export function syncFolder(path: string): void {
  withOpenFile(path, 'r', fsyncSync);
}

/** Where this process writes a file before it gives it its name. */
export function draftPath(path: string): string {
  return `${path}.${process.pid}.b3ubot-draft`;
}

/** The process that wrote a file, if it is a draft. */
export function draftWriter(path: string): number | undefined {
  const pid = /\.(\d+)\.b3ubot-draft$/.exec(path)?.[1];
  return pid === undefined ? undefined : Number(pid);
}
