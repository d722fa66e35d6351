import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { copyVerbatim } from '../../system/copy.ts';
import { entryAt, filesUnder, inNewFolder, isWithin, remove } from '../../system/files.ts';
import { blockerAbove } from '../disk.ts';
import type { Workspace } from '../workspace.ts';
import { type Copy, withCopy } from './copy.ts';
import { ignoredIn } from './ignored.ts';
import { copyNodeModules } from './installed.ts';
import { copySubmodules } from './submodules.ts';

export interface CheckCopy {
  root: string;
  /**
   * Whether what ran here was surely the copy's own source. It is not if something was too large to bring,
   * or if code that was built since these files changed came along and was not built again.
   */
  isFaithful(changed: readonly string[]): boolean;
}

/** An ignored folder beyond either limit is data, and stays behind. */
const MOST_CARRIED = { files: 10_000, bytes: 200 * 1024 * 1024 };
const BUILT_CODE = /\.([cm]?js|py|so|dylib|node|wasm|class|jar|a|o)$|(^|\/)[^./]+$/;

/** A copy of a tree with the ignored things that its checks need: packages, generated files, local settings. */
export function withCheckCopy<T>(
  workspace: Workspace,
  tree: string,
  staysBehind: (path: string) => boolean,
  use: (copy: CheckCopy) => Promise<T>,
): Promise<T> {
  return withCopy(workspace, 'check', tree, (copy) => {
    const submodules = copySubmodules(workspace, copy, tree);
    const { carried, isWhole } = carryIgnored(workspace, copy, staysBehind);
    const modified = (root: string, path: string): number | undefined => entryAt(join(root, path))?.mtimeMs;

    function isFaithful(changed: readonly string[]): boolean {
      const times = changed.map((path) => modified(workspace.root, path) ?? 0);
      const firstChange = times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
      const isBuiltFromTheChange = (path: string): boolean => {
        const built = modified(workspace.root, path) ?? 0;
        return BUILT_CODE.test(path) && built >= firstChange && modified(copy.root, path) === built;
      };
      return (
        isWhole && !carried.some(isBuiltFromTheChange) && !submodules.some((path) => changed.includes(path))
      );
    }

    return use({ root: copy.root, isFaithful });
  });
}

function carryIgnored(
  workspace: Workspace,
  copy: Copy,
  staysBehind: (path: string) => boolean,
): { carried: string[]; isWhole: boolean } {
  const { root } = workspace;
  const carried: string[] = [];
  let isWhole = true;
  for (const { path, kind } of ignoredIn(workspace)) {
    const [original, copied] = [join(root, path), join(copy.root, path)];
    if (kind === 'cache' || staysBehind(path) || blockerAbove(copy.root, path)) continue;
    if (kind === 'node_modules' && entryAt(`${original}/.`) && isWithin(root, realpathSync(original))) {
      copyNodeModules(root, copy, path);
    } else if (kind !== 'other') {
      remove(copied);
      symlinkSync(original, inNewFolder(copied));
    } else if (!entryAt(copied)) {
      const files = filesIfSmall(root, path);
      if (files) copyVerbatim(original, copied);
      carried.push(...(files ?? []));
      isWhole &&= files !== undefined;
    }
  }
  return { carried, isWhole };
}

function filesIfSmall(root: string, path: string): string[] | undefined {
  const files: string[] = [];
  let bytes = 0;
  for (const file of entryAt(join(root, path))?.isDirectory() ? filesUnder(root, path) : [path]) {
    bytes += entryAt(join(root, file))?.size ?? 0;
    if (files.push(file) > MOST_CARRIED.files || bytes > MOST_CARRIED.bytes) return undefined;
  }
  return files;
}
