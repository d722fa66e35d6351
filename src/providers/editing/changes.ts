import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inNewFolder, readStats, remove } from '../../os/files.ts';
import { BadChange, confine } from './confine.ts';
import { plain, restoreEol } from './line-ends.ts';

interface TextEdit {
  path: string;
  find: string;
  replace: string;
  /** Both texts are whole lines, each with its end, so `x = 1` is not found in `max = 1`. */
  wholeLines?: boolean;
}

/** An edit, or a whole file. A `null` content deletes it. */
export type FileChange = TextEdit | { path: string; content: string | null };

/** The bytes that each file is to have, by its real path. */
type PendingWrites = Map<string, string | null>;

/** Makes all the changes, in order, or throws a `BadChange` having made none. */
export function applyChanges(folder: string, changes: readonly FileChange[]): void {
  const placed = changes.map((change) => ({ change, target: resolveWritePath(folder, change) }));
  const plan: PendingWrites = new Map();
  for (const { change, target } of placed) {
    assertRoomFor(target, change.path, plan);
    const before = plan.has(target) ? (plan.get(target) ?? null) : readByteString(target);
    plan.set(target, changed(before, change));
  }
  for (const [target, bytes] of plan) {
    if (bytes === null) remove(target);
    else writeFileSync(inNewFolder(target), bytes, 'latin1');
  }
}

/** Writing goes through a link. Deleting takes the link itself. */
function resolveWritePath(folder: string, change: FileChange): string {
  const real = confine(folder, change.path);
  const deletes = 'content' in change && change.content === null;
  return deletes ? join(confine(folder, dirname(change.path)), basename(change.path)) : real;
}

function assertRoomFor(target: string, path: string, plan: PendingWrites): void {
  if (readStats(target)?.isDirectory() || [...plan.keys()].some((other) => other.startsWith(`${target}/`))) {
    throw new BadChange(`${path} is a folder`);
  }
  for (let above = dirname(target); !readStats(above)?.isDirectory(); above = dirname(above)) {
    if (plan.has(above) ? plan.get(above) !== null : readStats(above)) {
      throw new BadChange(`${path} lies under a file`);
    }
  }
}

function readByteString(target: string): string | null {
  return readStats(target)?.isFile() ? readFileSync(target, 'latin1') : null;
}

function changed(before: string | null, change: FileChange): string | null {
  if ('content' in change) {
    if (change.content === null) return null;
    const bytes = toByteString(change.content);
    // Text that brings its own line ends or BOM means them.
    return before === null || plain(bytes) !== bytes ? bytes : restoreEol(before, bytes);
  }
  // Replacing nothing is how models ask for a new file.
  if (before === null && change.find !== '') throw new BadChange(`${change.path} does not exist`);
  return restoreEol(before ?? '', edited(plain(before ?? ''), change));
}

function edited(text: string, { path, wholeLines, ...edit }: TextEdit): string {
  const find = plain(toByteString(edit.find));
  const replace = plain(toByteString(edit.replace));
  if (!wholeLines) return replacedOnce(text, find, replace, path);
  const lacksEnd = text !== '' && !text.endsWith('\n');
  const lines = replacedOnce(`\n${text}${lacksEnd ? '\n' : ''}`, `\n${find}`, `\n${replace}`, path);
  return lines.slice(1, lacksEnd ? -1 : undefined);
}

function replacedOnce(text: string, find: string, replace: string, path: string): string {
  const at = text.indexOf(find);
  if (at === -1) throw new BadChange(`the text to replace is not in ${path}`);
  if (at !== text.lastIndexOf(find)) throw new BadChange(`the text to replace is in ${path} more than once`);
  return text.slice(0, at) + replace + text.slice(at + find.length);
}

function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}
