import { readlinkSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { tolerating } from '../../core/errors.ts';
import { hashJson, sha256File } from '../../os/digest.ts';
import { listFolder, readStats, stampFrom, UNREACHABLE } from '../../os/files.ts';
import { encodePath } from '../../os/path-bytes.ts';
import { isToolCache } from '../../repo/ignored.ts';
import { splitInput } from './attribute.ts';

/** An input, how it stood, and for one of the project's files a digest, which outlasts a `git switch`. */
export const stateSchema = z.tuple([z.string(), z.string(), z.optional(z.string())]);
export type InputState = z.infer<typeof stateSchema>;

const LARGEST_DIGESTED = 8 * 1024 * 1024;
const UNSETTLED = 'changed during the run';

/** A file that someone else wrote at or after `settledBy` is in a state that nothing equals. */
export function readState(
  input: string,
  { isDigested, settledBy }: { isDigested: boolean; settledBy: number },
): InputState {
  const { stamp, file } = look(input);
  if (file && file.ctimeMs >= settledBy) return [input, UNSETTLED];
  const digest = isDigested && file ? readDigest(input, file) : undefined;
  return digest ? [input, stamp, digest] : [input, stamp];
}

export function stillHolds([input, stamp, digest]: InputState): boolean {
  const now = look(input);
  return (
    now.stamp === stamp ||
    (digest !== undefined && now.file !== undefined && readDigest(input, now.file) === digest)
  );
}

/** `file` is there if the input is a file's content. */
function look(input: string): { stamp: string; file?: Stats } {
  const [aspect, path] = splitInput(input);
  if (aspect === 'entries') return { stamp: hashEntries(path) };
  const own = tolerating(UNREACHABLE, () => readStats(path));
  const link = own?.isSymbolicLink() ? `${readlinkSync(encodePath(path))} ` : '';
  const stats = link ? tolerating(UNREACHABLE, () => statSync(encodePath(path))) : own;
  if (!stats) return { stamp: `${link}absent` };
  if (aspect === 'kind' || !stats.isFile()) return { stamp: `${link}${stats.mode}` };
  return { stamp: `${link}${stampFrom(stats)}`, file: stats };
}

function readDigest(input: string, { size, mode }: Stats): string | undefined {
  const [, path] = splitInput(input);
  return size > LARGEST_DIGESTED
    ? undefined
    : tolerating(UNREACHABLE, () => `${mode}:${sha256File(path).slice(0, 32)}`);
}

function hashEntries(folder: string): string {
  const entries = (tolerating(UNREACHABLE, () => listFolder(folder)) ?? [])
    .filter(({ name }) => !isToolCache(join(folder, name)))
    .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : entry.isSymbolicLink() ? '@' : ''}`);
  return hashJson(entries.sort()).slice(0, 32);
}
