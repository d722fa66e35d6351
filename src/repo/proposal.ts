import { copyFileSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { changedKeys, mapInTurn } from '../core/collections.ts';
import { EnvironmentError } from '../core/errors.ts';
import { LIMITS, sizeText } from '../core/limits.ts';
import { isOwnFile, isUnder } from '../core/paths.ts';
import { listSome } from '../core/text.ts';
import type { Patch, Proposal } from '../core/unit.ts';
import { sha256 } from '../os/digest.ts';
import { readStamp, readStats, readText, remove, stampFrom } from '../os/files.ts';
import { isFileOrLink, isOnDisk, isSameEntry, storeDiskEntry } from './disk.ts';
import { findUnignored, omitToolFiles } from './ignored.ts';
import { listOwnFiles } from './own-files.ts';
import { writePatch } from './patches.ts';
import type { EditableCopy, ProviderCopy } from './scratch/for-provider.ts';
import { applyToCopy, resolveLinkWithin, withProviderCopy } from './scratch/for-provider.ts';
import { takeSnapshot } from './snapshot.ts';
import type { Submodule, SubmoduleEdits } from './submodules.ts';
import { findSubmodule, importSubmodule, listSubmodules, stageInSubmodules } from './submodules.ts';
import {
  type Change,
  type Entry,
  editTree,
  keepTrees,
  readChanges,
  readEntries,
  updateIndex,
} from './trees.ts';
import type { Workspace } from './workspace.ts';

const LARGEST_HASHED = 4 * 1024 * 1024;

const EDITORS_FILES = ['**/*~', '**/.*.sw[a-p]', '**/#*#', '**/.#*'];

export class RefusedProposalError extends EnvironmentError {}

export interface ProposalRules {
  /** Globs for files that the provider keeps for itself. */
  leftovers: readonly string[];
  /** What the provider was not shown, and so may not replace. */
  hidden: readonly string[];
}

/** Watches a provider's copy. The function that it gives turns what changed there into a proposal. */
export function watchForProposal(
  workspace: Workspace,
  copy: ProviderCopy,
  bounds: ProposalRules,
): () => Promise<Proposal> {
  const ownText = (): Map<string, string | undefined> =>
    new Map(listOwnFiles(copy.root).map((path) => [path, readText(join(copy.root, path))]));
  const ownBefore = ownText();
  const propose = watchEdits(workspace, copy);
  const isLeftover = picomatch([...bounds.leftovers], { dot: true });

  return async () => {
    const written = copy.outsideWrites().filter((path) => !isLeftover(path));
    refuse(
      'writes outside the files of the workspace',
      written.filter((path) => !isInCheckedOut(copy, path)),
    );
    refuse("touches b3ubot's own files", changedKeys(ownBefore, ownText()));

    const outer = (await listTouchedInCopy(copy)).filter((path) => !isOwnFile(path) && !isLeftover(path));
    const inner = await stageInSubmodules(copy.nested, copy.root, written);
    const paths = [...outer, ...inner.paths];
    const isHidden = (path: string): boolean => bounds.hidden.some((top) => isUnder(top, path));
    refuse('touches held-out files', paths.filter(isHidden));
    return propose(outer, inner);
  };
}

/** Notes a copy's files as they are. The function that it gives makes a proposal of the later edits to some. */
export function watchEdits(
  workspace: Workspace,
  copy: EditableCopy,
): (paths: readonly string[], inner?: SubmoduleEdits) => Promise<Proposal> {
  const given = copyExactBytes(workspace, copy);
  return async (outer, inner = { paths: [], edits: [], touched: [] }) => {
    const paths = [...outer, ...inner.paths];
    const isLink = (path: string): boolean => readStats(join(copy.root, path))?.isSymbolicLink() === true;
    refuse(
      'holds a repository of its own',
      paths.filter((path) => path.endsWith('/')),
    );
    refuse(
      'links to a place outside the workspace',
      paths.filter((path) => isLink(path) && isLinkToOutside(copy, path)),
    );
    const size = paths.reduce((sum, path) => sum + (readStats(join(copy.root, path))?.size ?? 0), 0);
    if (size > LIMITS.proposalBytes) refuse(`is over ${sizeText(LIMITS.proposalBytes)}`, paths);

    const judged = [
      ...(await stageEdits(workspace, copy, outer)),
      ...inner.edits.map(([path, after]) => ({ path, after })),
    ];
    const original = await readOriginals(workspace, copy.tree, given, inner.touched);
    const versions = await mapInTurn(paths, async (path) => ({
      path,
      before: await original(path),
      after: await storeDiskEntry(workspace, copy.root, path),
    }));
    const onDisk = versions.filter(({ before, after }) => !isSameEntry(before, after));
    const proposal = await writeProposal(workspace, copy.tree, judged, onDisk);
    await refuseUnignoring(workspace, proposal);
    return proposal;
  };
}

/** An ignored file that came into the tree would reach the next provider, the diff and the evidence. */
export async function refuseUnignoring(workspace: Workspace, patch: Proposal): Promise<void> {
  refuse(
    'would make git stop ignoring files',
    [...(await findUnignored(workspace, patch)), ...(await findUnignoredInSubmodules(workspace, patch))],
    'if that is wanted, edit .gitignore yourself; then run this again',
  );
}

async function findUnignoredInSubmodules(
  outer: Workspace,
  { before, after, from }: Proposal,
): Promise<string[]> {
  const rules = readChanges(outer, before, after).filter(({ path }) => path.endsWith('/.gitignore'));
  const submodules = rules.length > 0 ? listSubmodules(outer, from) : [];
  const found = await mapInTurn(submodules, async (submodule) => {
    const { path: top, workspace } = submodule;
    const own = rules.filter(({ path }) => findSubmodule(submodules, path) === submodule);
    if (!workspace || own.length === 0) return [];
    const patch = await writePatch(
      outer,
      own.map((change) => ({ ...change, path: change.path.slice(top.length + 1) })),
    );
    return (await findUnignored(workspace, patch)).map((path) => `${top}/${path}`);
  });
  return found.flat();
}

function isInCheckedOut({ nested }: ProviderCopy, path: string): boolean {
  return (
    findSubmodule(nested, path)?.workspace !== undefined &&
    !/\/\.git(?:\/|$)| \(through a link\)$/i.test(path)
  );
}

/** Gives the copy the user's real bytes, which a filter of git's may hide, and notes what they were. */
function copyExactBytes({ root, origin }: Workspace, copy: EditableCopy): Map<string, string | undefined> {
  const read = origin ? recallFingerprint : readFingerprint;
  return new Map(
    copy.files.map((path) => {
      const [original, copied] = [join(root, path), join(copy.root, path)];
      const fingerprint = read(original);
      if (fingerprint !== undefined && fingerprint !== read(copied)) {
        remove(copied);
        copyFileSync(original, copied);
      }
      return [path, fingerprint];
    }),
  );
}

/** File times advance in ticks, of up to two seconds, within which an edit may keep a file's stamp. */
const SETTLED_MS = 2000;
const fingerprints = new Map<string, { stamp: string; fingerprint: string | undefined }>();

/** A backlog makes call after call in the same few folders, where little changes in between. */
function recallFingerprint(file: string): string | undefined {
  const stats = readStats(file);
  const stamp = stampFrom(stats);
  const known = fingerprints.get(file);
  if (known?.stamp === stamp) return known.fingerprint;
  const isSettled = stats !== undefined && stats.ctimeMs < Date.now() - SETTLED_MS;
  const fingerprint = readFingerprint(file);
  if (isSettled) fingerprints.set(file, { stamp, fingerprint });
  return fingerprint;
}

function readFingerprint(file: string): string | undefined {
  const stats = readStats(file);
  if (!stats?.isFile()) return undefined;
  return stats.size > LARGEST_HASHED
    ? readStamp(file)
    : `${stats.mode & 0o100} ${sha256(readFileSync(file))}`;
}

/** A file's bytes as the provider found them. If the user has edited it since, that is never what is on disk. */
async function readOriginals(
  workspace: Workspace,
  tree: string,
  given: ReadonlyMap<string, string | undefined>,
  touched: readonly Submodule[],
): Promise<(path: string) => Promise<Entry | undefined>> {
  const imported = await mapInTurn(touched, ({ path, version }) => importSubmodule(workspace, path, version));
  const known = new Map([...readEntries(workspace, tree), ...imported.flatMap((entries) => entries ?? [])]);
  const edited = new Set(
    readChanges(workspace, tree, (await takeSnapshot(workspace)).tree).map(({ path }) => path),
  );
  return async (path) => {
    const entry = known.get(path);
    if (!entry || edited.has(path)) return entry;
    if (given.get(path) === readFingerprint(join(workspace.root, path)))
      return storeDiskEntry(workspace, workspace.root, path);
    return isOnDisk(workspace, path, entry) ? undefined : entry;
  };
}

function refuse(
  problem: string,
  paths: readonly string[],
  next = 'choose another --provider, or run this again',
): void {
  if (paths.length === 0) return;
  const message = `the proposal was refused whole, since it ${problem}: ${listSome(paths)}`;
  throw new RefusedProposalError(message, next);
}

function isLinkToOutside(copy: EditableCopy, link: string): boolean {
  return (
    readlinkSync(join(copy.root, link)).startsWith('/') || resolveLinkWithin(copy.root, link) === undefined
  );
}

export async function listTouchedInCopy(copy: EditableCopy): Promise<string[]> {
  const list = (...flags: string[]): Promise<string[]> => copy.git.records(['ls-files', '-z', ...flags]);
  const isAsRelinked = (path: string): boolean =>
    readStats(join(copy.root, path))?.isSymbolicLink() === true &&
    readlinkSync(join(copy.root, path)) === copy.relinked.get(path);
  const isInSubmodule = (path: string): boolean =>
    readStats(join(copy.root, path))?.isDirectory() === true && !copy.files.includes(path);
  const added = omitToolFiles(copy.root, await list('--others', '--exclude-standard'));
  return [
    ...(await list('--modified')).filter((path) => !isAsRelinked(path) && !isInSubmodule(path)),
    ...added,
  ];
}

/** The changes as the judged tree will show them, once git's filters have applied. */
export async function stageEdits(
  workspace: Workspace,
  copy: EditableCopy,
  paths: readonly string[],
): Promise<Change[]> {
  const isThere = (path: string): boolean => isFileOrLink(copy.root, path);
  await updateIndex(
    copy.git,
    ['--force-remove'],
    paths.filter((path) => !isThere(path)),
  );
  await updateIndex(copy.git, ['--add', '--replace'], paths.filter(isThere));
  return readChanges(workspace, copy.visibleTree, await copy.git.line(['write-tree']));
}

async function writeProposal(
  workspace: Workspace,
  from: string,
  judged: Change[],
  onDisk: Change[],
): Promise<Proposal> {
  const { before, after } = await writePatch(workspace, onDisk);
  const to = await editTree(
    workspace,
    from,
    judged.map(({ path, after: entry }) => [path, entry] as const),
  );
  await keepTrees(workspace, [before, after, from, to]);
  return { before, after, from, to, files: onDisk.map(({ path }) => path) };
}

/** Makes a patch in a copy of the working tree, lets `edit` change that, and proposes the result by the same rules. */
export async function reviseProposal(
  workspace: Workspace,
  patch: Patch,
  hidden: readonly string[],
  edit?: (root: string) => void,
): Promise<Proposal> {
  return withProviderCopy(workspace, (await takeSnapshot(workspace)).tree, hidden, async (copy) => {
    const propose = watchForProposal(workspace, copy, { leftovers: edit ? EDITORS_FILES : [], hidden });
    await applyToCopy(workspace, copy, patch);
    edit?.(copy.root);
    return propose();
  });
}

/** The proposal with the edits to these files left out. */
export function omitFromProposal(
  workspace: Workspace,
  { from, to, before, after }: Proposal,
  omitted: ReadonlySet<string>,
): Promise<Proposal> {
  const keep = (old: string, now: string): Change[] =>
    readChanges(workspace, old, now).filter(({ path }) => !omitted.has(path));
  return writeProposal(workspace, from, keep(from, to), keep(before, after));
}
