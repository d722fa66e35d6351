import type * as z from 'zod/mini';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { replaceFile, writeAtomic } from '../os/atomic-write.ts';
import { readText } from '../os/files.ts';

/** The version that every stored file and row carries, as `schema`. */
export const FORMAT = 1;

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `undefined` for text that is damaged. Text from a newer release is refused, so that it is never overwritten. */
export function parseStored<T>(path: string, text: string, schema: z.ZodMiniType<T>): T | undefined {
  const data = parseJson(text);
  const version: unknown = Object(data).schema;
  if (typeof version === 'number' && version > FORMAT) {
    throw new UsageError(
      `${path} is in format ${version}, and this b3ubot reads format ${FORMAT}`,
      'upgrade b3ubot',
    );
  }
  return schema.safeParse(data).data;
}

/** `undefined` when there is no such file. */
export function readStored<T>(path: string, schema: z.ZodMiniType<T>): T | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const value = parseStored(path, text, schema);
  if (value !== undefined) return value;
  throw new EnvironmentError(
    `${path} is damaged`,
    `mv ${shellWord(path)} ${shellWord(`${path}.damaged`)}, then b3ubot status`,
  );
}

export function writeStored(path: string, value: object): void {
  writeAtomic(path, `${JSON.stringify({ schema: FORMAT, ...value }, null, 1)}\n`);
}

/** For a file that a command can do without: one that is damaged is merely missing. */
export function readOptional<T>(path: string, schema: z.ZodMiniType<T>): T | undefined {
  return parseStored(path, readText(path) ?? '', schema);
}

/** Does not wait for the disk. */
export function writeOptional(path: string, value: object): void {
  replaceFile(path, JSON.stringify({ schema: FORMAT, ...value }));
}
