import { join, resolve } from 'node:path';
import type { Git } from '../system/git.ts';
import { gitLine, runGit } from '../system/git.ts';
import type { Workspace } from './workspace.ts';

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
