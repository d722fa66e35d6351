import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { readEntryInTree, readPaths } from '../../repo/trees.ts';
import type { RunContext } from '../context.ts';
import { detectInTree } from '../detect-in-tree.ts';
import { namesFor } from './file-names.ts';
import { readInvocation } from './invocation.ts';
import { topicsOf } from './topics.ts';

const WORK_WITHOUT_SETTINGS: readonly Check['use'][] = ['ruff', 'mypy'];

/**
 * Whether this check meant anything on an earlier tree. One that the change itself sets up has nothing to be
 * held to. `wasAGate` says that the tree was judged by it, whatever files it has.
 */
export function hadCheck(
  { executor: { workspace }, changed }: RunContext,
  tree: string,
  check: Check,
  wasAGate: boolean,
): boolean {
  const { use, name, tier, cwd, run = [] } = check;
  const has = (path: string): boolean => readEntryInTree(workspace, tree, path) !== undefined;
  if (use === 'script') return has(name);
  if (!has(cwd)) return false;
  if (use === 'command')
    return readInvocation(run)
      .files.map((name) => posix.join(cwd, name))
      .every((path) => !changed.includes(path) || has(path));
  if (tier === 'T3' || (wasAGate && WORK_WITHOUT_SETTINGS.includes(use))) return true;
  if (detectInTree(workspace, tree).some((found) => found.use === use)) return true;
  return tier === 'T0' && readPaths(workspace, tree).some(namesFor(topicsOf(check, [])).isSettings);
}
