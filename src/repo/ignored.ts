import { writeFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import type { Patch } from '../core/unit.ts';
import {
  inNewFolder,
  isWithin,
  listFolder,
  makeFolder,
  readStats,
  readText,
  remove,
  resolveLinks,
} from '../os/files.ts';
import { type Git, splitRecords } from '../os/git.ts';
import { isHomeFile } from '../store/home.ts';
import { findVirtualenv, holdsPackages, isVirtualenv } from './places.ts';
import { processScratch } from './scratch/area.ts';
import { MODES, readBlob, readChanges } from './trees.ts';
import type { Workspace } from './workspace.ts';

export interface Ignored {
  path: string;
  kind: 'node_modules' | 'virtualenv' | 'cache' | 'other';
}

const UNJUDGED = ['--others', '--exclude-standard', '--exclude=node_modules', '--exclude=.venv'];
const CACHE_NAME =
  /^(__pycache__|\.(\w+_cache|cache|tox|nox|hypothesis|gradle|next|turbo|nyc_output|coverage|idea|DS_Store)|coverage|htmlcov)$|\.(pyc|log|tsbuildinfo)$/;

/** What the workspace holds that its trees do not. A folder that is ignored whole is listed once. */
export function listIgnoredPaths({ root, home, git }: Workspace): Ignored[] {
  const paths = splitRecords(git.lookUp(['ls-files', '-z', '--ignored', '--directory', ...UNJUDGED]));
  // Git also lists a folder that merely holds nothing but ignored things, just before those things.
  return paths
    .filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => !isHomeFile(home, join(root, path)) && !isWithin(join(root, path), home.root))
    .map((path) => ({ path, kind: readKind(join(root, path)) }));
}

/** The workspace's `node_modules` and virtualenvs, ignored or not, and the ignored folders that they link to. */
export async function findPackageFolders(
  { root, git }: Workspace,
  ignored: readonly Ignored[],
): Promise<string[]> {
  const marks = await git.records(['ls-files', '-z', ...UNJUDGED, ':(glob)*/**/pyvenv.cfg'], {
    env: { GIT_LITERAL_PATHSPECS: '0' },
  });
  const folders = ignored.flatMap(({ path, kind }) => {
    const place = join(root, path);
    // A virtualenv that ignores itself is listed by its parts.
    if (kind === 'other' || kind === 'cache') return findVirtualenv(dirname(place)) ?? [];
    const real = resolveLinks(place);
    return ignored.some((other) => isWithin(join(root, other.path), real)) ? [place, real] : place;
  });
  const inside = folders.filter((folder) => folder !== root && isWithin(root, folder));
  return [...new Set([...inside.map((folder) => relative(root, folder)), ...marks.map(dirname)])];
}

/** Those of Maven, Gradle and .NET, which carry no mark of their own. */
const BUILD_FOLDERS = new Map([
  ['target', /^pom\.xml$/],
  ['build', /^build\.gradle/],
  ['bin', /\.(?:cs|fs|vb)proj$/],
  ['obj', /\.(?:cs|fs|vb)proj$/],
]);

function isBesideItsManifest(path: string): boolean {
  const manifest = BUILD_FOLDERS.get(basename(path));
  return manifest !== undefined && listFolder(dirname(path)).some(({ name }) => manifest.test(name));
}

function readKind(path: string): Ignored['kind'] {
  const holds = (name: string): boolean => readStats(join(path, name)) !== undefined;
  if (basename(path) === 'node_modules') return 'node_modules';
  if (holdsPackages(path)) return 'virtualenv';
  // A build folder remembers the source that it was made from, and would test that again.
  const isBuildFolder =
    holds('CACHEDIR.TAG') || holds('CMakeCache.txt') || holds('.git') || isBesideItsManifest(path);
  return isBuildFolder || CACHE_NAME.test(basename(path)) ? 'cache' : 'other';
}

const PACKAGES = /^(?:node_modules|\.venv)$/;
/** Each of these checks what it holds against the source before it is used. */
const CACHE = /^(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.DS_Store|\.b3ubot)$|\.b3ubot-draft$/;
const CACHE_AMONG_PACKAGES = /(?:^|\/)node_modules\/\.(?:cache|vite[^/]*|tmp)$/;
const CACHE_SIGNATURE = 'Signature: 8a477f597d28d172789f06886806bc55';

