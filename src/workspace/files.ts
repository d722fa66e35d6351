import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { sizeText } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { recordDeed } from '../store/trail.ts';
import { tolerating } from '../system/errors.ts';
import { publish, readText } from '../system/files.ts';
import type { Workspace } from './workspace.ts';

/** A file past `limit` bytes is refused unread. */
export function readFile({ root, home }: Workspace, path: string, limit: number): string | undefined {
  const stats = tolerating(['ENOENT', 'ENOTDIR'], () => statSync(resolve(root, path)));
  if (!stats?.isFile()) return undefined;
  if (stats.size > limit) {
    throw new Refusal(
      `${path} is ${sizeText(stats.size)}, over the limit of ${sizeText(limit)}`,
      'shorten it',
    );
  }
  recordDeed(home, { op: 'read', path });
  return readText(resolve(root, path));
}

export function writeFile({ root, home }: Workspace, path: string, content: string): void {
  recordDeed(home, { op: 'write', path });
  publish(resolve(root, path), content);
}
