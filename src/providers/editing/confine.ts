import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import { isWithin, readStats } from '../../os/files.ts';

/** A change that cannot be made as it was written. The message is for whoever wrote it. */
export class BadChange extends Error {}

/** A path that no provider may touch. */
export class OutOfBounds extends BadChange {}

/** Where `path` really leads, links followed. That is inside `folder` and outside `.git`, or this throws. */
export function confine(folder: string, path: string): string {
  if (isAbsolute(path) || path.split('/').includes('..') || /\p{Cc}/u.test(path)) {
    throw new OutOfBounds(`${path} is not a plain path inside the workspace`);
  }
  if (path.split('/').some((part) => Buffer.byteLength(part) > 255)) {
    throw new BadChange(`${path} is too long for a file name`);
  }
  const root = realpathSync(folder);
  const real = tolerating(['ENOENT', 'ELOOP'], () => follow(join(root, path)));
  if (real === undefined || !isWithin(root, real)) {
    throw new OutOfBounds(`${path} goes through a link that leaves the workspace`);
  }
  if ([path, relative(root, real)].some((way) => /(?:^|\/)\.git(?:\/|$)/i.test(way))) {
    throw new OutOfBounds(`${path} is inside .git`);
  }
  return real;
}

/** Like `realpath`, for a path whose end does not exist yet. */
function follow(path: string): string {
  return readStats(path) ? realpathSync(path) : join(follow(dirname(path)), basename(path));
}