/** Whether a file or folder, by its full path, is a tool's own cache and so no input of a check. */
export function isToolCache(path: string): boolean {
  return CACHE.test(basename(path)) || CACHE_AMONG_PACKAGES.test(path);
}

function isTaggedCache(folder: string): boolean {
  return readText(join(folder, 'CACHEDIR.TAG'))?.startsWith(CACHE_SIGNATURE) === true;
}

/**
 * Of untracked paths, those that are someone's work: not packages, caches or builds that nobody ignored.
 * A folder with a tracked file in it is the project's, whatever its name or its marks.
 */
export function omitToolFiles(root: string, untracked: readonly string[], git?: Git): string[] {
  const known = new Map<string, boolean>([['.', false]]);
  const holdsTracked = (folder: string): boolean =>
    git !== undefined && git.lookUp(['ls-files', '-z', '--', folder]).length > 0;
  function isToolFolder(folder: string): boolean {
    const path = join(root, folder);
    // A stray pyvenv.cfg must not hide the work beside it.
    const isMarked = (): boolean =>
      PACKAGES.test(basename(folder)) ||
      isTaggedCache(path) ||
      (isVirtualenv(path) && readStats(join(path, 'bin/python')) !== undefined);
    if (!known.has(folder))
      known.set(
        folder,
        isToolFolder(dirname(folder)) || isToolCache(folder) || (isMarked() && !holdsTracked(folder)),
      );
    return known.get(folder) === true;
  }
  return untracked.filter(
    (path) => !PACKAGES.test(basename(path)) && !isToolCache(path) && !isToolFolder(dirname(path)),
  );
}

const isRuleFile = (path: string): boolean => basename(path).toLowerCase() === '.gitignore';

/** The files on disk that git ignores now, and would not once the patch is in. */
export async function findUnignored(workspace: Workspace, { before, after }: Patch): Promise<string[]> {
  const { root, git } = workspace;
  const changed = readChanges(workspace, before, after).filter(({ path }) => isRuleFile(path));
  if (changed.length === 0) return [];
  const list = (...flags: string[]): Promise<string[]> =>
    git.records(['ls-files', '-z', '--exclude-standard', ...flags]);
  const ignored = await list('--others', '--ignored');
  if (ignored.length === 0) return [];

  // git is asked in a folder that holds nothing but the rules, as they would be.
  const folder = makeFolder(join(processScratch(workspace), 'ignore-rules'));
  try {
    for (const path of [...(await list('--cached', '--others')), ...ignored].filter(isRuleFile)) {
      if (readStats(join(root, path))?.isFile())
        writeFileSync(inNewFolder(join(folder, path)), readText(join(root, path)) ?? '');
    }
    for (const { path, after: entry } of changed) {
      const rules = entry && entry.mode !== MODES.link ? await readBlob(workspace, entry.hash) : '';
      writeFileSync(inNewFolder(join(folder, path)), rules);
    }
    const answer = await git.answer(['check-ignore', '--no-index', '-z', '--stdin'], {
      cwd: folder,
      env: { GIT_WORK_TREE: folder, GIT_LITERAL_PATHSPECS: '0' },
      input: ignored.map((path) => `./${path}\0`).join(''),
    });
    const still = new Set(answer?.split('\0'));
    return ignored.filter((path) => !still.has(`./${path}`));
  } finally {
    remove(folder);
  }
}

interface IgnoreRule {
  source: string;
  line: string;
  pattern: string;
}

/** The rule that ignores each of these paths. */
export async function readIgnoreRules(
  { git }: Workspace,
  paths: readonly string[],
): Promise<Map<string, IgnoreRule>> {
  const options = { input: paths.map((path) => `./${path}\0`).join(''), env: { GIT_LITERAL_PATHSPECS: '0' } };
  const answer = (await git.answer(['check-ignore', '--no-index', '-v', '-z', '--stdin'], options)) ?? '';
  return new Map(
    [...answer.matchAll(/([^\0]*)\0(\d*)\0([^\0]*)\0([^\0]*)\0/g)].map(
      ([, source = '', line = '', pattern = '', path = '']) => [
        posix.normalize(path),
        { source, line, pattern },
      ],
    ),
  );
}
