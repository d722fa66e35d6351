import { statSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import type { Environment } from '../../os/exec.ts';
import { listFolder, packagePath, readStats, readText, remove } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import { foldersUp, listPathsIn } from '../paths.ts';
import type { Job, Site } from '../runner.ts';

/** The files that b3ubot puts into a Python process. */
export const PYTHON_ASSETS = packagePath('assets/python');

const VIRTUALENV_NAMES = ['.venv', 'venv', 'env', '.env'];

/** The nearest virtualenv. A scratch copy has its own. */
export function findVirtualenv(site: Site): string | undefined {
  return foldersUp(site)
    .flatMap((folder) => VIRTUALENV_NAMES.map((name) => join(folder, name)))
    .find((folder) => readStats(join(folder, 'bin', 'python')));
}

export function findInterpreter(site: Site): string {
  const virtualenv = findVirtualenv(site);
  return virtualenv ? join(virtualenv, 'bin', 'python') : 'python3';
}

export function locateInterpreter(site: Site): string | undefined {
  return findProgram(findInterpreter(site), site.env.PATH, site.cwd);
}

export function listSitePackages(prefix: string): string[] {
  return listPathsIn(join(prefix, 'lib'), 'python').flatMap((lib) => [
    join(lib, 'site-packages'),
    join(lib, 'dist-packages'),
  ]);
}

/** Every folder that the project's interpreter takes packages from. */
export function findPackageFolders(site: Site): string[] {
  const python = locateInterpreter(site);
  if (!python) return [];
  const prefix = dirname(dirname(python));
  return [prefix, join(prefix, 'local'), join(site.env.HOME ?? '/', '.local')].flatMap(listSitePackages);
}

/** The active virtualenv, and the files that say where editable installs lie. */
export function findEditableInstalls(sites: readonly Site[], { VIRTUAL_ENV }: Environment): string[] {
  const mayRunPython = sites.filter(({ check }) => /^(?:py|unittest|mypy|command)/.test(check.use));
  const pointers = [...new Set(mayRunPython.flatMap(findPackageFolders))]
    .flatMap((folder) => listPathsIn(folder))
    .filter((path) => /\.pth$|\.egg-link$|^__editable__/.test(basename(path)));
  return [...(VIRTUAL_ENV ? [VIRTUAL_ENV] : []), ...pointers];
}

export function searchPath(...entries: (string | undefined)[]): string {
  return entries.filter(Boolean).join(delimiter);
}

/** What any command that may start Python needs: the virtualenv, and in a copy, the copy's source. */
export function pythonEnvironment(site: Site): Environment {
  const virtualenv = findVirtualenv(site);
  return {
    ...(virtualenv && { VIRTUAL_ENV: virtualenv, PATH: searchPath(join(virtualenv, 'bin'), site.env.PATH) }),
    ...(site.root !== site.workspace && {
      PYTHONPATH: searchPath(PYTHON_ASSETS, site.env.PYTHONPATH),
      B3UBOT_PYTHON_WORKSPACE: site.workspace,
      B3UBOT_PYTHON_COPY: site.root,
    }),
  };
}

/** Puts the `src` of a packaged project ahead of any installed release of it. */
export function ownSourceFirst({ cwd }: Site): Environment {
  const has = (name: string): boolean => readStats(join(cwd, name)) !== undefined;
  const isSrcLayout =
    has('src') && !has('src/__init__.py') && ['pyproject.toml', 'setup.py', 'setup.cfg'].some(has);
  // Compiled modules are found only where they were installed.
  const isCompiled =
    ['Cargo.toml', 'meson.build', 'CMakeLists.txt'].some(has) ||
    ['setup.py', 'pyproject.toml'].some((name) => /ext[-_]modules/.test(readText(join(cwd, name)) ?? ''));
  return isSrcLayout && !isCompiled ? { B3UBOT_PYTHON_SOURCE: join(cwd, 'src') } : {};
}

/** As in `stats.cpython-312.pyc`, or `test_stats.cpython-312-pytest-8.4.1.pyc`. */
const BYTECODE_ENDING = /\.(?:cpython|pypy|graalpy)[^/]*$/;
/** A file may be edited between the moment that it is read and the moment that its bytecode is written. */
const COMPILING_MS = 2000;

/**
 * Keeps bytecode out of the tree. Python takes an edit of the same size in the same second for no edit,
 * so that of each changed or touched file is dropped. The rest is kept, as is that of the dependencies.
 */
export function dropStaleBytecode(job: Job): Environment {
  const prefix = join(job.cache, 'bytecode');
  const virtualenv = findVirtualenv(job);
  const changed = new Set(job.changed.map((path) => join(job.root, path)));

  function dropStale(folder: string): void {
    for (const entry of listFolder(join(prefix, folder))) {
      const path = join(folder, entry.name);
      const source = path.replace(BYTECODE_ENDING, '.py');
      if (entry.isDirectory()) {
        if (path !== virtualenv) dropStale(path);
      } else if (changed.has(source) || !isUntouchedSince(source, join(prefix, path))) {
        remove(join(prefix, path));
      }
    }
  }

  dropStale(job.root);
  return { PYTHONPYCACHEPREFIX: prefix };
}

/** No tool can put a file's change time back. */
function isUntouchedSince(source: string, bytecode: string): boolean {
  const touched = tolerating(['ENOENT', 'ENOTDIR'], () => statSync(source).ctimeMs);
  return touched !== undefined && touched + COMPILING_MS < (readStats(bytecode)?.mtimeMs ?? 0);
}
