import { readlinkSync, renameSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { inNewFolder, listFolder, readStats, syncFolder } from '../os/files.ts';
import { fileNameFor, type Home, homeAt } from './home.ts';

/** Another command did it first, or the repository cannot be written. */
const NOT_DONE = ['ENOENT', 'EEXIST', 'EISDIR', 'ENOTEMPTY', 'EROFS', 'EACCES', 'EPERM', 'EXDEV'];

/**
 * git removes a linked worktree's own git folder with the worktree. So its home lies in the main one,
 * and a link says which it is: a later worktree of the same name has no link yet, and gets another.
 * A home that stands in the link's place is moved whole, by one rename.
 */
export function openWorktreeHome(gitDir: string, commonDir: string): Home {
  const link = join(gitDir, 'b3ubot');
  const isLinked = (): boolean => readStats(link)?.isSymbolicLink() === true;
  if (!isLinked()) {
    // The same name each time, so that a crash between the rename and the link loses nothing.
    const born = readStats(join(gitDir, 'commondir'))?.mtimeMs;
    const folder = join(commonDir, 'b3ubot', 'worktrees', fileNameFor(`${basename(gitDir)} ${born}`));
    if (readStats(link)?.isDirectory()) {
      tolerating(NOT_DONE, () => {
        renameSync(link, inNewFolder(folder));
        syncFolder(dirname(folder));
      });
    }
    tolerating(NOT_DONE, () => symlinkSync(relative(gitDir, folder), link));
    if (!readStats(link)) return homeAt(folder);
  }
  return homeAt(isLinked() ? resolve(gitDir, readlinkSync(link)) : link);
}

/** The homes that removed worktrees have left in the main worktree's. */
export function listFormerHomes({ root, workspace }: Home): Home[] {
  if (workspace !== 'local') return [];
  const pathsIn = (folder: string): string[] => listFolder(folder).map(({ name }) => join(folder, name));
  const inUse = pathsIn(join(dirname(root), 'worktrees')).map((gitDir) =>
    resolve(
      gitDir,
      tolerating(['ENOENT', 'EINVAL', 'ENOTDIR'], () => readlinkSync(join(gitDir, 'b3ubot'))) ?? '',
    ),
  );
  return pathsIn(join(root, 'worktrees')).flatMap((folder) => (inUse.includes(folder) ? [] : homeAt(folder)));
}
