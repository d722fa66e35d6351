import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import { parseAllDocuments, parse as parseYaml } from 'yaml';
import type { Environment } from '../../os/exec.ts';
import type { SettingsTable } from '../parse.ts';
import { isTable, parseToml, tableAt } from '../parse.ts';
import type { Folder } from '../runner.ts';
import { asList, parseTable, toVariables } from './command.ts';
import { listMemberFolders } from './tasks/packages.ts';

/** Where a manifest asks for something that its lockfile does not give. */
export interface Mismatch {
  /** From the lockfile's folder. */
  manifest: string;
  dependency: string;
}

interface Format {
  /** The command that brings the lockfile up to date. */
  update: string;
  compare(lock: string, folder: Folder): Mismatch[];
}

const NPM_KINDS = ['dependencies', 'devDependencies', 'optionalDependencies'];

/** What a package asks for, by name. */
function listDeclared(manifest: unknown, kinds: readonly string[] = NPM_KINDS): SettingsTable {
  return Object.assign({}, ...kinds.map((kind) => tableAt(manifest, [kind])));
}

/** `differs` names the dependencies of the package in one folder that the lockfile has otherwise. */
function comparePackages(
  folder: Folder,
  differs: (declared: Environment, home: string, manifest: SettingsTable) => string[],
): Mismatch[] {
  return ['.', ...listMemberFolders(folder, '.')].flatMap((home) => {
    const manifest = posix.join(home, 'package.json');
    const table = parseTable(folder.read(manifest), JSON.parse);
    return differs(toVariables(listDeclared(table)), home, table).map((dependency) => ({
      manifest,
      dependency,
    }));
  });
}

function isInRange(version: unknown, range: string): boolean {
  return (
    typeof version !== 'string' ||
    validRange(range) === null ||
    satisfies(version, range, { includePrerelease: true })
  );
}

/** npm takes any locked version that is in range, and forgives what is no longer asked for. */
function compareNpm(text: string, folder: Folder): Mismatch[] {
  const lock = tableAt(JSON.parse(text), []);
  const packages = tableAt(lock, ['packages']);
  const find = (home: string, name: string): unknown =>
    packages[posix.join(home, 'node_modules', name)] ??
    (home === '.' ? tableAt(lock, ['dependencies'])[name] : find(posix.dirname(home), name));
  return comparePackages(folder, (declared, home, manifest) => {
    if (home !== '.' && !lock.packages) return [];
    const isFixed = (name: string): boolean =>
      tableAt(manifest, ['optionalDependencies'])[name] !== undefined ||
      listDeclared(packages[home === '.' ? '' : home])[name] === declared[name];
    const missing = Object.entries(declared).filter(([name, range]) => {
      const locked = find(home, name);
      return !isFixed(name) && (!isTable(locked) || !isInRange(locked.version, range));
    });
    return home !== '.' && !packages[home] ? [String(manifest.name)] : missing.map(([name]) => name);
  });
}

/** Both ways: pnpm and Bun refuse a dependency that is gone, too. */
function listDifferences(
  declared: Environment,
  locked: Environment,
  isExempt: (name: string) => boolean,
): string[] {
  return Object.keys({ ...declared, ...locked }).filter(
    (name) => declared[name] !== locked[name] && !isExempt(name),
  );
}

function comparePnpm(text: string, folder: Folder): Mismatch[] {
  const lock = tableAt(parseAllDocuments(text).at(-1)?.toJS(), []);
  const importers = isTable(lock.importers) ? lock.importers : { '.': lock };
  const overridden = Object.keys(tableAt(lock, ['overrides']));
  const workspace = parseTable(folder.read('pnpm-workspace.yaml'), parseYaml);
  const catalogs = Object.entries({
    default: workspace.catalog,
    ...tableAt(workspace, ['catalogs']),
  }).flatMap(([catalog, ranges]) =>
    Object.entries(tableAt(lock, ['catalogs', catalog]))
      .filter(([name, entry]) => toVariables(ranges)[name] !== toVariables(entry).specifier)
      .map(([dependency]) => ({ manifest: 'pnpm-workspace.yaml', dependency })),
  );
  const packages = comparePackages(folder, (declared, home, manifest) => {
    const importer = tableAt(importers, [home]);
    const specifiers =
      importer.specifiers ??
      Object.fromEntries(
        Object.entries(listDeclared(importer)).map(([name, entry]) => [name, tableAt(entry, []).specifier]),
      );
    const isExempt = (name: string): boolean =>
      name in tableAt(manifest, ['peerDependencies']) || overridden.some((key) => key.includes(name));
    return lock.pnpmfileChecksum ? [] : listDifferences(declared, toVariables(specifiers), isExempt);
  });
  return [...catalogs, ...packages];
}

