import * as z from 'zod/mini';
import { type Check, checkSchema } from '../model/check.ts';
import { cacheEntry, RELEASE } from '../store/cache.ts';
import { entriesOf, readBlob } from '../workspace/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Folder } from './adapter.ts';
import { detectChecks } from './detect.ts';
import { ADAPTERS } from './registry.ts';

/** The checks that one version of the project has set up. */
export function detectedIn(workspace: Workspace, tree: string): Check[] {
  const memo = cacheEntry(workspace.home, 'detected', [RELEASE, tree], z.array(checkSchema));
  return memo.get() ?? memo.set(detectChecks(folderOfTree(workspace, tree), ADAPTERS));
}

export function folderOfTree(workspace: Workspace, tree: string): Folder {
  const entries = entriesOf(workspace, tree);
  const read = (path: string): string | undefined => {
    const entry = entries.get(path);
    return entry?.mode.startsWith('100') ? readBlob(workspace, entry.hash).toString() : undefined;
  };
  return { paths: [...entries.keys()], read };
}
