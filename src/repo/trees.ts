import { join, posix } from 'node:path';
import { inNewFolder, remove } from '../os/files.ts';
import type { GitOptions } from '../os/git.ts';
import { eachRecord, type Git, GitError, splitRecords } from '../os/git.ts';
import { processScratch } from './scratch/area.ts';
import { objectStores, type Workspace } from './workspace.ts';

export const MODES = { file: '100644', executable: '100755', link: '120000', submodule: '160000' } as const;
const FOLDER_MODE = '040000';

export interface Entry {
  mode: string;
  hash: string;
}

/** An absent side is a file that is added, or deleted. */
export interface Change {
  path: string;
  before?: Entry;
  after?: Entry;
}

export type Edit = readonly [path: string, entry: Entry | undefined];

export function readChanges(workspace: Workspace, from: string, to: string): Change[] {
  if (from === to) return [];
  const flags = ['-r', '-z', '--no-renames', '--ignore-submodules=none'];
  const fields = splitRecords(lookUp(workspace, ['diff-tree', ...flags, from, to]));
  const entry = (mode = '', hash = ''): Entry | undefined => (/^0+$/.test(mode) ? undefined : { mode, hash });
  return fields.flatMap((field, index) => {
    if (index % 2 === 1) return [];
    const [oldMode, newMode, oldHash, newHash] = field.slice(1).split(' ');
    return { path: fields[index + 1] ?? '', before: entry(oldMode, oldHash), after: entry(newMode, newHash) };
  });
}

/** `undefined` where a tree is not here, as one that was verified in another clone. */
export function findChangedPaths(workspace: Workspace, from: string, to: string): string[] | undefined {
  try {
    return readChanges(workspace, from, to).map(({ path }) => path);
  } catch (error) {
    if (error instanceof GitError) return undefined;
    throw error;
  }
}

export function readEntries(
  { git }: Workspace,
  tree: string,
  under: readonly string[] = [],
): Map<string, Entry> {
  return parseEntries(git.lookUp(['ls-tree', '-r', '-z', '--full-tree', tree, '--', ...under]));
}

function parseEntries(listing: Buffer): Map<string, Entry> {
  return new Map(eachEntry(listing));
}

/** What `ls-tree -z` printed, one entry at a time. */
export function* eachEntry(listing: Buffer): Generator<[path: string, entry: Entry]> {
  for (const record of eachRecord(listing)) {
    const tab = record.indexOf('\t');
    const [mode = '', , hash = ''] = record.slice(0, tab).split(' ');
    yield [record.slice(tab + 1), { mode, hash }];
  }
}

export function readBlob({ git }: Workspace, hash: string): Promise<Buffer> {
  return git.run(['cat-file', 'blob', hash]);
}

export function writeBlob({ git }: Workspace, content: string | Buffer): Promise<string> {
  return git.line(['hash-object', '-w', '--no-filters', '--stdin'], { input: content });
}

/** Every file, link and submodule. For a large tree, a fraction of the memory that `readEntries` takes. */
export function readPaths({ git }: Workspace, tree: string): string[] {
  return splitRecords(git.lookUp(['ls-tree', '-r', '-z', '--full-tree', '--name-only', tree]));
}

export function readSubmodules({ git }: Workspace, tree: string): string[] {
  const allButFiles = parseEntries(git.lookUp(['ls-tree', '-r', '-d', '-z', '--full-tree', tree]));
  return [...allButFiles].flatMap(([path, { mode }]) => (mode === MODES.submodule ? path : []));
}

/** Costs no process once the folders on the way have been listed. A folder has an entry too. */
export function readEntryInTree(workspace: Workspace, tree: string, path: string): Entry | undefined {
  if (posix.isAbsolute(path)) return undefined;
  const names = posix
    .normalize(path)
    .split('/')
    .filter((name) => name !== '.' && name !== '');
  let entry: Entry | undefined = { mode: FOLDER_MODE, hash: tree };
  for (const name of names)
    entry = entry?.mode === FOLDER_MODE ? listTree(workspace, entry.hash).get(name) : undefined;
  return entry;
}

