import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../core/config/schema.ts';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import { makeFolder, readStats } from '../os/files.ts';
import { Git, GitError } from '../os/git.ts';
import { createHome, type Home, homeFor, openWorktreeHome } from '../store/home.ts';
import { recordAuditEvent } from '../store/rows.ts';

export interface Repository {
  gitDir: string;
  objects: string;
}

export interface Workspace {
  root: string;
  home: Home;
  /** What progress belongs to. */
  branch: string;
  /** Absent in a plain folder. */
  repository?: Repository;
  /** Reads the user's repository, and writes its objects to the data home. */
  git: Git;
  /** In a private worktree: the person's workspace, and the config that judges the work whatever the tree holds. */
  origin?: { workspace: Workspace; config: Config };
}

export const NO_BRANCH = '(no branch)';

/** What progress in a private worktree belongs to. No branch of git's can have a colon in its name. */
export function privateBranch(branch: string, name: string): string {
  return `${branch}:${name}`;
}

export function isPrivateBranch(branch: string): boolean {
  return branch.includes(':');
}

/** The repository that holds a folder, or else the folder itself. Nothing is written but a linked worktree's way to its home. */
export async function locateWorkspace(folder: string, sharedHome: string | undefined): Promise<Workspace> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UsageError(`${folder} is not a folder`, 'name the folder of a project, or run this inside one');
  }
  const { root, repository, commonDir, head } = await findRepository(realpathSync(folder));
  const home =
    !sharedHome && repository && commonDir && repository.gitDir !== commonDir
      ? openWorktreeHome(repository.gitDir, commonDir)
      : homeFor(root, repository?.gitDir, sharedHome);
  const branch = head?.startsWith('refs/') ? head.replace(/^refs\/heads\//, '') : NO_BRANCH;
  return { root, home, branch, repository, git: privateGit(root, home, repository) };
}

export function gitDirPath({ home, repository }: Pick<Workspace, 'home' | 'repository'>): string {
  return repository?.gitDir ?? join(home.own, 'git');
}

/** The workspace itself, unless it is a private worktree. */
export function personsWorkspace(workspace: Workspace): Workspace {
  return workspace.origin?.workspace ?? workspace;
}

export function usersIndex(workspace: Workspace): string {
  return join(gitDirPath(workspace), 'index');
}

/** b3ubot's own store, then the user's. */
export function objectStores({
  home,
  repository,
}: Pick<Workspace, 'home' | 'repository'>): [string, ...string[]] {
  return [join(home.own, 'objects'), ...(repository ? [repository.objects] : [])];
}

/** Has git read these stores as well as the one that it writes to. */
export function alternatesEnv(stores: readonly string[]): Record<string, string> {
  // Quoted, since a path may hold the list's separator.
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: stores.map((store) => JSON.stringify(store)).join(':') };
}

/** Has git write to the first store, and read them all. */
export function storesEnv([first, ...others]: readonly [string, ...string[]]): Record<string, string> {
  return { GIT_OBJECT_DIRECTORY: first, ...alternatesEnv(others) };
}

async function findRepository(folder: string): Promise<{
  root: string;
  repository?: Repository;
  commonDir?: string;
  head?: string;
}> {
  const places = ['--show-toplevel', '--absolute-git-dir', '--git-common-dir', '--git-path', 'objects'];
  const question = ['rev-parse', ...places, '--revs-only', '--symbolic-full-name', 'HEAD'];
  try {
    const [root = '', gitDir = '', common = '', objects = '', named] = (
      await new Git().line(question, {
        cwd: folder,
      })
    ).split('\n');
    // `rev-parse` does not name a branch that has no commit yet.
    const head = named ?? (await new Git().answer(['symbolic-ref', '--quiet', 'HEAD'], { cwd: root }));
    const commonDir = realpathSync(resolve(folder, common));
    return { root, commonDir, repository: { gitDir, objects: resolve(folder, objects) }, head };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (error.message.includes('not a git repository (or any')) return { root: folder };
    if (error.status === undefined) throw new EnvironmentError(error.message, 'install git');
    throw new UsageError(error.message, 'run this inside a working tree that git can read');
  }
}

export function privateGit(root: string, home: Home, repository: Repository | undefined): Git {
  const gitDir = gitDirPath({ home, repository });
  const stores = objectStores({ home, repository });
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: root, ...storesEnv(stores) };
  let isReady = false;
  function onStart(argv: readonly string[]): void {
    if (!isReady) {
      createHome(home);
      makeFolder(join(stores[0], 'pack'));
      if (!readStats(join(gitDir, 'HEAD')))
        new Git().lookUp(['init', '--quiet', '--bare', '--template=', gitDir]);
      isReady = true;
    }
    recordAuditEvent(home, { op: 'git', argv });
  }
  return new Git({ cwd: root, tmp: home.own, env, onStart });
}
