import { join, relative } from 'node:path';
import { entryAt, listFolder } from '../../../system/files.ts';
import type { Site } from '../../adapter.ts';

const BUILD_FOLDER_MARKS = ['CACHEDIR.TAG', 'CMakeCache.txt', 'pyvenv.cfg'];

/** The files and folders under `folder`, less what is hidden, installed or built. */
export function* sourcesUnder(folder: string): Generator<string> {
  for (const entry of listFolder(folder)) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory() && BUILD_FOLDER_MARKS.some((mark) => entryAt(join(path, mark)))) continue;
    yield path;
    if (entry.isDirectory()) yield* sourcesUnder(path);
  }
}

/**
 * Whether something arrived after a build with a date from before it, as `cp -p`, `mv` and `tar` leave it.
 * Build tools go by that date and miss the change. The inode's own change time cannot be set back.
 */
export function anyBackdated(paths: Iterable<string>, buildTimes: readonly number[]): boolean {
  for (const path of paths) {
    const entry = entryAt(path);
    if (entry && buildTimes.some((built) => entry.mtimeMs <= built && built < entry.ctimeMs)) return true;
  }
  return false;
}

export function fromRoot({ root }: Site, path: string): string {
  return relative(root, path) || '.';
}
