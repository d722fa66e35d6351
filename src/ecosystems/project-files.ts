import { join } from 'node:path';
import { readStats } from '../os/files.ts';
import { Git } from '../os/git.ts';
import type { Job } from './adapter.ts';

/** The workspace's files, from its root. */
export interface ProjectFiles {
  sources: string[];
  /** A folder that is ignored whole is listed once, with a slash at its end. */
  ignored: string[];
}

export async function listProjectFiles({ workspace, tmp }: Job): Promise<ProjectFiles> {
  const env: Record<string, string> = {};
  if (!readStats(join(workspace, '.git'))) {
    Object.assign(env, { GIT_DIR: join(tmp, 'git'), GIT_WORK_TREE: workspace });
    await new Git().run(['init', '--quiet', '--bare', '--template=', join(tmp, 'git')]);
  }
  const list = (...flags: string[]): Promise<string[]> =>
    new Git().records(
      ['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules', ...flags],
      { cwd: workspace, env },
    );
  return { sources: await list('--cached'), ignored: await list('--ignored', '--directory') };
}