export function readFromTree(workspace: Workspace, tree: string, path: string): string | undefined {
  const entry = readEntryInTree(workspace, tree, path);
  if (!entry || entry.mode === FOLDER_MODE || entry.mode === MODES.submodule) return undefined;
  return lookUp(workspace, ['cat-file', 'blob', entry.hash]).toString();
}

const listings = new Map<string, Map<string, Entry>>();

function listTree({ git }: Workspace, tree: string): Map<string, Entry> {
  const listing = listings.get(tree) ?? parseEntries(git.lookUp(['ls-tree', '-z', tree]));
  listings.set(tree, listing);
  return listing;
}

const answers = new Map<string, Buffer>();

/** For a question about objects that are named by their hashes, whose answer never changes. */
export function lookUp({ git }: Workspace, args: readonly string[]): Buffer {
  const question = args.join(' ');
  const answer = answers.get(question) ?? git.lookUp(args);
  answers.set(question, answer);
  return answer;
}

/** A tree with these entries set or removed. With no tree to start from, a tree of just these. */
export async function editTree(
  workspace: Workspace,
  tree: string | undefined,
  edits: readonly Edit[],
): Promise<string> {
  if (tree !== undefined && edits.length === 0) return tree;
  return withPrivateIndex(workspace, async (git) => {
    if (tree !== undefined) await git.run(['read-tree', '--no-sparse-checkout', tree]);
    await editIndex(git, edits, tree);
    return git.line(['write-tree', '--missing-ok']);
  });
}

/** A removal names a hash that git never reads, and `anyHash` gives it the right length. */
export async function editIndex(git: Git, edits: readonly Edit[], anyHash = ''): Promise<void> {
  if (edits.length === 0) return;
  const removed: Entry = { mode: '0', hash: '0'.repeat(anyHash.length) };
  const removalsFirst = edits.toSorted(([, a], [, b]) => Number(a !== undefined) - Number(b !== undefined));
  const lines = removalsFirst.map(([path, { mode, hash } = removed]) => `${mode} ${hash}\t${path}\0`);
  await git.run(['update-index', '-z', '--replace', '--index-info'], { input: lines.join('') });
}

let indexes = 0;

export async function withPrivateIndex<T>(
  workspace: Workspace,
  use: (git: Git, index: string) => Promise<T>,
): Promise<T> {
  const index = inNewFolder(join(processScratch(workspace), `index-${++indexes}`));
  try {
    return await use(workspace.git.with({ env: { GIT_INDEX_FILE: index } }), index);
  } finally {
    remove(index);
  }
}

/** Copies what these trees borrow from the user's repository and no commit holds, which `git gc` may drop. */
export async function keepTrees(workspace: Workspace, trees: readonly string[]): Promise<void> {
  if (!workspace.repository) return;
  const committed = await workspace.git.answer(['rev-parse', '--verify', '--quiet', 'HEAD^{tree}']);
  const roots = [...trees, ...(committed ? [`^${committed}`] : [])];
  await packObjects(workspace, ['--revs', '--missing=allow-promisor'], roots);
}

/** Copies objects into one pack in the data home, and gives its name. */
export function packObjects(
  workspace: Workspace,
  flags: readonly string[],
  objects: readonly string[],
  options?: GitOptions,
): Promise<string[]> {
  const pack = join(objectStores(workspace)[0], 'pack', 'pack');
  return workspace.git.lines(['pack-objects', '--quiet', '--non-empty', ...flags, pack], objects, options);
}

/** Whether every object of a tree can still be found. */
export async function isWhole({ git }: Workspace, tree: string): Promise<boolean> {
  try {
    await git.run(['rev-list', '--quiet', '--objects', '--missing=allow-promisor', tree]);
    return true;
  } catch (error) {
    if (error instanceof GitError && /bad (tree )?object|missing \w+ object/.test(error.message))
      return false;
    throw error;
  }
}

export async function updateIndex(
  git: Git,
  flags: readonly string[],
  paths: readonly string[],
): Promise<void> {
  if (paths.length === 0) return;
  await git.run(['update-index', ...flags, '-z', '--stdin'], {
    input: paths.map((path) => `${path}\0`).join(''),
  });
}
