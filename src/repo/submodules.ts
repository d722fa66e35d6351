import { join, resolve } from 'node:path';
import { mapInTurn } from '../core/collections.ts';
import { makeFolder, readStats } from '../os/files.ts';
import { Git } from '../os/git.ts';
import { isFileOrLink } from './disk.ts';
import { omitToolFiles } from './ignored.ts';
import type { Edit, Entry } from './trees.ts';
import {
  editIndex,
  editTree,
  MODES,
  packObjects,
  readChanges,
  readEntries,
  readEntryInTree,
  readSubmodules,
  updateIndex,
  withPrivateIndex,
} from './trees.ts';
import { alternatesEnv, objectStores, type Workspace } from './workspace.ts';

/** A submodule, or another repository inside the workspace. Its objects too are written to the data home. */
export function nestedWorkspace(outer: Workspace, path: string): Workspace {
  const root = join(outer.root, path);
  const places = new Git({ cwd: root })
    .lookUp(['rev-parse', '--absolute-git-dir', '--git-path', 'objects'])
    .toString();
  const [gitDir = '', objects = ''] = places.split('\n');
  const repository = { ...outer.repository, gitDir, objects: resolve(root, objects) };
  const env = { GIT_DIR: gitDir, GIT_WORK_TREE: root, ...alternatesEnv([repository.objects]) };
  return { ...outer, root, repository, git: outer.git.with({ cwd: root, env }) };
}

/** The two trees, with the files of each submodule that differs between them in the place of its hash. */
export async function inlineChangedSubmodules(
  workspace: Workspace,
  from: string,
  to: string,
): Promise<[string, string]> {
  const found = await mapInTurn(readChanges(workspace, from, to), async ({ path, before, after }) => {
    if (before?.mode !== MODES.submodule) return [];
    const old = await importSubmodule(workspace, path, before.hash);
    const now = after?.mode === MODES.submodule ? await importSubmodule(workspace, path, after.hash) : [];
    return old && now ? { old, now } : [];
  });
  const pairs = found.flat();
  if (pairs.length === 0) return [from, to];
  const inlined = (tree: string, side: 'old' | 'now'): Promise<string> =>
    editTree(
      workspace,
      tree,
      pairs.flatMap((pair) => pair[side]),
    );
  return inlineChangedSubmodules(workspace, await inlined(from, 'old'), await inlined(to, 'now'));
}

/** Brings one version of a submodule into the data home, and gives its files. Nothing, if it was never fetched. */
export async function importSubmodule(
  workspace: Workspace,
  path: string,
  version: string,
): Promise<Edit[] | undefined> {
  const stores = readStats(join(workspace.root, path, '.git'))
    ? objectStores(nestedWorkspace(workspace, path))
    : [join(workspace.repository?.gitDir ?? '', 'modules', path, 'objects')];
  const env = alternatesEnv(stores);
  const tree = await workspace.git.answer(['rev-parse', '--verify', '--quiet', `${version}^{tree}`], { env });
  if (tree === undefined) return undefined;
  await packObjects(workspace, ['--revs'], [tree], { env });
  return [...readEntries(workspace, tree)].map(([name, entry]) => [`${path}/${name}`, entry]);
}

export interface Submodule {
  /** From the root of the outermost workspace. */
  path: string;
  /** Its commit, or its judged tree if it has changes. */
  version: string;
  /** Absent if it is not checked out. */
  workspace?: Workspace;
}

/** The submodules of a tree and theirs, each after those that it holds. */
export function listSubmodules(outer: Workspace, tree: string): Submodule[] {
  return readSubmodules(outer, tree).flatMap((path) => {
    const version = readEntryInTree(outer, tree, path)?.hash ?? '';
    if (!readStats(join(outer.root, path, '.git'))) return { path, version };
    const workspace = nestedWorkspace(outer, path);
    const inner = listSubmodules(workspace, version).map((each) => ({
      ...each,
      path: `${path}/${each.path}`,
    }));
    return [...inner, { path, version, workspace }];
  });
}

/** The innermost submodule that holds a path. */
export function findSubmodule(submodules: readonly Submodule[], path: string): Submodule | undefined {
  return submodules.find((submodule) => path.startsWith(`${submodule.path}/`));
}

/** The judged files of a submodule, from the root of the outermost workspace. */
export function readSubmoduleEntries({ path, version, workspace }: Submodule): [string, Entry][] {
  return workspace
    ? [...readEntries(workspace, version)].map(([name, entry]) => [`${path}/${name}`, entry])
    : [];
}

export interface SubmoduleEdits {
  /** The files that were edited, and that their submodule does not ignore. */
  paths: string[];
  touched: Submodule[];
  /** The entries that the outermost tree will have for its submodules, once the files are in the workspace. */
  edits: Edit[];
}

/** What it would mean for the submodules to take these files of a copy. */
export async function stageInSubmodules(
  submodules: readonly Submodule[],
  copyRoot: string,
  written: readonly string[],
): Promise<SubmoduleEdits> {
  const paths: string[] = [];
  let edits: Edit[] = [];
  for (const submodule of submodules) {
    const { path: top, version, workspace } = submodule;
    const isOwn = (path: string): boolean => findSubmodule(submodules, path) === submodule;
    const inside = (path: string): string => path.slice(top.length + 1);
    const files = written.filter(isOwn).map(inside);
    const inner = edits.filter(([path]) => isOwn(path)).map(([path, entry]): Edit => [inside(path), entry]);
    if (!workspace || files.length + inner.length === 0) continue;

    const { tree, staged } = await stageFiles(workspace, version, join(copyRoot, top), files, inner);
    const [commit = '', committed] = (
      await workspace.git.line(['rev-parse', 'HEAD', 'HEAD^{tree}']).catch(() => '')
    ).split('\n');
    paths.push(...staged.map((path) => `${top}/${path}`));
    edits = [
      ...edits.filter(([path]) => !isOwn(path)),
      [top, { mode: MODES.submodule, hash: tree === committed ? commit : tree }],
    ];
  }
  return {
    paths,
    edits,
    touched: submodules.filter((each) => paths.some((path) => findSubmodule(submodules, path) === each)),
  };
}

function stageFiles(
  workspace: Workspace,
  version: string,
  folder: string,
  touched: readonly string[],
  inner: readonly Edit[],
): Promise<{ tree: string; staged: string[] }> {
  return withPrivateIndex(workspace, async (own) => {
    const git = own.with({ cwd: makeFolder(folder), env: { GIT_WORK_TREE: folder } });
    await git.run(['read-tree', '--no-sparse-checkout', version]);
    const list = (...flags: string[]): Promise<string[]> => git.records(['ls-files', '-z', ...flags]);
    const judged = new Set([
      ...(await list()),
      ...omitToolFiles(folder, await list('--others', '--exclude-standard')),
    ]);
    const staged = touched.filter((path) => judged.has(path));
    const isThere = (path: string): boolean => isFileOrLink(folder, path);
    await updateIndex(
      git,
      ['--force-remove'],
      staged.filter((path) => !isThere(path)),
    );
    await updateIndex(git, ['--add', '--replace'], staged.filter(isThere));
    await editIndex(git, inner);
    return { tree: await git.line(['write-tree', '--missing-ok']), staged };
  });
}
