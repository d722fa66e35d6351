import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { digestOf } from '../system/digest.ts';
import { entryAt, makeFolder } from '../system/files.ts';

/** The data home, as one workspace sees it. */
export interface Home {
  /** Holds the logs, which several workspaces may share. */
  root: string;
  /** Marks this workspace's rows in them. */
  workspace: string;
  /** The folder for what is this workspace's alone. */
  own: string;
}

/** A home inside the workspace moves with it, so only a shared one names workspaces by their path. */
export function homeFor(root: string, gitDir: string | undefined, shared: string | undefined): Home {
  const folder = shared ? resolve(shared) : gitDir ? join(gitDir, 'b3ubot') : join(root, '.b3ubot');
  const workspace = shared ? digestOf(root).slice(0, 12) : 'local';
  return { root: folder, workspace, own: join(folder, 'workspaces', workspace) };
}

export function createHome(home: Home): void {
  if (entryAt(home.own)) return;
  writeFileSync(join(makeFolder(home.root), '.gitignore'), '*\n');
  makeFolder(home.own);
}

/** A readable file name that no other text has, whatever it holds and whatever the file system's case rules. */
export function fileNameFor(text: string): string {
  return `${text.replace(/[^\w-]+/g, '_').slice(0, 40)}-${digestOf(text).slice(0, 8)}`;
}

export function branchFolder(home: Home, branch: string): string {
  return join(home.own, 'branches', fileNameFor(branch));
}
