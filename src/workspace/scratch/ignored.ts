import { basename, join } from 'node:path';
import { entryAt, isWithin } from '../../system/files.ts';
import { gitRecords } from '../../system/git.ts';
import type { Workspace } from '../workspace.ts';

export interface Ignored {
  path: string;
  kind: 'node_modules' | 'virtualenv' | 'cache' | 'other';
}

const CACHE_NAME =
  /^(__pycache__|\.(\w+_cache|cache|tox|nox|hypothesis|gradle|next|turbo|nyc_output|coverage|idea|DS_Store)|coverage|htmlcov)$|\.(pyc|log|tsbuildinfo)$/;

/** What the workspace holds that its trees do not. A folder that is ignored whole is listed once. */
export function ignoredIn({ root, home, git }: Workspace): Ignored[] {
  const unjudged = ['--exclude-standard', '--exclude=node_modules', '--exclude=.venv'];
  const paths = gitRecords(git, ['ls-files', '-z', '--others', '--ignored', '--directory', ...unjudged]);
  // Git also lists a folder that merely holds nothing but ignored things, just before those things.
  return paths
    .filter((path, index) => !(path.endsWith('/') && paths[index + 1]?.startsWith(path)))
    .map((path) => path.replace(/\/$/, ''))
    .filter((path) => !isWithin(home.root, join(root, path)) && !isWithin(join(root, path), home.root))
    .map((path) => ({ path, kind: kindOf(join(root, path)) }));
}

function kindOf(path: string): Ignored['kind'] {
  const holds = (name: string): boolean => entryAt(join(path, name)) !== undefined;
  if (basename(path) === 'node_modules') return 'node_modules';
  if (holds('pyvenv.cfg') || holds('conda-meta')) return 'virtualenv';
  // A build folder remembers the source that it was made from, and would test that again.
  const isBuildFolder = holds('CACHEDIR.TAG') || holds('CMakeCache.txt') || holds('.git');
  return isBuildFolder || CACHE_NAME.test(basename(path)) ? 'cache' : 'other';
}
