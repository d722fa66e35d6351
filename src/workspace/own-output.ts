import { fstatSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt } from '../system/files.ts';
import { recordOutputs } from './outputs.ts';
import type { Workspace } from './workspace.ts';

/** The files that a shell's `>` has just made for this process to print to. */
const REDIRECTS = [1, 2].map((fd) => fstatSync(fd)).filter((stats) => stats.isFile() && stats.size === 0);

const found = new Set<string>();

/** `b3ubot check --json > result.json` is to judge the tree that there was without that file. */
export function isOwnOutput({ root }: Workspace, path: string): boolean {
  if (REDIRECTS.length === 0) return false;
  const entry = entryAt(join(root, path));
  if (REDIRECTS.some(({ dev, ino }) => dev === entry?.dev && ino === entry.ino)) found.add(path);
  return found.has(path);
}

/** Once all is printed, so that later commands leave those files out too, until someone edits them. */
export function rememberOwnOutput(workspace: Workspace): void {
  if (found.size > 0) recordOutputs(workspace, [...found]);
}
