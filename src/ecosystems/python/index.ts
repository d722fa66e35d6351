import { join } from 'node:path';
import { isWithin } from '../../os/files.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { toList } from '../parse.ts';
import { SOUNDS_LIKE_A_CHECK } from '../paths.ts';
import { findMissingDistribution, findMissingTool, findUninstalledProject } from './diagnose.ts';
import {
  dropStaleBytecode,
  findEditableInstalls,
  findInterpreter,
  findPackageFolders,
  findVirtualenv,
  listSitePackages,
  pythonEnvironment,
} from './environment.ts';
import { installPythonInCi } from './install.ts';
import { mypy } from './mypy.ts';
import { pyCompile } from './py-compile.ts';
import { pyright } from './pyright.ts';
import { pytest } from './pytest.ts';
import { recognizePython } from './recognize.ts';
import { ruff } from './ruff.ts';
import { PYTHON_TOOLS, SHARED_SETTINGS } from './tools.ts';
import { unittest } from './unittest.ts';

export const python: Ecosystem = {
  runners: { py_compile: pyCompile, ruff, mypy, pyright, pytest, unittest },
  tools: PYTHON_TOOLS,
  recognize: recognizePython,
  projects: {
    manifests: ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'manage.py'],
    seesNested: true,
    ciSteps: installPythonInCi,
  },
  files: {
    source: ['*.py{,i}'],
    packaging: ['pyproject.toml'],
    toolLists: SHARED_SETTINGS,
    runnerStandIns: ['{{,_}pytest,pluggy,unittest}{,/__init__,/__main__}.py{,c}'],
  },
  commands: {
    allowed: toList('python[\\d.]* pyright flake8 pylint black tox nox uv poetry'),
    interpreters: ['python[\\d.]*'],
    wrappers: toList('uv poetry pipenv pdm hatch coverage'),
    testCommands: ['pytest', 'unittest'],
    byEnding: { '.py': 'python3' },
    moduleEndings: ['.py', '/__main__.py', '/__init__.py'],
    taskFiles: { tox: ['tox.ini'], nox: ['noxfile.py'] },
    findScripts: findModuleFiles,
    findImports,
    programFolders: (site) => [findVirtualenv(site)].flatMap((folder) => (folder ? join(folder, 'bin') : [])),
    prepareEnvironment: (job) => ({ ...pythonEnvironment(job), ...dropStaleBytecode(job) }),
    findMissingTool,
  },
  toolchain: {
    variables: toList('VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION'),
    networkVariables: toList(
      'REQUESTS_CA_BUNDLE PIP_CERT PIP_INDEX_URL UV_NATIVE_TLS UV_INDEX_URL UV_DEFAULT_INDEX',
    ),
    homeSettings: ['.config/ruff', '.mypy.ini', '.config/mypy'],
    programs: (site) => [findInterpreter(site)],
    findInstalls: (site, versions) => [
      ...findPackageFolders(site).filter((folder) => !isWithin(site.workspace, folder)),
      ...versions.flatMap(listSitePackages),
    ],
    findOutsideFiles: findEditableInstalls,
  },
  loadMutation: async () => (await import('./mutation.ts')).mutation,
  loadDialect: async () => (await import('./dialect.ts')).dialect,
  loadImportFinder: async () => (await import('./source-imports.ts')).findPythonImports,
  loadTestSide: async () => (await import('./test-side.ts')).pythonTestSide,
  diagnose: (text, site) => findMissingDistribution(text, site) ?? findUninstalledProject(text, site),
};

const IMPORT = /^[ \t]*(?:from \.?([\w.]*) import (\w+)|import ([\w.]+))/gm;

function findImports(source: string): string[] {
  return [...source.matchAll(IMPORT)].flatMap(([, from, name, whole]) =>
    (whole ? [whole] : [from, `${from}.${name}`]).map((module) => `./${module?.replaceAll('.', '/')}.py`),
  );
}

/** A lone file run with `-m` is a script like any other. A package is the product, unless its name says not. */
function findModuleFiles(
  program: string,
  args: readonly string[],
  [module = '']: readonly string[],
): string[] | undefined {
  if (!/^python[\d.]*$/.test(program) || args[args.indexOf(module) - 1] !== '-m') return undefined;
  if (args.includes('--test') || args.includes('--check')) return [];
  const path = module.replaceAll('.', '/');
  if (SOUNDS_LIKE_A_CHECK.test(module)) return [`${path}.py`, `${path}/__main__.py`];
  return path === module ? [`${path}.py`] : [];
}
