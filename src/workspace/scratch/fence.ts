import { copyFileSync, readlinkSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { tolerating } from '../../system/errors.ts';
import {
  filesUnder,
  inNewFolder,
  isWithin,
  listFolder,
  makeFolder,
  remove,
  stampOf,
} from '../../system/files.ts';
import type { Copy } from './copy.ts';

/** What git itself writes when an agent stages, commits, stashes or switches branch in its copy. */
const GIT_BOOKKEEPING =
  /^\.git\/(objects\/|refs\/|logs\/|reftable\/|info\/|lfs\/|index|packed-refs|[A-Z_]+$)/;

/** Where a link leads, from `root`, if it stays inside. */
export function targetWithin(root: string, link: string): string | undefined {
  const text = readlinkSync(join(root, link));
  const followed = tolerating(['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'], () => realpathSync(join(root, link)));
  const targets = [followed ?? [], resolve(root, dirname(link), text)].flat();
  return targets.every((target) => isWithin(root, target)) ? relative(root, targets[0] ?? root) : undefined;
}

/**
 * Points each link that would lead out of the copy at something harmless: the copy's own file, or a decoy
 * beside the copy. Gives the new text of each, by the link's path.
 */
export function disarmLinks(root: string, copy: Copy, links: readonly string[]): Map<string, string> {
  const disarmed = new Map<string, string>();
  for (const link of links) {
    const inside = targetWithin(root, link);
    const text = readlinkSync(join(root, link));
    if (inside !== undefined && !isAbsolute(text)) continue;
    const target = inside === undefined ? decoyFor(root, copy, link) : join(copy.root, inside);
    remove(join(copy.root, link));
    symlinkSync(target, join(copy.root, link));
    disarmed.set(link, target);
  }
  return disarmed;
}

const DECOYS = '.links';

function decoyFor(root: string, copy: Copy, link: string): string {
  const decoy = inNewFolder(join(copy.around, DECOYS, link));
  const stats = tolerating(['ELOOP', 'EACCES', 'ENOTDIR'], () =>
    statSync(join(root, link), { throwIfNoEntry: false }),
  );
  if (stats?.isDirectory()) makeFolder(decoy);
  if (stats?.isFile()) copyFileSync(join(root, link), decoy);
  return decoy;
}

/** Watches what no proposal can hold. The function that it gives names what was written there since. */
export function watchFence(copy: Copy, submodules: readonly string[]): () => string[] {
  function stamps(): Map<string, string> {
    const beside = listFolder(copy.around).filter(({ name }) => name !== basename(copy.root));
    const outside = beside.flatMap((entry) =>
      entry.isDirectory() ? [...filesUnder(copy.around, entry.name)] : entry.name,
    );
    const inside = ['.git', ...submodules].flatMap((folder) => [...filesUnder(copy.root, folder)]);
    const paths = [
      ...outside.map((path) => `../${path}`),
      ...inside.filter((path) => !GIT_BOOKKEEPING.test(path)),
    ];
    return new Map(paths.map((path) => [path, stampOf(join(copy.root, path))]));
  }

  const before = stamps();
  return () => {
    const after = stamps();
    const written = [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path),
    );
    return written.map((path) =>
      path.replace(new RegExp(`^\\.\\./\\${DECOYS}/(.*)`, 's'), '$1 (through a link)'),
    );
  };
}
