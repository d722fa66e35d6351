import {
  chmodSync,
  constants,
  copyFileSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { tolerating } from '../../core/errors.ts';
import { replaceFile } from '../../os/atomic-write.ts';
import { listFolder, makeFolder, readStats, readText, remove } from '../../os/files.ts';
import { stopwatch } from '../../os/time.ts';

/** Small files are copied fastest by blocking calls, so those are made in slices that hold up no other gate. */
const SLICE_MS = 20;

/** How a mirror differs from its original. Each is asked with the original's path. */
export interface MirrorRules {
  leavesOut(path: string): boolean;
  /** The text of the link that stands for this link or folder, if one does. */
  linkFor(path: string, stats: Stats, to: string): string | undefined;
  /** The bytes that stand for this file's, if they differ. */
  contentFor(path: string, stats: Stats): Buffer | undefined;
  onUnreadable(): void;
}

/**
 * Makes `to` a copy of the file or folder `from`. With a `record`, a file that neither side has touched since
 * the last time is not copied again. Change times tell, since no tool can put them back.
 */
export async function mirror(from: string, to: string, rules: MirrorRules, record?: string): Promise<void> {
  const before = new Set(record === undefined ? [] : readText(record)?.split('\n'));
  const after: string[] = [];
  const pending: [string, string][] = [[from, to]];

  function visit(original: string, copied: string): void {
    const stats = readStats(original);
    const old = readStats(copied);
    const link = stats && rules.linkFor(original, stats, copied);
    if (link !== undefined) {
      if (!old?.isSymbolicLink() || readlinkSync(copied) !== link) replaceWithLink(copied, link);
    } else if (stats?.isDirectory()) {
      if (old && !old.isDirectory()) remove(copied);
      if (!old?.isDirectory()) makeFolder(copied);
      visitFolder(original, copied);
    } else if (stats?.isFile()) {
      const content = rules.contentFor(original, stats);
      const isCurrent = !content && before.has(pairStamp(stats, old));
      if (old && !isCurrent) remove(copied);
      if (!isCurrent) copyFile(original, copied, stats, content);
      if (record && !content) after.push(pairStamp(stats, isCurrent ? old : readStats(copied)));
    } else {
      remove(copied);
    }
  }

  function visitFolder(original: string, copied: string): void {
    const all = listFolder(original).map(({ name }) => name);
    const names = new Set(all.filter((name) => !rules.leavesOut(join(original, name))));
    for (const { name } of listFolder(copied)) if (!names.has(name)) remove(join(copied, name));
    for (const name of names) pending.push([join(original, name), join(copied, name)]);
  }

  makeFolder(dirname(to));
  let elapsed = stopwatch();
  for (const [original, copied] of pending) {
    if (!tolerating(['EACCES', 'EPERM', 'ENOENT'], () => visit(original, copied) ?? true))
      rules.onUnreadable();
    if (elapsed() < SLICE_MS) continue;
    await nextTurn();
    elapsed = stopwatch();
  }
  if (record) replaceFile(record, after.join('\n'));
}

export function replaceWithLink(path: string, text: string): void {
  remove(path);
  symlinkSync(text, path);
}

/** The bytes of a file that is text. */
export function readIfText(path: string): Buffer | undefined {
  const bytes = readFileSync(path);
  return bytes.includes(0) ? undefined : bytes;
}

function pairStamp(...pair: (Stats | undefined)[]): string {
  return pair.map((stats) => stats && `${stats.ino}:${stats.size}:${stats.ctimeMs}`).join(' ');
}

function copyFile(from: string, to: string, stats: Stats, content: Buffer | undefined): void {
  if (content) {
    writeFileSync(to, content, { mode: stats.mode });
    chmodSync(to, stats.mode);
  } else {
    copyFileSync(from, to, constants.COPYFILE_FICLONE);
  }
  utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
}
