import { fstatSync, readFileSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { tolerating } from '../core/errors.ts';
import { readStamp, readStats } from '../os/files.ts';
import { type CacheEntry, cacheEntry } from '../store/cache.ts';
import type { Workspace } from './workspace.ts';

const outputsSchema = z.object({
  /** Files that checks made, each with the stamp that they left it with. Once edited, one is work again. */
  stamps: z.record(z.string(), z.string()),
  /** The patterns of the files that were written during the last pass. */
  lastWritten: z.array(z.string()),
  /** Files of the tree that checks write anew with the same bytes. */
  regenerated: z.array(z.string()),
});

export type Outputs = z.infer<typeof outputsSchema>;

function outputsEntry({ home, root, origin }: Workspace): CacheEntry<Outputs> {
  return cacheEntry(home, 'byproducts', origin ? root : 'outputs', outputsSchema);
}

export function readOutputs(workspace: Workspace): Outputs {
  return outputsEntry(workspace).get() ?? { stamps: {}, lastWritten: [], regenerated: [] };
}

export function recordOutputs(
  workspace: Workspace,
  paths: readonly string[],
  learnt: Partial<Outputs> = {},
): void {
  const onDisk = (path: string): string => join(workspace.root, path);
  const known = readOutputs(workspace);
  const kept = Object.entries(known.stamps).filter(([path]) => readStats(onDisk(path)));
  const stamps = Object.fromEntries([...kept, ...paths.map((path) => [path, readStamp(onDisk(path))])]);
  const outputs = { ...known, ...learnt, stamps };
  if (!isDeepStrictEqual(outputs, known)) outputsEntry(workspace).set(outputs);
}

/** A report's name often holds a time, a process id or a hash. */
export function outputPattern(path: string): string {
  return path.replace(/[\da-f-]*\d[\da-f-]*/g, '#');
}

/** The files that a shell's `>` has just made for this process to print to. */
const REDIRECTS = [1, 2].map((fd) => fstatSync(fd)).filter((stats) => stats.isFile() && stats.size === 0);

const found = new Set<string>();

/** `b3ubot check --json > result.json` is to judge the tree that there was without that file. */
export function isOwnOutput({ root }: Workspace, path: string): boolean {
  if (REDIRECTS.length === 0) return false;
  const entry = readStats(join(root, path));
  if (REDIRECTS.some(({ dev, ino }) => dev === entry?.dev && ino === entry.ino)) found.add(path);
  return found.has(path);
}

/** Once all is printed, so that later commands leave those files out too, until someone edits them. */
export function rememberOwnOutput(workspace: Workspace): void {
  if (found.size > 0) recordOutputs(workspace, [...found]);
}

/** How long a writer may take between two parts of one file. */
const WRITE_PAUSE_MS = 50;

/**
 * Tells a file that is written anew with the same bytes from one that holds others for a while. The function
 * that it gives ends the watch, and names the latter. A generator may first empty or remove what `mayVanish`.
 */
export function watchContents(
  root: string,
  paths: readonly string[],
  mayVanish: (path: string) => boolean,
): () => Set<string> {
  const read = (path: string): Buffer =>
    tolerating(['ENOENT', 'ENOTDIR', 'EISDIR'], () => readFileSync(join(root, path))) ?? Buffer.alloc(0);
  const originals = new Map(paths.map((path) => [path, read(path)]));
  const altered = new Set<string>();
  const partialSince = new Map<string, number>();

  function compare(path: string): void {
    const original = originals.get(path);
    if (!original) return;
    if (Date.now() - (partialSince.get(path) ?? Infinity) > WRITE_PAUSE_MS) altered.add(path);
    partialSince.delete(path);
    const content = read(path);
    if (original.equals(content) || (content.length === 0 && mayVanish(path))) return;
    if (original.subarray(0, content.length).equals(content)) partialSince.set(path, Date.now());
    else altered.add(path);
  }

  const watchers = [...new Set(paths.map((path) => dirname(path)))].map((folder) => {
    const watcher = tolerating(['ENOENT', 'ENOTDIR', 'ENOSPC', 'EMFILE'], () =>
      watch(join(root, folder), { persistent: false }, (_, name) => compare(join(folder, name ?? ''))),
    );
    if (!watcher) for (const path of paths) if (dirname(path) === folder) altered.add(path);
    return watcher?.on('error', () => undefined);
  });
  return () => {
    for (const watcher of watchers) watcher?.close();
    return altered;
  };
}
