import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { entryAt, inNewFolder, remove } from '../../system/files.ts';
import { BadChange, confine } from './confine.ts';
import { dressedLike, plain } from './line-ends.ts';

export type Change =
  /** A whole file. `null` deletes it. */
  { path: string; content: string | null } | { path: string; find: string; replace: string };

/** The bytes that each file is to have, by its real path. */
type Plan = Map<string, string | null>;

/** Makes all the changes, in order, or throws a `BadChange` having made none. */
export function applyChanges(folder: string, changes: readonly Change[]): void {
  const placed = changes.map((change) => ({ change, target: targetOf(folder, change) }));
  const plan: Plan = new Map();
  for (const { change, target } of placed) {
    assertRoomFor(target, change.path, plan);
    const before = plan.has(target) ? (plan.get(target) ?? null) : bytesAt(target);
    plan.set(target, changed(before, change));
  }
  for (const [target, bytes] of plan) {
    if (bytes === null) remove(target);
    else writeFileSync(inNewFolder(target), bytes, 'latin1');
  }
}

/** Writing goes through a link. Deleting takes the link itself. */
function targetOf(folder: string, change: Change): string {
  const real = confine(folder, change.path);
  const deletes = 'content' in change && change.content === null;
  return deletes ? join(confine(folder, dirname(change.path)), basename(change.path)) : real;
}

function assertRoomFor(target: string, path: string, plan: Plan): void {
  if (entryAt(target)?.isDirectory() || [...plan.keys()].some((other) => other.startsWith(`${target}/`))) {
    throw new BadChange(`${path} is a folder`);
  }
  for (let above = dirname(target); !entryAt(above)?.isDirectory(); above = dirname(above)) {
    if (plan.has(above) ? plan.get(above) !== null : entryAt(above)) {
      throw new BadChange(`${path} lies under a file`);
    }
  }
}

function bytesAt(target: string): string | null {
  return entryAt(target)?.isFile() ? readFileSync(target, 'latin1') : null;
}

function changed(before: string | null, change: Change): string | null {
  if ('content' in change) {
    if (change.content === null) return null;
    const bytes = bytesOf(change.content);
    // Text that brings its own line ends or BOM means them.
    return before === null || plain(bytes) !== bytes ? bytes : dressedLike(before, bytes);
  }
  if (before === null) throw new BadChange(`${change.path} does not exist`);
  const text = plain(before);
  const find = plain(bytesOf(change.find));
  const at = text.indexOf(find);
  if (at === -1) throw new BadChange(`the text to replace is not in ${change.path}`);
  if (text !== '' && text.includes(find, at + 1)) {
    throw new BadChange(`the text to replace is in ${change.path} more than once`);
  }
  const replacement = plain(bytesOf(change.replace));
  return dressedLike(before, text.slice(0, at) + replacement + text.slice(at + find.length));
}

function bytesOf(text: string): string {
  return Buffer.from(text).toString('latin1');
}
