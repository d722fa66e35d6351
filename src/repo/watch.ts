import { readFileSync, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { tolerating } from '../core/errors.ts';

/** How long a writer may take between two parts of one file. */
const WRITE_PAUSE_MS = 50;

/**
 * Tells a file that is written anew with the same bytes from one that holds others for a while. The function
 * that it gives ends the watch, and names the latter. A generator may first empty or remove what `mayVanish`.
 */
export function watchContents(
  root: string,
  paths: readonly string[],
  mayVanish: (path: string) => boolean,
): () => Set<string> {
  const read = (path: string): Buffer =>
    tolerating(['ENOENT', 'ENOTDIR', 'EISDIR'], () => readFileSync(join(root, path))) ?? Buffer.alloc(0);
  const originals = new Map(paths.map((path) => [path, read(path)]));
  const altered = new Set<string>();
  const partialSince = new Map<string, number>();

  function compare(path: string): void {
    const original = originals.get(path);
    if (!original) return;
    if (Date.now() - (partialSince.get(path) ?? Infinity) > WRITE_PAUSE_MS) altered.add(path);
    partialSince.delete(path);
    const content = read(path);
    if (original.equals(content) || (content.length === 0 && mayVanish(path))) return;
    if (original.subarray(0, content.length).equals(content)) partialSince.set(path, Date.now());
    else altered.add(path);
  }

  const watchers = [...new Set(paths.map((path) => dirname(path)))].map((folder) => {
    const watcher = tolerating(['ENOENT', 'ENOTDIR', 'ENOSPC', 'EMFILE'], () =>
      watch(join(root, folder), { persistent: false }, (_, name) => compare(join(folder, name ?? ''))),
    );
    if (!watcher) for (const path of paths) if (dirname(path) === folder) altered.add(path);
    return watcher?.on('error', () => undefined);
  });
  return () => {
    for (const watcher of watchers) watcher?.close();
    return altered;
  };
}
