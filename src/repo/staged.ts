import { copyFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { isOwnFile, OWN_PLACES } from '../core/paths.ts';
import { listSome } from '../core/text.ts';
import { isWithin, readStats } from '../os/files.ts';
import { updateIndex, withPrivateIndex } from './trees.ts';
import type { Workspace } from './workspace.ts';
import { usersIndex } from './workspace.ts';

/** The tree that a commit would hold now, less b3ubot's own files. The index itself is only read. */
export async function writeStagedTree(
  workspace: Workspace,
  env: NodeJS.ProcessEnv,
  cwd: string,
): Promise<string> {
  if (!workspace.repository)
    throw new UsageError('nothing is staged, since this is no repository', 'leave out --staged');
  // For `git commit -a` or `git commit FILE`, a hook is told of a temporary index.
  const named = env.GIT_INDEX_FILE && isWithin(workspace.root, cwd) ? env.GIT_INDEX_FILE : undefined;
  const source = named ? resolve(workspace.root, named) : usersIndex(workspace);
  return withPrivateIndex(workspace, async (git, index) => {
    if (readStats(source)) copyFileSync(source, index);
    const unmerged = (await git.records(['ls-files', '-z', '--unmerged'])).map((record) =>
      record.slice(record.indexOf('\t') + 1),
    );
    if (unmerged.length > 0)
      throw new UsageError(
        `the index has conflicts, in ${listSome([...new Set(unmerged)])}`,
        'resolve them and `git add` them, then run this again',
      );
    const own = (await git.records(['ls-files', '-z', '--', ...OWN_PLACES])).filter(isOwnFile);
    await updateIndex(git, ['--force-remove'], own);
    return git.line(['write-tree']);
  });
}
