import { posix } from 'node:path';

/** Whether `path`, read from the workspace's folder `from`, names something outside the workspace. */
export function leavesWorkspace(path: string, from = '.'): boolean {
  return /^(?:[/\\]|~(?:\/|$)|[a-z]:[/\\])/i.test(path) || posix.join(from, path).split('/')[0] === '..';
}

/** Whether a path is `top` itself, or inside it. Both are from the root. */
export function isUnder(top: string, path: string | undefined): boolean {
  return path !== undefined && `${path}/`.startsWith(`${top}/`);
}
