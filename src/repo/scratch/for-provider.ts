import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../../os/exec.ts';
import { readStats } from '../../os/files.ts';
import { editTree, MODES, readEntries } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { type PrivateCopy, withCopy } from './copy.ts';
import { watchFence } from './outside-writes.ts';

export interface ProviderCopy extends PrivateCopy {
  /** The judged tree that it was made from, and that tree less what the provider may not see. */
  tree: string;
  visibleTree: string;
  files: string[];
  /** A program's variables, with the copy's packages on PATH in place of the person's. */
  environment(env: Environment): Promise<Environment>;
  /** What has been written outside the copy's files. */
  outsideWrites(): string[];
}

/** A copy of the working tree with no ignored file but its packages, and no link that leads out of it. */
export async function withProviderCopy<T>(
  workspace: Workspace,
  tree: string,
  hidden: readonly string[],
  use: (copy: ProviderCopy) => Promise<T>,
): Promise<T> {
  const { root } = workspace;
  const heldOut = hidden.length === 0 ? [] : [...readEntries(workspace, tree, hidden).keys()];
  const removals = heldOut.map((path) => [path, undefined] as const);
  const visibleTree = await editTree(workspace, tree, removals);

  return withCopy(workspace, 'provider', visibleTree, (copy) => {
    const files = [...readEntries(workspace, visibleTree)].flatMap(([path, { mode }]) =>
      (mode === MODES.file || mode === MODES.executable) && readStats(join(copy.root, path)) ? path : [],
    );
    for (const path of files) matchBytes(join(root, path), join(copy.root, path));
    const environment = (env: Environment): Promise<Environment> => copy.relocation.rewriteSearchPaths(env);
    return use({ ...copy, tree, visibleTree, files, environment, outsideWrites: watchFence(copy) });
  });
}

/** A checkout may end its lines otherwise than the user's file does, and the user's bytes must survive. */
function matchBytes(original: string, copied: string): void {
  const stats = readStats(original);
  if (stats?.isFile() && stats.size !== readStats(copied)?.size) copyFileSync(original, copied);
}
