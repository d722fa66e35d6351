import { join } from 'node:path';
import { parse } from 'smol-toml';
import * as z from 'zod/mini';
import { listFolder, readText } from '../../os/files.ts';
import type { Site } from '../adapter.ts';
import { foldersUp } from '../javascript/project.ts';
import { pipPath } from './install.ts';

/** A distribution that the project asks for, and what to hand pip to get it. */
export interface Declared {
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

export function declaredDependencies(site: Site): Declared[] {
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

function declare(requirements: string[], pipArguments?: string[]): Declared[] {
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

function parsePyproject(text: string): z.infer<typeof pyprojectSchema> | undefined {
  try {
    return pyprojectSchema.parse(parse(text));
  } catch {
    return undefined;
  }
}

function inPyproject(text: string, folder: string): Declared[] {
  const { project, tool, 'dependency-groups': groups = {} } = parsePyproject(text) ?? {};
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
  const values = [
    ...text
      .replaceAll('\r', '')
      .matchAll(
        /^(?:install_requires|tests_require) *=(.*(?:\n[ \t].*)*)|^\[options\.extras_require\]((?:\n(?!\[).*)*)/gm,
      ),
  ];
  return values.flatMap(([, plain, extras = '']) =>
    (plain ?? extras.replace(/^[\w.-]+ *=/gm, '')).split('\n'),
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
