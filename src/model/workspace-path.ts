import { posix } from 'node:path';

/** Whether `path`, read from the workspace's folder `from`, names something outside the workspace. */
export function leavesWorkspace(path: string, from = '.'): boolean {
  return /^(?:[/\\]|~(?:\/|$)|[a-z]:[/\\])/i.test(path) || posix.join(from, path).split('/')[0] === '..';
}
