import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { LIMITS, sizeText } from '../model/limits.ts';
import { Fault } from '../model/problem.ts';
import { listSome } from '../model/text.ts';
import type { Proposal } from '../model/unit.ts';
import { entryAt, readText } from '../system/files.ts';
import { gitLine, gitRecords } from '../system/git.ts';
import { patchOf } from './compose.ts';
import { entryOnDisk, isFileOrLink, isSameEntry } from './disk.ts';
import { isOwnFile, ownFilesIn } from './own-files.ts';
import { targetWithin } from './scratch/fence.ts';
import type { ProviderCopy } from './scratch/for-provider.ts';
import { takeSnapshot, updateIndex } from './snapshot.ts';
import { workAmong } from './status.ts';
import { type Change, changesBetween, type Entry, editTree, entriesOf, keepTrees } from './trees.ts';
import type { Workspace } from './workspace.ts';

export interface Bounds {
  /** Globs for files that the provider keeps for itself. */
  leftovers: readonly string[];
  /** What the provider was not shown, and so may not replace. */
  hidden: readonly string[];
}

/** Watches a provider's copy. The function that it gives turns what changed there into a proposal. */
export function watchForProposal(workspace: Workspace, copy: ProviderCopy, bounds: Bounds): () => Proposal {
  const ownText = (): Map<string, string | undefined> =>
    new Map(ownFilesIn(copy.root).map((path) => [path, readText(join(copy.root, path))]));
  const ownBefore = ownText();
  const isLeftover = picomatch([...bounds.leftovers], { dot: true });

  return () => {
    const ownAfter = ownText();
    const own = [...new Set([...ownBefore.keys(), ...ownAfter.keys()])];
    refuse(
      'writes outside the files of the workspace',
      copy.trespasses().filter((path) => !isLeftover(path)),
    );
    refuse(
      "touches b3ubot's own files",
      own.filter((path) => ownBefore.get(path) !== ownAfter.get(path)),
    );

    const paths = touchedIn(copy).filter((path) => !isOwnFile(path) && !isLeftover(path));
    const isHidden = (path: string): boolean => bounds.hidden.some((top) => `${path}/`.startsWith(`${top}/`));
    const isLink = (path: string): boolean => entryAt(join(copy.root, path))?.isSymbolicLink() === true;
    refuse('touches held-out files', paths.filter(isHidden));
    refuse(
      'holds a repository of its own',
      paths.filter((path) => path.endsWith('/')),
    );
    refuse(
      'links to a place outside the workspace',
      paths.filter((path) => isLink(path) && leadsOut(copy, path)),
    );
    const size = paths.reduce((sum, path) => sum + (entryAt(join(copy.root, path))?.size ?? 0), 0);
    if (size > LIMITS.proposalBytes) refuse(`is over ${sizeText(LIMITS.proposalBytes)}`, paths);

    const judged = stage(workspace, copy, paths);
    const original = originalsOf(workspace, copy.tree);
    const onDisk = paths
      .map((path) => ({ path, before: original(path), after: entryOnDisk(workspace, copy.root, path) }))
      .filter(({ before, after }) => !isSameEntry(before, after));
    return proposalOf(workspace, copy.tree, judged, onDisk);
  };
}

/** A file's bytes as the provider found them. If the user has edited it since, that is not what is on disk. */
function originalsOf(workspace: Workspace, tree: string): (path: string) => Entry | undefined {
  const known = entriesOf(workspace, tree);
  const edited = new Set(
    changesBetween(workspace, tree, takeSnapshot(workspace).tree).map(({ path }) => path),
  );
  return (path) =>
    known.has(path) && !edited.has(path) ? entryOnDisk(workspace, workspace.root, path) : known.get(path);
}

function refuse(offence: string, paths: readonly string[]): void {
  if (paths.length === 0) return;
  const message = `the proposal was refused whole, since it ${offence}: ${listSome(paths)}`;
  throw new Fault(message, 'choose another --provider, or run this again');
}

function leadsOut(copy: ProviderCopy, link: string): boolean {
  return readlinkSync(join(copy.root, link)).startsWith('/') || targetWithin(copy.root, link) === undefined;
}

function touchedIn(copy: ProviderCopy): string[] {
  const list = (...flags: string[]): string[] =>
    gitRecords(copy.git, ['-c', 'core.fsmonitor=false', 'ls-files', '-z', ...flags]);
  const isAsDisarmed = (path: string): boolean =>
    entryAt(join(copy.root, path))?.isSymbolicLink() === true &&
    readlinkSync(join(copy.root, path)) === copy.disarmed.get(path);
  const isInSubmodule = (path: string): boolean =>
    entryAt(join(copy.root, path))?.isDirectory() === true && !copy.files.includes(path);
  const added = workAmong(copy.root, list('--others', '--exclude-standard'));
  return [...list('--modified').filter((path) => !isAsDisarmed(path) && !isInSubmodule(path)), ...added];
}

/** The changes as the judged tree will show them, once git's filters have applied. */
function stage(workspace: Workspace, copy: ProviderCopy, paths: readonly string[]): Change[] {
  const isThere = (path: string): boolean => isFileOrLink(copy.root, path);
  updateIndex(
    copy.git,
    ['--force-remove'],
    paths.filter((path) => !isThere(path)),
  );
  updateIndex(copy.git, ['--add', '--replace'], paths.filter(isThere));
  return changesBetween(workspace, copy.visibleTree, gitLine(copy.git, ['write-tree']));
}

function proposalOf(workspace: Workspace, from: string, judged: Change[], onDisk: Change[]): Proposal {
  const { before, after } = patchOf(workspace, onDisk);
  const to = editTree(
    workspace,
    from,
    judged.map(({ path, after: entry }) => [path, entry] as const),
  );
  keepTrees(workspace, [before, after, from, to]);
  return { before, after, from, to, files: onDisk.map(({ path }) => path) };
}
