import { join } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { readStats, readText } from '../../os/files.ts';
import type { Site } from '../adapter.ts';
import { normalName } from './declared.ts';
import { installProjectCommand } from './install.ts';
import { installedDistributions } from './installed.ts';

const BUILD_FILES = ['pyproject.toml', 'setup.cfg', 'setup.py'];
const PROJECT_NAME =
  /(?:^\[(?:project|tool\.poetry|metadata)\](?:\r?\n(?!\[).*)*?\r?\n|\bsetup\(\s*)name *= *["']?([\w.-]+)/m;
/** A compiled extension, or the file that the version is written to. */
const BUILD_OUTPUT =
  /(?:Extension\(\s*(?:name *= *)?|\b(?:module-name|version[-_]file|write_to)["']? *[=:] *)["']([\w./]+)["']/g;

const NO_MODULE = /No module named '?(\w+(?:\.\w+)*)/g;
const NO_SUBMODULE = /cannot import name '(\w+)' from (?:partially initialized module )?'([\w.]+)'/g;
const NO_METADATA =
  /No package metadata was found for '?([\w.-]+)|The '([\w.-]+)' distribution was not found/g;

/** Finds, in the text of a failed run, that it lacked what only installing the project itself provides. */
export function uninstalledProject(text: string, site: Site): EnvironmentError | undefined {
  const buildFiles = BUILD_FILES.map((file) => readText(join(site.cwd, file)) ?? '').join('\n');
  const name = normalName(PROJECT_NAME.exec(buildFiles)?.[1] ?? '');
  if (!name) return undefined;
  const fault = (cause: string): EnvironmentError =>
    new EnvironmentError(cause, installProjectCommand(site, site.cwd));

  const modules = [...text.matchAll(NO_MODULE)].map(([, module = '']) => module);
  const submodules = [...text.matchAll(NO_SUBMODULE)].map(([, part, parent]) => `${parent}.${part}`);
  const unbuilt = [...buildFiles.matchAll(BUILD_OUTPUT)]
    .map(([, output = '']) => output.replace(/^src\/|\.py$/g, '').replaceAll('/', '.'))
    .find((module) => modules.includes(module) || submodules.includes(module));
  if (unbuilt) return fault(`${unbuilt} is not built`);

  const needsInstall =
    modules.some((module) => isInSrc(module, site)) ||
    [...text.matchAll(NO_METADATA)].some(
      ([, asked, required = '']) => normalName(asked ?? required) === name,
    );
  return needsInstall && !installedDistributions(site).has(name)
    ? fault(`the project itself, ${name}, is not installed`)
    : undefined;
}

function isInSrc(module: string, { cwd }: Site): boolean {
  const has = (path: string): boolean => readStats(join(cwd, 'src', path)) !== undefined;
  // A `src` that is a package is imported by that name, so an import without it is a slip.
  return !has('__init__.py') && (has(`${module}/__init__.py`) || has(`${module}.py`));
}
