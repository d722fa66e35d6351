import * as z from 'zod/mini';
import { type Check, checkSchema } from '../model/check.ts';
import { cacheEntry, RELEASE } from '../store/cache.ts';
import { readManyFromTree } from '../workspace/many-files.ts';
import { findCheckedOut, readSparsePatterns } from '../workspace/sparse.ts';
import { pathsOf } from '../workspace/trees.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Folder } from './adapter.ts';
import { detectChecks } from './detect.ts';
import { ADAPTERS } from './registry.ts';

/** The checks that one version of the project has set up. */
export function detectedIn(workspace: Workspace, tree: string): Check[] {
  const key = [RELEASE, tree, readSparsePatterns(workspace)];
  const memo = cacheEntry(workspace.home, 'detected', key, z.array(checkSchema));
  return memo.get() ?? memo.set(detect(workspace, tree));
}

/** Each edit makes a new tree, and a monorepo has hundreds of manifests: those read last time are fetched at once. */
function detect(workspace: Workspace, tree: string): Check[] {
  const lastRead = cacheEntry(workspace.home, 'manifests', 'all', z.array(z.string()));
  const folder = folderOfTree(workspace, tree, lastRead.get());
  const wasRead = new Set<string>();
  function read(path: string): string | undefined {
    const text = folder.read(path);
    if (text !== undefined) wasRead.add(path);
    return text;
  }
  const checks = detectChecks({ ...folder, read }, ADAPTERS);
  lastRead.set([...wasRead]);
  return checks;
}

export function folderOfTree(workspace: Workspace, tree: string, likelyRead: readonly string[] = []): Folder {
  const all = pathsOf(workspace, tree);
  const paths = readSparsePatterns(workspace) ? findCheckedOut(workspace, all) : all;
  const known = new Set(paths);
  const fetched = readManyFromTree(
    workspace,
    tree,
    likelyRead.filter((path) => known.has(path)),
  );
  function read(path: string): string | undefined {
    if (!known.has(path)) return undefined;
    return fetched.get(path) ?? readManyFromTree(workspace, tree, [path]).get(path);
  }
  return { paths, read };
}
