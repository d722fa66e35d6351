import { join } from 'node:path';
import * as z from 'zod/mini';
import { type CacheEntry, cacheEntry } from '../store/cache.ts';
import { entryAt, stampOf } from '../system/files.ts';
import type { Workspace } from './workspace.ts';

/** Untracked files that checks made, each with the stamp that they left it with. Once edited, one is work again. */
export type Byproducts = Record<string, string>;

function entryOf({ home }: Workspace): CacheEntry<Byproducts> {
  return cacheEntry(home, 'byproducts', 'all', z.record(z.string(), z.string()));
}

export function readByproducts(workspace: Workspace): Byproducts {
  return entryOf(workspace).get() ?? {};
}

export function recordByproducts(workspace: Workspace, paths: readonly string[]): void {
  const onDisk = (path: string): string => join(workspace.root, path);
  const kept = Object.entries(readByproducts(workspace)).filter(([path]) => entryAt(onDisk(path)));
  entryOf(workspace).set(
    Object.fromEntries([...kept, ...paths.map((path) => [path, stampOf(onDisk(path))])]),
  );
}
