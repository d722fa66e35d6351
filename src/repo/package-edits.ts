import { basename, dirname, join, relative } from 'node:path';
import { isUnder } from '../core/paths.ts';
import { listFolder, listPaths, readStats, walk } from '../os/files.ts';
import { findPackageFolders, listIgnoredPaths } from './ignored.ts';
import type { Workspace } from './workspace.ts';

const SOURCE = /\.(?:[cm]?[jt]sx?|json|pyi?|pth)$/;
/** Caches, launchers and generated clients lie in hidden folders. pnpm's packages do too. */
const NOT_A_PACKAGE = /(?:^|\/)(?:\.(?!pnpm$)[^/]*|__pycache__|[^/]*\.dist-info)$/;
/** Each installer writes one of these when it has finished. */
const NODE_RECEIPTS = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];
/** Bun leaves no receipt, and links each package's files within a moment of making its folder. */
const BUN_INSTALL_MS = 2000;

/**
 * The source files of installed packages that were written since a moment, and not by an installer, with their
 * modification times. One that is `known` counts for as long as it is not written again.
 */
export async function findEditedPackages(
  workspace: Workspace,
  since: number | undefined,
  known: Readonly<Record<string, number>> = {},
): Promise<Record<string, number>> {
  const { root } = workspace;
  const edited = Object.entries(known).filter(
    ([path, time]) => readStats(join(root, path))?.mtimeMs === time,
  );
  if (since === undefined) return Object.fromEntries(edited);
  const tops = await findPackageFolders(workspace, listIgnoredPaths(workspace));
  for (const folder of tops.flatMap((top) => listPackageHomes(join(root, top)))) {
    const isInstalled = installerMatcher(folder, since);
    for (const [path] of walk(folder, '', (each) => NOT_A_PACKAGE.test(each))) {
      const stats = SOURCE.test(path) ? readStats(join(folder, path)) : undefined;
      if (stats?.isFile() && stats.mtimeMs >= since && !isInstalled(path, stats.mtimeMs))
        edited.push([relative(root, join(folder, path)), stats.mtimeMs]);
    }
  }
  return Object.fromEntries(edited);
}

function listPackageHomes(top: string): string[] {
  if (basename(top) === 'node_modules') return [top];
  return listPaths(join(top, 'lib')).map((python) => join(python, 'site-packages'));
}

/** An installer makes a package's folder anew, and writes its receipt afterwards. `patch-package` is one too. */
function installerMatcher(folder: string, since: number): (path: string, modified: number) => boolean {
  const project = dirname(folder);
  const receipts = [
    ...listEnclosingFolders(project).flatMap((each) =>
      NODE_RECEIPTS.map((name) => join(each, 'node_modules', name)),
    ),
    ...listPaths(folder).flatMap((path) => (path.endsWith('.dist-info') ? join(path, 'RECORD') : [])),
  ];
  const finished = Math.max(0, ...receipts.map((path) => readStats(path)?.mtimeMs ?? 0));
  const usesBun = ['bun.lock', 'bun.lockb'].some((name) => readStats(join(project, name)));
  const patched = listFolder(join(project, 'patches')).map(({ name }) =>
    name.replace(/\+\d.*/, '').replaceAll('+', '/'),
  );
  return (path, modified) => {
    if (patched.some((name) => isUnder(name, path))) return true;
    // Not every file system knows when a folder was made.
    const made = dirname(path) === '.' ? since : readStats(join(folder, dirname(path)))?.birthtimeMs || since;
    return made >= since && modified <= (usesBun ? made + BUN_INSTALL_MS : finished);
  };
}

function listEnclosingFolders(folder: string): string[] {
  return folder === dirname(folder) ? [] : [folder, ...listEnclosingFolders(dirname(folder))];
}
