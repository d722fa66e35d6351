import { dirname, join, relative } from 'node:path';
import { shellWord } from '../core/text.ts';
import { exists, isWithin, listFolder, readStats } from '../os/files.ts';
import type { CiStep, Subproject } from './ecosystem.ts';
import type { Folder, Job, Site } from './runner.ts';

/** Whether one of these paths or globs names the folder, a folder above it, or something inside it. */
export function leadsTo(patterns: readonly string[], folder: string): boolean {
  return patterns.some((pattern) => {
    const parts = pattern.split('/').filter((part) => part !== '' && part !== '.');
    for (const [index, name] of folder.split('/').entries()) {
      const part = parts[index];
      if (part === undefined || part === '**') return true;
      if (part !== name && !(part.endsWith('*') && name.startsWith(part.slice(0, -1)))) return false;
    }
    return true;
  });
}

export type Location = Pick<Site, 'root' | 'cwd'>;

export const TEST_FOLDER =
  /(?:^|\/)(?:[tT]ests?|__tests__|(?:unit|integration|e2e)[_-]?tests?|test[_-]?(?:utils?|helpers?|support))\//;
/** What is in these is data for a test, in whichever language it is written. */
export const DATA_FOLDER =
  /(?:^|\/)(?:test[_-]?(?:data|fixtures)|__(?:snapshots|fixtures|mocks)__|tap-snapshots|[tT]ests?\/(?:.*\/)?fixtures?)\//;

export const SOUNDS_LIKE_A_CHECK =
  /test|spec|check|smoke|verify|lint|e2e|assert|harness|(?<![a-z])(?:ci|gates?|qa)(?![a-z])/i;

/** The check's folder and each one above it, as far as the root. */
export function foldersUp({ root, cwd }: Location): string[] {
  return cwd === root || !isWithin(root, cwd) ? [cwd] : [cwd, ...foldersUp({ root, cwd: dirname(cwd) })];
}

export function findUp(place: Location, path: string): string | undefined {
  return foldersUp(place)
    .map((folder) => join(folder, path))
    .find(exists);
}

export function fromRoot({ root }: Location, path: string): string {
  return relative(root, path) || '.';
}

/** The changed files of this kind in the check's folder, from the root. */
export function listChangedFiles({ changed, root, cwd }: Job, kind: RegExp): string[] {
  return changed.filter((file) => {
    const path = join(root, file);
    return kind.test(file) && isWithin(cwd, path) && readStats(path)?.isFile();
  });
}

/** The paths of the entries of a folder whose names start so. */
export function listPathsIn(folder: string, start = ''): string[] {
  return listFolder(folder).flatMap(({ name }) => (name.startsWith(start) ? join(folder, name) : []));
}

/** A command for a folder, as it is typed at the root of the workspace. */
export function commandIn(folder: string, command: string): string {
  return folder === '.' ? command : `cd ${shellWord(folder)} && ${command}`;
}

export function ciStepIn(folder: string, run: string): CiStep {
  return folder === '' ? { run } : { run, 'working-directory': folder };
}

/** The folders that hold a path of a tree, from its own to the root. */
export function foldersToRoot(path: string): string[] {
  const folder = dirname(path);
  return folder === '.' || folder === path ? ['.'] : [folder, ...foldersToRoot(folder)];
}

/** The first of these files, at the root or in a project, whose text pins a toolchain's version. */
export function findVersionFile(
  tree: Folder,
  projects: readonly Subproject[],
  pins: Record<string, RegExp>,
): string | undefined {
  return ['', ...projects.map(({ path }) => path)]
    .flatMap((folder) => Object.entries(pins).map(([name, pin]) => ({ file: join(folder, name), pin })))
    .find(({ file, pin }) => pin.test(tree.read(file) ?? ''))?.file;
}

/** A manifest in one of these is a sample or someone else's code. */
export const NOT_OURS =
  /(?:^|\/)(?:\.[^/]+|[^/]*\{\{[^/]*|_*(?:(?:test[-_]?)?fixtures?|test_?data|examples?|samples?|demos?|templates?|template-[^/]+|playgrounds?|bench(?:marks?|es)?|vendor(?:ed)?|third[-_]?party|externals?|deps|node_modules|site-packages|venv|dist|build|target|mocks)_*)\//i;
