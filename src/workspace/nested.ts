import { join, resolve } from 'node:path';
import { entryAt } from '../system/files.ts';
import type { Git } from '../system/git.ts';
import { gitAnswer, gitLine, runGit } from '../system/git.ts';
import type { Edit } from './trees.ts';
import { changesBetween, editTree, entriesOf, MODES } from './trees.ts';
import type { Workspace } from './workspace.ts';
import { objectStores } from './workspace.ts';

/** A submodule, or another repository inside the workspace. Its objects too are written to the data home. */
export function nestedWorkspace(outer: Workspace, path: string): Workspace {
  const root = join(outer.root, path);
  const places = gitLine(runGit, ['rev-parse', '--absolute-git-dir', '--git-path', 'objects'], { cwd: root });
  const [gitDir = '', objects = ''] = places.split('\n');
  const repository = { ...outer.repository, gitDir, objects: resolve(root, objects) };
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: root,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(repository.objects),
  };
  const git: Git = (args, options) =>
    outer.git(args, { cwd: root, ...options, env: { ...env, ...options?.env } });
  return { ...outer, root, repository, git };
}

/** The two trees, with the files of each submodule that differs between them in the place of its hash. */
export function inlineChangedSubmodules(workspace: Workspace, from: string, to: string): [string, string] {
  const pairs = changesBetween(workspace, from, to).flatMap(({ path, before, after }) => {
    if (before?.mode !== MODES.submodule) return [];
    const old = importSubmodule(workspace, path, before.hash);
    const now = after?.mode === MODES.submodule ? importSubmodule(workspace, path, after.hash) : [];
    return old && now ? { old, now } : [];
  });
  if (pairs.length === 0) return [from, to];
  const inlined = (tree: string, side: 'old' | 'now'): string =>
    editTree(
      workspace,
      tree,
      pairs.flatMap((pair) => pair[side]),
    );
  return inlineChangedSubmodules(workspace, inlined(from, 'old'), inlined(to, 'now'));
}

/** Brings one version of a submodule into the data home, and gives its files. Nothing, if it was never fetched. */
function importSubmodule(workspace: Workspace, path: string, version: string): Edit[] | undefined {
  const stores = entryAt(join(workspace.root, path, '.git'))
    ? objectStores(nestedWorkspace(workspace, path))
    : [join(workspace.repository?.gitDir ?? '', 'modules', path, 'objects')];
  const env = { GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.map((store) => JSON.stringify(store)).join(':') };
  const tree = gitAnswer(workspace.git, ['rev-parse', '--verify', '--quiet', `${version}^{tree}`], { env });
  if (tree === undefined) return undefined;
  const pack = join(objectStores(workspace)[0], 'pack', 'pack');
  workspace.git(['pack-objects', '--quiet', '--revs', pack], { env, input: `${tree}\n` });
  return [...entriesOf(workspace, tree)].map(([name, entry]) => [`${path}/${name}`, entry]);
}
