import { basename, dirname, join, relative } from 'node:path';
import { isWithin, readStats } from '../../os/files.ts';
import { recordsOf } from '../../os/git.ts';
import { isHomeFile } from '../../store/home.ts';
import type { Workspace } from '../workspace.ts';
import { findVirtualenv, resolveLinks } from './places.ts';

export interface Ignored {
  path: string;
  kind: 'node_modules' | 'virtualenv' | 'cache' | 'other';
}

const CACHE_NAME =
  /^(__pycache__|\.(\w+_cache|cache|tox|nox|hypothesis|gradle|next|turbo|nyc_output|coverage|idea|DS_Store)|coverage|htmlcov)$|\.(pyc|log|tsbuildinfo)$/;

/** What the workspace holds that its trees do not. A folder that is ignored whole is listed once. */
export function listIgnoredPaths({ root, home, git }: Workspace): Ignored[] {
  const unjudged = ['--exclude-standard', '--exclude=node_modules', '--exclude=.venv'];
  const paths = recordsOf(
    git.lookUp(['ls-files', '-z', '--others', '--ignored', '--directory', ...unjudged]),
  );
  // Git also lists a folder that merely holds nothing but ignored things, just before those things.
  return paths
    .filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => !isHomeFile(home, join(root, path)) && !isWithin(join(root, path), home.root))
    .map((path) => ({ path, kind: kindOf(join(root, path)) }));
}

/** The workspace's `node_modules` and virtualenvs, ignored or not, and the ignored folders that they link to. */
export async function findPackageFolders(
  { root, git }: Workspace,
  ignored: readonly Ignored[],
): Promise<string[]> {
  const flags = ['-z', '--others', '--exclude-standard', '--exclude=node_modules', '--exclude=.venv'];
  const marks = await git.records(['ls-files', ...flags, ':(glob)*/**/pyvenv.cfg'], {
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

function kindOf(path: string): Ignored['kind'] {
  const holds = (name: string): boolean => readStats(join(path, name)) !== undefined;
  if (basename(path) === 'node_modules') return 'node_modules';
  if (holds('pyvenv.cfg') || holds('conda-meta')) return 'virtualenv';
  // A build folder remembers the source that it was made from, and would test that again.
  const isBuildFolder = holds('CACHEDIR.TAG') || holds('CMakeCache.txt') || holds('.git');
  return isBuildFolder || CACHE_NAME.test(basename(path)) ? 'cache' : 'other';
}
