import { copyFileSync, readlinkSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { changedKeys } from '../../core/collections.ts';
import { tolerating } from '../../core/errors.ts';
import type { Patch } from '../../core/unit.ts';
import type { Environment } from '../../os/exec.ts';
import { filesUnder, inNewFolder, isWithin, readStamp, readStats, remove, walk } from '../../os/files.ts';
import { findBlockerAbove } from '../disk.ts';
import { holdsPackages } from '../places.ts';
import type { Submodule } from '../submodules.ts';
import { findSubmodule, listSubmodules, readSubmoduleEntries } from '../submodules.ts';
import { editTree, MODES, readBlob, readChanges, readEntries } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { type PrivateCopy, withCopy } from './copy.ts';

/** A copy whose edits can become a proposal. */
export interface EditableCopy extends PrivateCopy {
  /** The judged tree that it was made from, and that tree less what the provider may not see. */
  tree: string;
  visibleTree: string;
  files: string[];
}

export interface ProviderCopy extends EditableCopy {
  /** A program's variables, with the copy's packages on PATH in place of the person's. */
  environment(env: Environment): Promise<Environment>;
  /** The submodules at every depth. */
  nested: Submodule[];
  /** What has been written where the copy's git does not look, as in a submodule. */
  outsideWrites(): string[];
}

/** A copy of the working tree with no ignored file but its packages, and no link that leads out of it. */
export async function withProviderCopy<T>(
  workspace: Workspace,
  tree: string,
  hidden: readonly string[],
  use: (copy: ProviderCopy) => Promise<T>,
): Promise<T> {
  const { root } = workspace;
  const heldOut = hidden.length === 0 ? [] : [...readEntries(workspace, tree, hidden).keys()];
  const removals = heldOut.map((path) => [path, undefined] as const);
  const visibleTree = await editTree(workspace, tree, removals);

  return withCopy(workspace, 'provider', visibleTree, (copy) => {
    const nested = listSubmodules(workspace, visibleTree);
    for (const path of hidden)
      if (findSubmodule(nested, path) && !findBlockerAbove(copy.root, path)) remove(join(copy.root, path));
    const files = listCopiedFiles(workspace, copy, visibleTree, nested);
    for (const path of files) matchBytes(join(root, path), join(copy.root, path));
    const environment = (env: Environment): Promise<Environment> => copy.relocation.rewriteSearchPaths(env);
    return use({
      ...copy,
      tree,
      visibleTree,
      files,
      nested,
      environment,
      outsideWrites: watchOutsideWrites(copy),
    });
  });
}

/** Makes a patch's changes in the copy, and gives the files that it then has. */
export async function applyToCopy(
  workspace: Workspace,
  { root, files }: EditableCopy,
  patch: Patch,
): Promise<string[]> {
  const changes = readChanges(workspace, patch.before, patch.after);
  for (const { path } of changes) if (!findBlockerAbove(root, path)) remove(join(root, path));
  for (const { path, after } of changes) {
    if (!after || findBlockerAbove(root, path)) continue;
    const [file, content] = [inNewFolder(join(root, path)), await readBlob(workspace, after.hash)];
    if (after.mode === MODES.link) symlinkSync(content, file);
    else writeFileSync(file, content, { mode: after.mode === MODES.executable ? 0o777 : 0o666 });
  }
  const all = new Set([...files, ...changes.map(({ path }) => path)]);
  return [...all].filter((path) => readStats(join(root, path))?.isFile());
}

export function listCopiedFiles(
  workspace: Workspace,
  { root }: PrivateCopy,
  tree: string,
  nested: readonly Submodule[] = [],
): string[] {
  return [...readEntries(workspace, tree), ...nested.flatMap(readSubmoduleEntries)].flatMap(
    ([path, { mode }]) =>
      (mode === MODES.file || mode === MODES.executable) && readStats(join(root, path)) ? path : [],
  );
}

/** A checkout may end its lines otherwise than the user's file does, and the user's bytes must survive. */
function matchBytes(original: string, copied: string): void {
  const stats = readStats(original);
  if (stats?.isFile() && stats.size !== readStats(copied)?.size) copyFileSync(original, copied);
}

/** What git itself writes when an agent stages, commits, stashes or switches branch in its copy. */
const GIT_BOOKKEEPING =
  /^\.git\/(objects\/|refs\/|logs\/|reftable\/|info\/|lfs\/|index|packed-refs|[A-Z_]+$)/;

/** What running a linked project leaves in it. */
const TOOL_OUTPUT = /(^|\/)(node_modules|__pycache__)\//;

/** Where a link leads, from `root`, if it stays inside. */
export function resolveLinkWithin(root: string, link: string): string | undefined {
  const text = readlinkSync(join(root, link));
  const followed = tolerating(['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'], () => realpathSync(join(root, link)));
  const targets = [followed ?? [], resolve(root, dirname(link), text)].flat();
  return targets.every((target) => isWithin(root, target)) ? relative(root, targets[0] ?? root) : undefined;
}

/** Watches what no proposal can hold. The function that it gives names what was written there since. */
function watchOutsideWrites(copy: PrivateCopy): () => string[] {
  const linked = [...copy.relinked]
    .map(([link, text]) => ({ link, target: resolve(copy.root, dirname(link), text) }))
    .filter(
      ({ target }) => isWithin(copy.slot, target) && !isWithin(copy.root, target) && !holdsPackages(target),
    );

  function stamps(): Map<string, string> {
    const outside = [...walk(copy.around, '', (path) => path === basename(copy.root))];
    const inside = ['.git', ...copy.submodules].flatMap((folder) => [...filesUnder(copy.root, folder)]);
    const paths = [
      ...outside.map(([path]) => `../${path}`),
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
  return () => changedKeys(before, stamps());
}
