import { join, resolve } from 'node:path';
import { mapInTurn } from '../core/collections.ts';
import { readStats } from '../os/files.ts';
import { Git } from '../os/git.ts';
import type { Edit } from './trees.ts';
import { editTree, MODES, packObjects, readChanges, readEntries } from './trees.ts';
import type { Workspace } from './workspace.ts';
import { objectStores } from './workspace.ts';

/** A submodule, or another repository inside the workspace. Its objects too are written to the data home. */
export function nestedWorkspace(outer: Workspace, path: string): Workspace {
  const root = join(outer.root, path);
  const places = new Git({ cwd: root })
    .lookUp(['rev-parse', '--absolute-git-dir', '--git-path', 'objects'])
    .toString();
  const [gitDir = '', objects = ''] = places.split('\n');
  const repository = { ...outer.repository, gitDir, objects: resolve(root, objects) };
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: root,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(repository.objects),
  };
  return { ...outer, root, repository, git: outer.git.with({ cwd: root, env }) };
}

/** The two trees, with the files of each submodule that differs between them in the place of its hash. */
export async function inlineChangedSubmodules(
  workspace: Workspace,
  from: string,
  to: string,
): Promise<[string, string]> {
  const found = await mapInTurn(readChanges(workspace, from, to), async ({ path, before, after }) => {
    if (before?.mode !== MODES.submodule) return [];
    const old = await importSubmodule(workspace, path, before.hash);
    const now = after?.mode === MODES.submodule ? await importSubmodule(workspace, path, after.hash) : [];
    return old && now ? { old, now } : [];
  });
  const pairs = found.flat();
  if (pairs.length === 0) return [from, to];
  const inlined = (tree: string, side: 'old' | 'now'): Promise<string> =>
    editTree(
      workspace,
      tree,
      pairs.flatMap((pair) => pair[side]),
    );
  return inlineChangedSubmodules(workspace, await inlined(from, 'old'), await inlined(to, 'now'));
}

/** Brings one version of a submodule into the data home, and gives its files. Nothing, if it was never fetched. */
async function importSubmodule(
  workspace: Workspace,
  path: string,
  version: string,
): Promise<Edit[] | undefined> {
  const stores = readStats(join(workspace.root, path, '.git'))
    ? objectStores(nestedWorkspace(workspace, path))
    : [join(workspace.repository?.gitDir ?? '', 'modules', path, 'objects')];
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.map((store) => JSON.stringify(store)).join(':') };
  const tree = await workspace.git.answer(['rev-parse', '--verify', '--quiet', `${version}^{tree}`], { env });
  if (tree === undefined) return undefined;
  await packObjects(workspace, ['--revs'], [tree], { env });
  return [...readEntries(workspace, tree)].map(([name, entry]) => [`${path}/${name}`, entry]);
}
