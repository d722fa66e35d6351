import { dirname, join } from 'node:path';
import { hashJson } from '../os/digest.ts';
import { readStats, readText } from '../os/files.ts';
import { eachRecord, type Git } from '../os/git.ts';
import type { Workspace } from './workspace.ts';

/** Names the patterns of a sparse checkout. Absent for a full one. */
export function readSparsePatterns({ repository, git }: Workspace): string | undefined {
  const patterns = repository && readText(join(repository.gitDir, 'info', 'sparse-checkout'));
  if (patterns === undefined) return undefined;
  const isOn = git
    .lookUp(['config', '--type=bool', '--default=false', 'core.sparseCheckout'])
    .includes('true');
  return isOn ? hashJson(patterns) : undefined;
}

/** The paths of an index, parted by whether git keeps them off the disk. */
export function readSkipped(git: Git): { skipped: string[]; present: string[] } {
  const [skipped, present]: [string[], string[]] = [[], []];
  for (const record of eachRecord(git.lookUp(['ls-files', '-t', '-z'])))
    (record.startsWith('S') ? skipped : present).push(record.slice(2));
  return { skipped, present };
}

/** Those of the paths that exist under `root`. An absent folder is asked about once. */
export function findOnDisk(root: string, paths: readonly string[]): string[] {
  const known = new Map([['.', true]]);
  function exists(path: string): boolean {
    if (!known.has(path)) known.set(path, exists(dirname(path)) && readStats(join(root, path)) !== undefined);
    return known.get(path) === true;
  }
  return paths.filter(exists);
}

/** Those of a tree's paths that a sparse checkout would have on disk. The tree may be older than the index. */
export function findCheckedOut(workspace: Workspace, paths: readonly string[]): string[] {
  const { skipped, present } = readSkipped(workspace.git);
  const isSkipped = new Map<string, boolean>();
  function mark(path: string, value: boolean): void {
    if (path === '.' || isSkipped.get(path) === value) return;
    isSkipped.set(path, value);
    mark(dirname(path), value);
  }
  for (const path of skipped) mark(path, true);
  for (const path of [...present, ...findOnDisk(workspace.root, paths)]) mark(path, false);
  const isOffDisk = (path: string): boolean =>
    path !== '.' && (isSkipped.get(path) ?? isOffDisk(dirname(path)));
  return paths.filter((path) => !isOffDisk(path));
}
