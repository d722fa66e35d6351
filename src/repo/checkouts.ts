import { dirname, join, resolve } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { listPaths, readStats, readText, resolveLinks, UNREACHABLE } from '../os/files.ts';

/** A working tree, found without starting git, which a hook cannot afford before every tool call. */
export interface Checkout {
  root: string;
  /** Both are absent in a plain folder. */
  gitDir?: string;
  commonDir?: string;
}

/** The checkouts that hold a path, the nearest first. The path need not exist. */
export function listEnclosingCheckouts(path: string): Checkout[] {
  const found: Checkout[] = [];
  for (let folder = resolveLinks(path); folder !== dirname(folder); folder = dirname(folder)) {
    const checkout = tolerating(UNREACHABLE, () => readCheckout(folder));
    if (checkout) found.push(checkout);
  }
  return found;
}

/** The nearest checkout, or else the folder itself. */
export function findCheckout(folder: string): Checkout {
  return listEnclosingCheckouts(folder)[0] ?? { root: resolveLinks(folder) };
}

function readCheckout(root: string): Checkout | undefined {
  const dotGit = join(root, '.git');
  if (!readStats(dotGit)) return undefined;
  const gitDir = resolveLinks(resolve(root, /^gitdir: (.*)/.exec(readText(dotGit) ?? '')?.[1] ?? dotGit));
  if (!readStats(join(gitDir, 'HEAD'))) return undefined;
  return { root, gitDir, commonDir: resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '.') };
}

/** Every worktree of a checkout's repository, itself included. */
export function listWorktrees({ commonDir }: Checkout): Checkout[] {
  if (!commonDir) return [];
  const linked = listPaths(join(commonDir, 'worktrees')).map((gitDir) =>
    resolve(gitDir, readText(join(gitDir, 'gitdir'))?.trim() ?? ''),
  );
  return [commonDir, ...linked]
    .flatMap((dotGit) => readCheckout(resolveLinks(dirname(dotGit))) ?? [])
    .filter((worktree) => worktree.commonDir === commonDir);
}

export function isLinkedWorktree({ gitDir, commonDir }: Checkout): boolean {
  return gitDir !== commonDir;
}

export function wasCreatedSince({ root }: Checkout, moment: number): boolean {
  const stats = readStats(join(root, '.git'));
  return stats !== undefined && (stats.isFile() ? stats.mtimeMs : stats.birthtimeMs) >= moment;
}
