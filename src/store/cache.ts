import { join } from 'node:path';
import type * as z from 'zod/mini';
import { hashJson } from '../os/digest.ts';
import { listFolder, packagePath, readStamp, readText, remove } from '../os/files.ts';
import type { Home } from './home.ts';
import { FORMAT, parseJson, writeOptional } from './stored.ts';

/** Belongs in the key of whatever another build might work out differently, whatever its version number. */
export const BUILD = hashJson(
  ['dist/cli', 'assets/node', 'assets/python', 'assets/go', 'assets/trace'].flatMap((folder) =>
    listFolder(packagePath(folder)).flatMap((entry) =>
      entry.isFile() ? readStamp(packagePath(`${folder}/${entry.name}`)) : [],
    ),
  ),
);

/** Something that can be worked out again, so a damaged entry is merely a missing one. */
export interface CacheEntry<T> {
  get(): T | undefined;
  set(value: T): T;
  drop(): void;
}

export function cacheEntry<T>(
  home: Home,
  kind: string,
  key: unknown,
  schema: z.ZodMiniType<T>,
): CacheEntry<T> {
  const path = join(home.own, 'cache', kind, `${hashJson([FORMAT, key])}.json`);
  return {
    get: () => schema.safeParse(Object(parseJson(readText(path) ?? '')).value).data,
    set(value) {
      writeOptional(path, { value });
      return value;
    },
    drop: () => remove(path),
  };
}
