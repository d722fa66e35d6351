import { posix } from 'node:path';
import { asLines, type Git } from '../os/git.ts';
import { findCheckedOut, readSparsePatterns } from './sparse.ts';
import { eachEntry, lookUp, MODES, readFromTree } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** The text of each named blob, from one process. Anything else, or what is missing, gives `undefined`. */
function* readBatch(git: Git, names: readonly string[], ...flags: string[]): Generator<string | undefined> {
  if (names.length === 0) return;
  const output = git.lookUp(['cat-file', '--batch=%(objecttype) %(objectsize)', ...flags], {
    input: asLines(names),
  });
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf('\n', at) + 1;
    // What is missing has a head of another form, and no body.
    const [, type, size] = /^(\w+) (\d+)$/.exec(output.toString('utf8', at, start - 1)) ?? [];
    yield type === 'blob' ? output.toString('utf8', start, start + Number(size)) : undefined;
    at = size === undefined ? start : start + Number(size) + 1;
  }
}

/** Reads any number of a tree's files with one process. Links within the tree are followed. */
export function readManyFromTree(
  { git }: Workspace,
  tree: string,
  paths: readonly string[],
): Map<string, string | undefined> {
  const asked = paths.filter((path) => !path.includes('\n'));
  const texts = [
    ...readBatch(
      git,
      asked.map((path) => `${tree}:${path}`),
      '--follow-symlinks',
    ),
  ];
  return new Map(asked.map((path, at) => [path, texts[at]]));
}

/** A tree's files, for a reader that may ask for three of them or for thousands. */
export interface TreeFiles {
  /** A link reads as the path that it holds. */
  read(path: string): string | undefined;
  listPaths(): readonly string[];
  /** Reads many files and keeps none. One that is too large to be written by hand is left out. */
  readEach(paths: readonly string[]): Iterable<[path: string, text: string]>;
}

interface Blob {
  path: string;
  hash: string;
  size: number;
}

/** So many files cost less one by one than a listing of a large tree does. */
const SINGLE_READS = 40;
const BYTES = { batch: 4 << 20, kept: 24 << 20, handWritten: 1 << 20 };

/** With one of the `likely` files, those after it are read too. So are a file's namesakes in other folders. */
export function openTree(workspace: Workspace, tree: string, likely: readonly string[] = []): TreeFiles {
  const texts = new Map<string, string | undefined>();
  const places = new Map(likely.map((path, index) => [path, index]));
  let listing: Map<string, string> | undefined;
  let keptBytes = 0;
  // A large change is sure to need the listing.
  const singleReads = likely.length > 4 * SINGLE_READS ? 0 : SINGLE_READS;
  /** What took a process. Files that are missing from one folder take one between them. */
  const opened = new Set<string>();

  function list(): Map<string, string> {
    listing ??= listHashes(workspace, tree);
    return listing;
  }

  function findBlobs(paths: readonly string[]): Blob[] {
    const files = paths.flatMap((path) => {
      const hash = list().get(path);
      return hash ? { path, hash } : [];
    });
    return withSizes(workspace, files);
  }

  function readSingle(path: string): void {
    const text = readFromTree(workspace, tree, path);
    texts.set(path, text);
    opened.add(text === undefined ? posix.dirname(path) : path);
  }

  function readAhead(path: string): void {
    if (keptBytes > BYTES.kept) {
      texts.clear();
      keptBytes = 0;
    }
    const place = places.get(path);
    const next =
      place === undefined
        ? [...list().keys()].filter((other) => other > path && other.endsWith(`/${posix.basename(path)}`))
        : likely.slice(place + 1).filter((other) => posix.extname(other) === posix.extname(path));
    const [batch = []] = splitIntoBatches(findBlobs([path, ...next.filter((other) => !texts.has(other))]));
    for (const [each, text] of readBlobs(workspace, batch)) {
      texts.set(each, text);
      keptBytes += text.length;
    }
  }

  return {
    read(path) {
      if (texts.has(path)) return texts.get(path);
      if (!listing && opened.size < singleReads) readSingle(path);
      else if (list().has(path)) readAhead(path);
      return texts.get(path);
    },
    listPaths: () => [...list().keys()],
    *readEach(paths) {
      const blobs = findBlobs(paths).filter(({ size }) => size <= BYTES.handWritten);
      for (const batch of splitIntoBatches(blobs)) yield* readBlobs(workspace, batch);
    },
  };
}

/** Each file's hash. A partial clone would fetch what is not checked out, so that is left out. */
function listHashes(workspace: Workspace, tree: string): Map<string, string> {
  const hashes = new Map<string, string>();
  const listing = lookUp(workspace, ['ls-tree', '-r', '-z', '--full-tree', tree]);
  for (const [path, { mode, hash }] of eachEntry(listing))
    if (mode !== MODES.submodule) hashes.set(path, hash);
  if (!readSparsePatterns(workspace)) return hashes;
  const checkedOut = new Set(findCheckedOut(workspace, [...hashes.keys()]));
  return new Map([...hashes].filter(([path]) => checkedOut.has(path)));
}

/** Git opens a blob to tell its size, which for a whole tree takes ten times as long as listing it. */
function withSizes({ git }: Workspace, files: readonly Omit<Blob, 'size'>[]): Blob[] {
  if (files.length === 0) return [];
  const input = asLines(files.map(({ hash }) => hash));
  const sizes = git.lookUp(['cat-file', '--batch-check=%(objectsize)'], { input }).toString().split('\n');
  return files.map((file, index) => ({ ...file, size: Number(sizes[index]) || 0 }));
}

function* splitIntoBatches(blobs: readonly Blob[]): Generator<Blob[]> {
  let [batch, bytes]: [Blob[], number] = [[], 0];
  for (const blob of blobs) {
    if (batch.length > 0 && bytes + blob.size > BYTES.batch) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(blob);
    bytes += blob.size;
  }
  if (batch.length > 0) yield batch;
}

function* readBlobs({ git }: Workspace, blobs: readonly Blob[]): Generator<[string, string]> {
  const texts = readBatch(
    git,
    blobs.map(({ hash }) => hash),
  );
  for (const { path } of blobs) {
    const { value: text } = texts.next();
    if (text !== undefined) yield [path, text];
  }
}

/** Stores any number of texts with one process, and gives the hash of each. */
export async function writeBlobs(
  { git }: Workspace,
  contents: readonly string[],
): Promise<Map<string, string>> {
  const texts = [...new Set(contents)];
  if (texts.length === 0) return new Map();
  const blobs = texts.map(
    (text, at) => `blob\nmark :${at + 1}\ndata ${Buffer.byteLength(text)}\n${text}\nget-mark :${at + 1}\n`,
  );
  const hashes = (await git.line(['fast-import', '--quiet'], { input: blobs.join('') })).split('\n');
  return new Map(texts.map((text, at) => [text, hashes[at] ?? '']));
}
