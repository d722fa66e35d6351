import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Check } from '../core/check.ts';
import { tolerating } from '../core/errors.ts';
import { isOwnFile, LEDGER_FILE } from '../core/paths.ts';
import { hashJson } from '../os/digest.ts';
import { isWithin, listFolder, readStamp, readStats, readText, stampFrom } from '../os/files.ts';
import { isHomeFile } from '../store/home.ts';
import { isToolCache } from './ignored.ts';
import { readOutputs } from './outputs.ts';
import type { Snapshot } from './snapshot.ts';
import { takeSnapshot } from './snapshot.ts';
import { listTouched } from './status.ts';
import type { Workspace } from './workspace.ts';
import { usersIndex } from './workspace.ts';

/** All that a check can read in a workspace, at one moment. */
export interface DiskState {
  snapshot: Snapshot;
  /** The stamp of each file that the judged tree does not hold, by its path from the root. */
  unjudged: Map<string, string>;
  /** The places outside the workspace that were looked at too. */
  outside: readonly string[];
}

/** Past this many files the walk would cost more than most checks do. */
const MOST_FILES = 400_000;

/** Files that say where more source lies, as `replace` in a go.mod or an editable install does. */
const MANIFEST =
  /^(?:package\.json|tsconfig.*\.json|go\.(?:mod|work)|Cargo\.toml|pyproject\.toml|(?:pytest|tox)\.ini|Makefile|CMakeLists\.txt)$/;
const SEARCH_PATH_FILE = /\.(?:pth|egg-link)$|\/__editable__[^/]*\.py$/;
const UPWARD_PATH = /(?:\.\.\/)+[\w@-][\w@./-]*/g;
const ABSOLUTE_PATH = /(?<=^|['"])\/[^'"\r\n]+/gm;

export async function readDiskState(
  workspace: Workspace,
  outside: readonly string[],
  taken?: Snapshot,
): Promise<DiskState> {
  const snapshot = taken ?? (await takeSnapshot(workspace));
  return { snapshot, outside, unjudged: readUnjudged(workspace, snapshot, outside) };
}

/** Names all of a state that its tree does not, less the outputs that are still as the checks left them. */
export async function hashDisk(workspace: Workspace, { snapshot, unjudged }: DiskState): Promise<string> {
  const { stamps } = readOutputs(workspace);
  const inputs = [...unjudged].filter(([path, stamp]) => stamps[path] !== stamp);
  // The bytes behind git's normal form are the same for as long as no file and no index entry is written.
  const written = snapshot.isNormalised
    ? [usersIndex(workspace), ...snapshot.dirty, ...(await listTouched(workspace))]
    : [];
  return hashJson([
    inputs,
    written.filter((path) => !isOwnFile(path)).map((path) => readStamp(resolve(workspace.root, path))),
  ]);
}

/** Names what a scratch copy gets beside its tree, less whatever the checks write anew. */
export function hashUnjudgedInputs(workspace: Workspace, { unjudged }: DiskState): string {
  const { stamps } = readOutputs(workspace);
  return hashJson([...unjudged].filter(([path]) => !(path in stamps) && path !== LEDGER_FILE));
}

/** Links are followed. With too many files to tell, the answer equals no other. */
function readUnjudged(
  { root, home }: Workspace,
  { unjudged }: Snapshot,
  outside: readonly string[],
): DiskState['unjudged'] {
  const stamps = new Map<string, string>();
  const roots = new Set([...unjudged.map((path) => resolve(root, path)), join(root, LEDGER_FILE)]);
  // What is inside the workspace is in the tree, or is a root already.
  function follow(path: string): void {
    const target = tolerating(['ENOENT', 'ENOTDIR', 'ELOOP', 'EACCES'], () => realpathSync.native(path));
    if (target && !isWithin(root, target) && !/^\/(?:dev|proc|sys)\//.test(target)) roots.add(target);
  }

  function visit(path: string): void {
    const stats = tolerating(['EACCES'], () => readStats(path));
    if (!stats || stamps.size > MOST_FILES || isToolCache(path)) return;
    if (path.startsWith(home.root) && isHomeFile(home, path)) return;
    if (!stats.isDirectory()) {
      stamps.set(path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path, stampFrom(stats));
      if (stats.isSymbolicLink()) follow(path);
      else if (SEARCH_PATH_FILE.test(path)) readText(path)?.match(ABSOLUTE_PATH)?.forEach(follow);
      return;
    }
    if (path === root) return;
    const names = tolerating(['EACCES'], () => listFolder(path))?.map(({ name }) => name) ?? [];
    // Cargo's own record of what it built from, which it checks before each use.
    if (names.includes('.rustc_info.json')) return;
    for (const name of names) if (name !== '.git') visit(`${path}/${name}`);
  }

  outside.forEach(follow);
  for (const path of roots) visit(path);
  if (stamps.size > MOST_FILES) return new Map([['.', randomUUID()]]);
  return stamps;
}

/** The places that a check's command and the manifests in its folder name, which may lie outside the workspace. */
export function findNamedPlaces(root: string, checks: readonly Check[]): string[] {
  const folders = new Set([root, ...checks.map(({ cwd }) => join(root, cwd))]);
  const inManifests = [...folders].flatMap((folder) =>
    listFolder(folder)
      .flatMap(({ name }) => (MANIFEST.test(name) && readText(join(folder, name))?.match(UPWARD_PATH)) || [])
      .map((path) => resolve(folder, path)),
  );
  const inCommands = checks.flatMap(({ cwd, run = [], args }) =>
    [...run, ...args].flatMap((word) =>
      word.includes('/') ? resolve(root, cwd, word.replace(/^--?[\w-]+=/, '')) : [],
    ),
  );
  return [...inManifests, ...inCommands].filter((path) => !isWithin(path, root));
}