function compareBun(text: string, folder: Folder): Mismatch[] {
  const workspaces = tableAt(parseJsonc(text), ['workspaces']);
  return comparePackages(folder, (declared, home) => {
    const locked = toVariables(listDeclared(workspaces[home === '.' ? '' : home]));
    return listDifferences(
      declared,
      locked,
      (name) =>
        name in declared &&
        name in locked &&
        isInRange(/^[\^~]?(\d\S*)$/.exec(locked[name] ?? '')?.[1], declared[name] ?? ''),
    );
  });
}

function compareYarn(text: string, folder: Folder): Mismatch[] {
  const entries = new Set(
    [...text.matchAll(/^(\S.*):\r?$/gm)].flatMap(([, keys = '']) => keys.replaceAll('"', '').split(', ')),
  );
  const resolved = Object.keys(tableAt(parseTable(folder.read('package.json'), JSON.parse), ['resolutions']));
  const members = listMemberFolders(folder, '.').map(
    (home) => parseTable(folder.read(`${home}/package.json`), JSON.parse).name,
  );
  const isLocked = ([name, range]: [string, string]): boolean =>
    validRange(range) === null ||
    entries.has(`${name}@${range}`) ||
    entries.has(`${name}@npm:${range}`) ||
    members.includes(name) ||
    resolved.some((key) => key.includes(name));
  return comparePackages(folder, (declared) =>
    Object.entries(declared)
      .filter((entry) => !isLocked(entry))
      .map(([name]) => name),
  );
}

function listTables(value: unknown): SettingsTable[] {
  return asList(value).filter(isTable);
}

function normalize(name: unknown): string {
  return String(name)
    .toLowerCase()
    .replace(/[-_.]+/g, '-');
}

/** Every requirement of a pyproject.toml, with its bounds. */
function listRequirements(pyproject: SettingsTable): { name: string; bounds: string }[] {
  const groups = [
    tableAt(pyproject, ['project', 'optional-dependencies']),
    tableAt(pyproject, ['dependency-groups']),
  ].flatMap(Object.values);
  return asList([
    tableAt(pyproject, ['project']).dependencies ?? [],
    groups,
    tableAt(pyproject, ['tool', 'uv'])['dev-dependencies'] ?? [],
  ]).flatMap((line) => {
    const [, name, bounds = ''] =
      (typeof line === 'string' && /^\s*([\w.-]+)\s*(?:\[.*?\])?([^;@]*)/.exec(line)) || [];
    return name ? { name: normalize(name), bounds: sortBounds(bounds) } : [];
  });
}

function sortBounds(bounds: unknown = ''): string {
  return String(bounds)
    .replace(/[\s()]/g, '')
    .split(',')
    .map((bound) => bound.replace(/(?:\.0)+$/, '').replace(/\b0+(?=\d)/g, ''))
    .sort()
    .join();
}

function compareUv(text: string, folder: Folder): Mismatch[] {
  return listTables(parseToml(text).package).flatMap((locked) => {
    const { editable, virtual } = toVariables(locked.source);
    const manifest = posix.join(editable ?? virtual ?? '..', 'pyproject.toml');
    const pyproject = parseToml(folder.read(manifest));
    const { version, dynamic, name: own } = tableAt(pyproject, ['project']);
    if (!own || /dependencies/.test(String(dynamic))) return [];
    const metadata = tableAt(locked, ['metadata']);
    const had = listTables([metadata['requires-dist'], Object.values(tableAt(metadata, ['requires-dev']))]);
    const wanted = listRequirements(pyproject);
    const isSame = ({ name, bounds }: (typeof wanted)[number], entry: SettingsTable): boolean =>
      name === entry.name &&
      (bounds === sortBounds(entry.specifier) ||
        /[a-z]/i.test(bounds) ||
        ['git', 'url', 'path', 'editable', 'directory', 'virtual'].some((key) => key in entry));
    const names = [
      ...wanted
        .filter((each) => each.name !== normalize(own) && !had.some((entry) => isSame(each, entry)))
        .map(({ name }) => name),
      ...had
        .filter((entry) => !wanted.some(({ name }) => name === entry.name))
        .map(({ name }) => String(name)),
      ...(/^[\d.]+$/.test(String(version)) && sortBounds(version) !== sortBounds(locked.version)
        ? [String(own)]
        : []),
    ];
    return names.map((dependency) => ({ manifest, dependency }));
  });
}

