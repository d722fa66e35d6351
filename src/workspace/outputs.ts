import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import type { CacheEntry } from '../store/cache.ts';
import { cacheEntry } from '../store/cache.ts';
import { entryAt, stampOf } from '../system/files.ts';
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

function outputsEntry({ home }: Workspace): CacheEntry<Outputs> {
  return cacheEntry(home, 'byproducts', 'outputs', outputsSchema);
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
  const kept = Object.entries(known.stamps).filter(([path]) => entryAt(onDisk(path)));
  const stamps = Object.fromEntries([...kept, ...paths.map((path) => [path, stampOf(onDisk(path))])]);
  const outputs = { ...known, ...learnt, stamps };
  if (!isDeepStrictEqual(outputs, known)) outputsEntry(workspace).set(outputs);
}

/** A report's name often holds a time, a process id or a hash. */
export function outputPattern(path: string): string {
  return path.replace(/[\da-f-]*\d[\da-f-]*/g, '#');
}
