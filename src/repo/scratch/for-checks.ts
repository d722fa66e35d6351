import { join } from 'node:path';
import { mapInTurn } from '../../core/collections.ts';
import { isUnder } from '../../core/paths.ts';
import type { Environment } from '../../os/exec.ts';
import { filesUnder, readStamp, readStats } from '../../os/files.ts';
import { findBlockerAbove } from '../disk.ts';
import type { Workspace } from '../workspace.ts';
import { type PrivateCopy, withCopy } from './copy.ts';

export interface CheckCopy extends PrivateCopy {
  /** The check's variables, with their paths pointed at the copy. The toolchain's go on naming its folders. */
  env: Environment;
  /**
   * Whether what ran here was surely the copy's own source. It is not if something was too large to bring,
   * or if code that was built since these files changed came along and was not built again.
   */
  isFaithful(changed: readonly string[]): boolean;
}

const BUILT_CODE = /\.([cm]?js|py|so|dylib|node|wasm|class|jar|a|o)$|(^|\/)[^./]+$/;

/** A copy of a tree with the ignored things that its checks need: packages, generated files, local settings. */
export function withCheckCopy<T>(
  workspace: Workspace,
  tree: string,
  staysBehind: (path: string) => boolean,
  use: (copy: CheckCopy) => Promise<T>,
  variables: { toolchain: Environment; project: Environment } = { toolchain: {}, project: {} },
  shared: readonly string[] = [],
): Promise<T> {
  return withCopy(workspace, 'check', tree, async (copy) => {
    const { relocation, submodules } = copy;
    for (const folder of shared) relocation.shared.add(folder);
    const project = await mapInTurn(Object.entries(variables.project), async ([name, value]) => [
      name,
      await relocation.rewrite(value),
    ]);
    const env = {
      ...(await relocation.rewriteSearchPaths(variables.toolchain)),
      ...Object.fromEntries(project),
    };
    const built = (await carryIgnored(workspace, copy, staysBehind))
      .filter((path) => BUILT_CODE.test(path))
      .map((path) => ({ path, stamp: readStamp(join(copy.root, path)) }));
    const modified = (path: string): number => readStats(join(workspace.root, path))?.mtimeMs ?? 0;

    function isFaithful(changed: readonly string[]): boolean {
      const firstChange = changed.map(modified).reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
      const isBuiltFromTheChange = built.some(
        ({ path, stamp }) => modified(path) >= firstChange && readStamp(join(copy.root, path)) === stamp,
      );
      return (
        relocation.isWhole && !isBuiltFromTheChange && !submodules.some((path) => changed.includes(path))
      );
    }

    return use({ ...copy, env, isFaithful });
  });
}

/** Gives the files that came along. */
export async function carryIgnored(
  { root }: Workspace,
  copy: PrivateCopy,
  staysBehind: (path: string) => boolean,
): Promise<string[]> {
  const carried: string[] = [];
  async function carry(path: string): Promise<void> {
    if (staysBehind(path) || findBlockerAbove(copy.root, path) || readStats(join(copy.root, path))) return;
    await copy.relocation.bring(join(root, path));
    const stats = readStats(join(copy.root, path));
    if (stats) carried.push(...(stats.isDirectory() ? filesUnder(copy.root, path) : [path]));
  }
  for (const { path, kind } of copy.ignored) if (kind === 'other') await carry(path);
  // Caches stay behind, but for a file or a cloned project that a setting or a link names.
  const caches = copy.ignored.filter(({ kind }) => kind === 'cache');
  for (const path of copy.relocation.reached) {
    const isCached = caches.some((cache) => isUnder(cache.path, path));
    if (isCached && (readStats(join(root, path))?.isFile() || readStats(join(root, path, '.git'))))
      await carry(path);
  }
  return carried;
}
