import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import { filesUnder, isWithin, listFolder, readStamp, readStats } from '../../os/files.ts';
import type { PrivateCopy } from './copy.ts';
import { holdsPackages } from './places.ts';

/** What git itself writes when an agent stages, commits, stashes or switches branch in its copy. */
const GIT_BOOKKEEPING =
  /^\.git\/(objects\/|refs\/|logs\/|reftable\/|info\/|lfs\/|index|packed-refs|[A-Z_]+$)/;

/** What running a linked project leaves in it. */
const TOOL_OUTPUT = /(^|\/)(node_modules|__pycache__)\//;

/** Where a link leads, from `root`, if it stays inside. */
export function targetWithin(root: string, link: string): string | undefined {
  const text = readlinkSync(join(root, link));
  const followed = tolerating(['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'], () => realpathSync(join(root, link)));
  const targets = [followed ?? [], resolve(root, dirname(link), text)].flat();
  return targets.every((target) => isWithin(root, target)) ? relative(root, targets[0] ?? root) : undefined;
}

/** Watches what no proposal can hold. The function that it gives names what was written there since. */
export function watchFence(copy: PrivateCopy): () => string[] {
  const linked = [...copy.disarmed]
    .map(([link, text]) => ({ link, target: resolve(copy.root, dirname(link), text) }))
    .filter(
      ({ target }) => isWithin(copy.slot, target) && !isWithin(copy.root, target) && !holdsPackages(target),
    );

  function stamps(): Map<string, string> {
    const beside = listFolder(copy.around).filter(({ name }) => name !== basename(copy.root));
    const outside = beside.flatMap((entry) =>
      entry.isDirectory() ? [...filesUnder(copy.around, entry.name)] : entry.name,
    );
    const inside = ['.git', ...copy.submodules].flatMap((folder) => [...filesUnder(copy.root, folder)]);
    const paths = [
      ...outside.map((path) => `../${path}`),
      ...inside.filter((path) => !GIT_BOOKKEEPING.test(path)),
    ];
    return new Map([
      ...paths.map((path) => [path, readStamp(join(copy.root, path))] as const),
      ...linked.flatMap(({ link, target }) =>
        ['', ...filesUnder(target)]
          .filter((path) => !TOOL_OUTPUT.test(path) && !readStats(join(target, path))?.isDirectory())
          .map((path) => [`${join(link, path)} (through a link)`, readStamp(join(target, path))] as const),
      ),
    ]);
  }

  const before = stamps();
  return () => {
    const after = stamps();
    return [...new Set([...before.keys(), ...after.keys()])].filter(
      (path) => before.get(path) !== after.get(path),
    );
  };
}