function compareCargo(text: string, folder: Folder): Mismatch[] {
  const packages = listTables(parseToml(text).package);
  const shared = tableAt(parseToml(folder.read('Cargo.toml')), ['workspace', 'dependencies']);
  return folder.paths
    .filter((path) => posix.basename(path) === 'Cargo.toml')
    .flatMap((manifest) => {
      const table = parseToml(folder.read(manifest));
      const { name, version } = tableAt(table, ['package']);
      const locked = packages.find((each) => each.name === name && !each.source);
      if (!locked || (manifest !== 'Cargo.toml' && table.workspace)) return [];
      const sections = [table, ...Object.values(tableAt(table, ['target']))];
      const wanted = sections
        .flatMap((section) =>
          Object.entries(listDeclared(section, ['dependencies', 'dev-dependencies', 'build-dependencies'])),
        )
        .map(([key, given]) => {
          const entry = tableAt(given, []).workspace ? shared[key] : given;
          const { package: crate = key, version: range = '*' } = isTable(entry)
            ? entry
            : { package: key, version: entry };
          return {
            crate: String(crate),
            range: String(range)
              .split(',')
              .map((part) => part.trim().replace(/^(?=\d[^*]*$)/, '^'))
              .join(' '),
          };
        });
      const had = asList(locked.dependencies).map((line) => String(line).split(' ')[0] ?? '');
      const isLocked = ({ crate, range }: (typeof wanted)[number]): boolean =>
        had.includes(crate) && packages.some((each) => each.name === crate && isInRange(each.version, range));
      const names = [
        ...wanted.filter((each) => !isLocked(each)).map(({ crate }) => crate),
        ...had.filter((crate) => !wanted.some((each) => each.crate === crate)),
        ...(typeof version === 'string' && version !== locked.version ? [String(name)] : []),
      ];
      return names.map((dependency) => ({ manifest, dependency }));
    });
}

/** For a lockfile whose ranges only its own tool can compare. */
function byName(
  manifest: string,
  update: string,
  wanted: (text: string) => string[],
  locked: (text: string) => unknown[],
): Format {
  function compare(text: string, folder: Folder): Mismatch[] {
    const names = new Set(locked(text).map(normalize));
    return wanted(folder.read(manifest) ?? '')
      .filter((name) => !names.has(normalize(name)))
      .map((dependency) => ({ manifest, dependency }));
  }
  return { update, compare };
}

function listPoetryNames(text: string): string[] {
  const pyproject = parseToml(text);
  const poetry = tableAt(pyproject, ['tool', 'poetry']);
  const sections = [poetry, ...Object.values(tableAt(poetry, ['group']))];
  const names = sections.flatMap((section) =>
    Object.keys(listDeclared(section, ['dependencies', 'dev-dependencies'])),
  );
  const plain = asList(tableAt(pyproject, ['project']).dependencies).filter(
    (line) => !String(line).includes(';'),
  );
  return [
    ...names.filter((name) => name !== 'python'),
    ...listRequirements({ project: { dependencies: plain } }).map(({ name }) => name),
  ];
}

function listComposerNames(text: string): string[] {
  return listTables(['packages', 'packages-dev'].map((kind) => tableAt(JSON.parse(text), [])[kind])).flatMap(
    (entry) => [String(entry.name), ...Object.keys(listDeclared(entry, ['provide', 'replace']))],
  );
}

const NPM = { update: 'npm install', compare: compareNpm };

const FORMATS: Record<string, Format> = {
  'package-lock.json': NPM,
  'npm-shrinkwrap.json': NPM,
  'pnpm-lock.yaml': { update: 'pnpm install', compare: comparePnpm },
  'yarn.lock': { update: 'yarn install', compare: compareYarn },
  'bun.lock': { update: 'bun install', compare: compareBun },
  'uv.lock': { update: 'uv lock', compare: compareUv },
  'Cargo.lock': { update: 'cargo update --workspace', compare: compareCargo },
  'poetry.lock': byName('pyproject.toml', 'poetry lock', listPoetryNames, (text) =>
    listTables(parseToml(text).package).map(({ name }) => name),
  ),
  'composer.lock': byName(
    'composer.json',
    'composer update --minimal-changes',
    (text) =>
      Object.keys(listDeclared(parseTable(text, JSON.parse), ['require', 'require-dev'])).filter((name) =>
        name.includes('/'),
      ),
    listComposerNames,
  ),
  'Gemfile.lock': byName(
    'Gemfile',
    'bundle lock',
    (text) => text.match(/(?<=^gem ['"])[\w.-]+(?!.*\b(?:if|unless)\b)(?=['"])/gm) ?? [],
    (text) => text.match(/(?<=^ {2})[\w.-]+/gm) ?? [],
  ),
};

/** Compares without the network, and so by less than the lockfile's own tool would. Throws if it cannot be read. */
export function compareLockfile(
  name: string,
  folder: Folder,
): { mismatches: Mismatch[]; update: string } | undefined {
  const format = Object.hasOwn(FORMATS, name) ? FORMATS[name] : undefined;
  return format && { mismatches: format.compare(folder.read(name) ?? '', folder), update: format.update };
}
