import { mkdirSync, realpathSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { hashJson } from '../../os/digest.ts';
import { isWithin, listFolder, readStats } from '../../os/files.ts';
import type { Workspace } from '../workspace.ts';
import { gitDirPath, personsWorkspace } from '../workspace.ts';

/** This user's private folder for scratch copies, build caches and unmasked output. */
export function scratchRoot(workspace: Workspace): string {
  const { root, home } = personsWorkspace(workspace);
  const uid = process.getuid?.() ?? userInfo().uid;
  const isOutside = (path: string): boolean => !isWithin(root, path) && !isWithin(home.root, path);
  const parent = [tmpdir(), '/tmp', '/var/tmp']
    .filter((path) => readStats(path))
    .map((path) => realpathSync.native(path));
  const folder = join(parent.find(isOutside) ?? tmpdir(), `b3ubot-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = readStats(folder);
  if (stats?.isDirectory() && stats.uid === uid) return folder;
  throw new EnvironmentError(`${folder} belongs to someone else`, 'set TMPDIR to a folder of your own');
}

/** The part of it that is one workspace's. */
export function scratchArea(workspace: Workspace): string {
  if (workspace.origin) return join(dirname(gitDirPath(workspace)), 'scratch');
  return join(scratchRoot(workspace), hashJson([workspace.root, workspace.home.own]).slice(0, 12));
}

/** For files that last no longer than this process. */
export function processScratch(workspace: Workspace): string {
  if (workspace.origin)
    return join(processScratch(workspace.origin.workspace), hashJson(workspace.root).slice(0, 8));
  return join(scratchArea(workspace), `process-${process.pid}`);
}

/** Those folders of every process, living or dead, in an area. */
export function listProcessFolders(area: string): { pid: number; folder: string }[] {
  return listFolder(area).flatMap(({ name }) => {
    const pid = /^process-(\d+)$/.exec(name)?.[1];
    return pid ? { pid: Number(pid), folder: join(area, name) } : [];
  });
}
