import { copyFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt, isWithin } from '../../system/files.ts';
import { editTree, entriesOf, MODES } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { type Copy, withCopy } from './copy.ts';
import { disarmLinks, watchFence } from './fence.ts';
import { ignoredIn } from './ignored.ts';
import { copyNodeModules } from './installed.ts';
import { copySubmodules } from './submodules.ts';

export interface ProviderCopy extends Copy {
  /** The judged tree that it was made from, and that tree less what the provider may not see. */
  tree: string;
  visibleTree: string;
  files: string[];
  /** The links that were pointed elsewhere, with their new text. */
  disarmed: ReadonlyMap<string, string>;
  /** What has been written outside the copy's files. */
  trespasses(): string[];
}

/** A copy of the working tree with no ignored file but its packages, and no link that leads out of it. */
export function withProviderCopy<T>(
  workspace: Workspace,
  tree: string,
  hidden: readonly string[],
  use: (copy: ProviderCopy) => Promise<T>,
): Promise<T> {
  const { root } = workspace;
  const heldOut = hidden.length === 0 ? [] : [...entriesOf(workspace, tree, hidden).keys()];
  const removals = heldOut.map((path) => [path, undefined] as const);
  const visibleTree = editTree(workspace, tree, removals);

  return withCopy(workspace, 'provider', visibleTree, (copy) => {
    const entries = [...entriesOf(workspace, visibleTree)];
    const withMode = (...modes: string[]): string[] =>
      entries.flatMap(([path, { mode }]) => (modes.includes(mode) ? path : []));
    const files = withMode(MODES.file, MODES.executable);
    for (const path of files) matchBytes(join(root, path), join(copy.root, path));
    for (const { path, kind } of ignoredIn(workspace)) {
      const isOurs = kind === 'node_modules' && entryAt(join(root, path, '/'))?.isDirectory();
      if (isOurs && isWithin(root, realpathSync(join(root, path)))) copyNodeModules(root, copy, path);
    }
    const links = withMode(MODES.link).filter((path) => entryAt(join(root, path))?.isSymbolicLink());
    const disarmed = disarmLinks(root, copy, links);
    const trespasses = watchFence(copy, copySubmodules(workspace, copy, visibleTree));
    return use({ ...copy, tree, visibleTree, files, disarmed, trespasses });
  });
}

/** A checkout may end its lines otherwise than the user's file does, and the user's bytes must survive. */
function matchBytes(original: string, copied: string): void {
  const stats = entryAt(original);
  if (stats?.isFile() && stats.size !== entryAt(copied)?.size) copyFileSync(original, copied);
}
