import { join, posix } from 'node:path';
import type { ImportFinder } from '../../ecosystems/ecosystem.ts';
import { isSourceFile } from '../../ecosystems/file-names.ts';
import { collect } from '../../ecosystems/index.ts';
import { foldersToRoot } from '../../ecosystems/paths.ts';
import { readStats, readText } from '../../os/files.ts';
import type { DiskState } from '../../repo/disk-state.ts';
import { listIgnoredPaths } from '../../repo/ignored.ts';
import { readOutputs } from '../../repo/outputs.ts';
import { openTree } from '../../repo/tree-files.ts';
import { readEntryInTree } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { RunContext } from '../context.ts';
import { looksMade, makes } from './made.ts';

/** Packages, other people's code, the hidden folders of tools, and what is compiled or is a program's state. */
const NEVER_SOURCE =
  /(?:^|\/)(?:\.[^/]*|node_modules|bower_components|(?:site|dist)-packages|vendor|third[-_]party|__pycache__)(?:\/|$)|\.(?:py[cdo]|[ao]|so|dylib|dll|exe|node|wasm|class|jar|map|log|db|sqlite3?|pem|key|lock|sw.|orig|egg-info\/.*)$|~$/;

const LARGEST_READ = 1024 * 1024;

/** The ignored files that someone may have written by hand. One that changed under the gates is their output. */
export function listIgnoredFiles(workspace: Workspace, { unjudged }: DiskState, startedAt: number): string[] {
  const paths = [...unjudged.keys()].filter((path) => !NEVER_SOURCE.test(path) && !posix.isAbsolute(path));
  if (paths.length === 0) return [];
  const { stamps } = readOutputs(workspace);
  const tops = new Set(
    listIgnoredPaths(workspace).flatMap(({ path, kind }) => (kind === 'other' ? path : [])),
  );
  const isNoVirtualenv = (folder: string): boolean =>
    readStats(join(workspace.root, folder, 'pyvenv.cfg')) === undefined;
  return paths.filter((path) => {
    const places = [path, ...foldersToRoot(path)];
    if (path in stamps || !places.some((place) => tops.has(place))) return false;
    const stats = readStats(join(workspace.root, path));
    return stats?.isFile() && stats.ctimeMs < startedAt && places.slice(1).every(isNoVirtualenv);
  });
}

/** A workspace's ignored files, and what its trees say of them. */
export class IgnoredFiles {
  readonly paths: readonly string[];
  readonly #isIgnored: ReadonlySet<string>;
  readonly #context: RunContext;
  readonly #finders: readonly ImportFinder[];
  readonly #mentions = new Map<string, Promise<[path: string, text: string][]>>();

  static async load(context: RunContext, paths: readonly string[]): Promise<IgnoredFiles> {
    const finders = await Promise.all(collect((ecosystem) => ecosystem.loadImportFinder?.()));
    return new IgnoredFiles(context, paths, finders);
  }

  constructor(context: RunContext, paths: readonly string[], finders: readonly ImportFinder[]) {
    this.paths = paths;
    this.#isIgnored = new Set(paths);
    this.#context = context;
    this.#finders = finders;
  }

  get #workspace(): Workspace {
    return this.#context.executor.workspace;
  }

  read = (path: string): string | undefined => {
    const file = join(this.#workspace.root, path);
    const stats = readStats(file);
    return stats?.isFile() && stats.size <= LARGEST_READ ? readText(file) : undefined;
  };

  readSources(tree: string, paths: readonly string[]): Iterable<[path: string, text: string]> {
    return openTree(this.#workspace, tree).readEach(paths.filter(isSourceFile));
  }

  /** The ignored files that a source file imports, where nothing in the tree would serve in their place. */
  findImports(tree: string, importer: string, source: string): string[] {
    const around = { read: this.read, ignored: this.paths };
    const isInTree = (path: string): boolean =>
      posix.extname(path) !== '' && readEntryInTree(this.#workspace, tree, path) !== undefined;
    return this.#finders
      .flatMap((find) => find(importer, source, around))
      .flatMap((meanings) => {
        const found = meanings.find((path) => this.#isIgnored.has(path));
        return found === undefined || meanings.some(isInTree) ? [] : found;
      });
  }

  async isImportedIn(tree: string, path: string): Promise<boolean> {
    // A Go file is used by its neighbours, which do not name it.
    const word = path.endsWith('.go')
      ? (/^package (\w+)/m.exec(this.read(path) ?? '')?.[1] ?? '')
      : moduleName(path);
    return (await this.#readMentions(tree, word)).some(([importer, source]) =>
      this.findImports(tree, importer, source).includes(path),
    );
  }

  /** A file that the base has was taken out of git by the change. */
  async isImportedByBase(path: string): Promise<boolean> {
    const { base } = this.#context;
    return !readEntryInTree(this.#workspace, base, path) && this.isImportedIn(base, path);
  }

  async isKnownToBase(path: string): Promise<boolean> {
    const mentions = await this.#readMentions(this.#context.base, posix.basename(path));
    return mentions.length > 0 || this.isImportedByBase(path);
  }

  /** Whether a build or a script makes it, as CI's own would. */
  async isMade(path: string): Promise<boolean> {
    const { tree } = this.#context;
    const has = (other: string): boolean => readEntryInTree(this.#workspace, tree, other) !== undefined;
    const read = (other: string): string | undefined => (has(other) ? this.read(other) : undefined);
    if (looksMade(path, { has, read }, this.read)) return true;
    const places = [path, ...foldersToRoot(path).filter((folder) => !has(folder))];
    for (const place of places) {
      const mentions = await this.#readMentions(tree, posix.basename(place));
      if (mentions.some(([file, text]) => makes(file, text, place, place === path))) return true;
    }
    return false;
  }

  /** The files of a tree that hold a word, less the ignore rules themselves. */
  #readMentions(tree: string, word: string): Promise<[string, string][]> {
    const search = async (): Promise<[string, string][]> => {
      const found = await this.#workspace.git.records(
        ['grep', '-z', '-l', '-I', '-F', '--no-color', '-e', word, tree],
        { mayFindNothing: true },
      );
      const paths = found
        .map((name) => name.slice(tree.length + 1))
        .filter((path) => !/ignore$|\.md$/.test(path));
      return paths.length > 0 ? [...openTree(this.#workspace, tree).readEach(paths)] : [];
    };
    const mentions = this.#mentions.get(`${tree} ${word}`) ?? search();
    this.#mentions.set(`${tree} ${word}`, mentions);
    return mentions;
  }
}

/** The word by which code imports a file. */
function moduleName(path: string): string {
  const { name, dir } = posix.parse(path);
  return /^(?:index|__init__|mod)$/.test(name) && dir ? posix.basename(dir) : name;
}
