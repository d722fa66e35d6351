import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { listFolder, readText } from '../../os/files.ts';
import { parseToml } from '../parse.ts';
import { foldersUp } from '../paths.ts';
import type { Site } from '../runner.ts';
import { listSitePackages, locateInterpreter } from './environment.ts';
import { pipPath } from './install.ts';
import { parseIni } from './settings.ts';

/** A distribution that the project asks for, and what to hand pip to get it. */
export interface Requirement {
  name: string;
  pipArguments: string[];
}

const list = z.catch(z.array(z.catch(z.string(), '')), []);
const lists = z.catch(z.record(z.string(), list), {});
const table = z.optional(z.record(z.string(), z.unknown()));
const poetryGroup = z.object({ dependencies: table, 'dev-dependencies': table });

const pyprojectSchema = z.object({
  project: z.optional(
    z.object({ name: z.optional(z.string()), dependencies: list, 'optional-dependencies': lists }),
  ),
  'dependency-groups': lists,
  tool: z.optional(
    z.object({
      uv: z.optional(z.object({ 'dev-dependencies': list })),
      poetry: z.optional(z.extend(poetryGroup, { group: z.optional(z.record(z.string(), poetryGroup)) })),
    }),
  ),
});

/** The name that a requirement starts with, as package indexes compare names. */
export function normalName(requirement: string): string {
  return (/^\w[\w.-]*/.exec(requirement.trim())?.[0] ?? '').toLowerCase().replace(/[-_.]+/g, '-');
}

export function readRequirements(site: Site): Requirement[] {
  return foldersUp(site).flatMap((folder) => {
    const project = pipPath(site, folder);
    const read = (name: string): string => readText(join(folder, name))?.trim() ?? '';
    return [
      ...requirementFiles(folder).flatMap((name) =>
        declare(read(name).split('\n'), ['-r', join(project, name)]),
      ),
      ...inPyproject(read('pyproject.toml'), project),
      ...declare(inSetupCfg(read('setup.cfg'))),
      ...declare(inSetupPy(read('setup.py'))),
    ];
  });
}

function declare(requirements: string[], pipArguments?: string[]): Requirement[] {
  return requirements.map((text) => ({
    name: normalName(text),
    pipArguments: pipArguments ?? [text.trim()],
  }));
}

function requirementFiles(folder: string): string[] {
  return ['.', 'requirements', 'tests']
    .flatMap((inner) => listFolder(join(folder, inner)).map(({ name }) => join(inner, name)))
    .filter((path) => /requirements.*\.txt$/.test(path))
    .sort((one, other) => one.length - other.length);
}

function inPyproject(text: string, folder: string): Requirement[] {
  const {
    project,
    tool,
    'dependency-groups': groups = {},
  } = pyprojectSchema.safeParse(parseToml(text)).data ?? {};
  const poetry = [tool?.poetry, ...Object.values(tool?.poetry?.group ?? {})];
  return [
    ...declare(project?.dependencies ?? [], ['-e', folder]),
    ...Object.entries(project?.['optional-dependencies'] ?? {}).flatMap(([extra, requirements]) =>
      declare(requirements, ['-e', `${folder}[${extra}]`]),
    ),
    ...declare([...Object.values(groups).flat(), ...(tool?.uv?.['dev-dependencies'] ?? [])]),
    ...declare(
      poetry.flatMap((group) => Object.keys({ ...group?.dependencies, ...group?.['dev-dependencies'] })),
    ),
  ].filter(({ name }) => name !== normalName(project?.name ?? ''));
}

function inSetupCfg(text: string): string[] {
  const { options = {}, 'options.extras_require': extras = {} } = parseIni(text);
  return [options.install_requires, options.tests_require, ...Object.values(extras)].flatMap(
    (value) => value?.split('\n') ?? [],
  );
}

/** setup.py is a program, so this takes the strings in the lists and tables that are named for requirements. */
function inSetupPy(text: string): string[] {
  const literals = text.match(/require\w*\s*=\s*(?:\{[^}]*\}|[[(](?:"[^"]*"|'[^']*'|[^\])"'])*)/gi) ?? [];
  return literals.flatMap((literal) =>
    [...literal.matchAll(/(["'])(.*?)\1(\s*:)?/g)].flatMap(([, , value = '', isKey]) =>
      isKey ? [] : [value],
    ),
  );
}

export function listInstalledDistributions(site: Site): Set<string> {
  const python = locateInterpreter(site);
  const entries = python
    ? listSitePackages(dirname(dirname(python))).flatMap((folder) => listFolder(folder))
    : [];
  return new Set(entries.map(({ name }) => normalName(/^([^-]+)-.*-info$/.exec(name)?.[1] ?? '')));
}
