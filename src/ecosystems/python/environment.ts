import { delimiter, join } from 'node:path';
import type { Environment } from '../../os/exec.ts';
import { packagePath, readStats, readText } from '../../os/files.ts';
import type { Site } from '../adapter.ts';
import { foldersUp } from '../javascript/project.ts';

/** The files that b3ubot puts into a Python process. */
export const PYTHON_ASSETS = packagePath('assets/python');

const VIRTUALENV_NAMES = ['.venv', 'venv', 'env', '.env'];

/** The nearest virtualenv. A scratch copy has its own. */
export function virtualenvOf(site: Site): string | undefined {
  return foldersUp(site)
    .flatMap((folder) => VIRTUALENV_NAMES.map((name) => join(folder, name)))
    .find((folder) => readStats(join(folder, 'bin', 'python')));
}

export function interpreterOf(site: Site): string {
  const virtualenv = virtualenvOf(site);
  return virtualenv ? join(virtualenv, 'bin', 'python') : 'python3';
}

export function searchPath(...entries: (string | undefined)[]): string {
  return entries.filter(Boolean).join(delimiter);
}

/** What any command that may start Python needs: the virtualenv, and in a copy, the copy's source. */
export function pythonEnvironment(site: Site): Environment {
  const virtualenv = virtualenvOf(site);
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
