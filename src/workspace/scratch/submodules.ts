import { basename, join } from 'node:path';
import { copyVerbatim } from '../../system/copy.ts';
import { filesUnder, listFolder, makeFolder, remove } from '../../system/files.ts';
import { submodulesOf } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import type { Copy } from './copy.ts';

/** A tree does not hold its submodules' files, so the copy gets them as they are now. Gives their paths. */
export async function copySubmodules(workspace: Workspace, copy: Copy, tree: string): Promise<string[]> {
  const paths = submodulesOf(workspace, tree);
  for (const path of paths) {
    const copied = join(copy.root, path);
    remove(copied);
    makeFolder(copied);
    for (const { name } of listFolder(join(workspace.root, path))) {
      if (name !== '.git') await copyVerbatim(join(workspace.root, path, name), join(copied, name));
    }
    // Each `.git` file of a nested submodule points into the user's repository.
    for (const file of [...filesUnder(copied)]) if (basename(file) === '.git') remove(join(copied, file));
  }
  return paths;
}
