import { realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Check } from '../../core/check.ts';
import type { Site } from '../../ecosystems/adapter.ts';
import { interpreterOf } from '../../ecosystems/python/environment.ts';
import { ADAPTERS } from '../../ecosystems/registry.ts';
import { hashJson } from '../../os/digest.ts';
import type { Environment } from '../../os/exec.ts';
import { isWithin, listFolder, readStamp } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import type { Executor } from '../executor/executor.ts';
import { siteOf } from '../executor/executor.ts';

/** What a check may start without naming it, as `make test` does. */
const TOOLCHAINS = ['node', 'go', 'cc', 'java', 'ruby'];

/** Settings in the home folder that change what a toolchain does. */
const HOME_SETTINGS = [
  ...['.npmrc', '.yarnrc', '.yarnrc.yml', '.cargo/config.toml', '.config/go/env', '.gitconfig'],
  ...['.config/ruff', '.mypy.ini', '.config/mypy', '.m2/settings.xml', '.gradle/gradle.properties', '.rspec'],
];

/** The files outside a workspace that its toolchains read. Those of Python say where editable installs lie. */
export function findToolchainPlaces(executor: Executor, checks: readonly Check[]): string[] {
  const { HOME = '/', VIRTUAL_ENV } = executor.env;
  const pythons = new Set(
    checks.flatMap((check) => {
      const site = siteOf(executor, check);
      return (/^(?:py|unittest|mypy|command)/.test(check.use) && locate(interpreterOf(site), site)) || [];
    }),
  );
  const searchPaths = [...pythons]
    .flatMap((python) => pythonPrefixes(python, executor.env).flatMap(sitePackagesOf))
    .flatMap((folder) =>
      listFolder(folder).flatMap(({ name }) =>
        /\.pth$|\.egg-link$|^__editable__/.test(name) ? join(folder, name) : [],
      ),
    );
  return [
    ...HOME_SETTINGS.map((name) => join(HOME, name)),
    ...(VIRTUAL_ENV ? [VIRTUAL_ENV] : []),
    ...searchPaths,
  ];
}

/** Names what a check's result depends on beyond the workspace: its variables, its programs and their packages. */
export function readToolchainHash(executor: Executor, check: Check): string {
  const site = siteOf(executor, check);
  const shared = executor.seenAround.get(site.cwd) ?? installedAround(site);
  executor.seenAround.set(site.cwd, shared);
  return hashJson([site.env, shared, programStamp(locate(ADAPTERS[check.use].program(site), site))]);
}

/** The same for every check of one folder. */
function installedAround(site: Site): string {
  const python = locate(interpreterOf(site), site);
  const programs = [python, ...TOOLCHAINS.map((name) => locate(name, site))].filter(
    (path) => path !== undefined,
  );
  const packages = python ? pythonPrefixes(python, site.env).flatMap(sitePackagesOf) : [];
  const folders = [...packages, ...(site.env.PATH?.split(delimiter) ?? [])].filter(
    (folder) => !isWithin(site.workspace, folder),
  );
  return hashJson([
    programs.map(programStamp),
    // Outside the project only an installer writes, and each install changes the folder itself.
    [...folders, ...managedVersions(programs, site.env)].map(readStamp),
  ]);
}

function locate(name: string, { env, cwd }: Site): string | undefined {
  return findProgram(name, env.PATH, cwd);
}

function programStamp(path: string | undefined): string | undefined {
  return path && `${path} ${readStamp(realpathSync.native(path))}`;
}

function pythonPrefixes(python: string, { HOME = '/' }: Environment): string[] {
  const prefix = dirname(dirname(python));
  return [prefix, join(prefix, 'local'), join(HOME, '.local')];
}

function sitePackagesOf(prefix: string): string[] {
  return pathsIn(join(prefix, 'lib'), 'python').flatMap((lib) => [
    join(lib, 'site-packages'),
    join(lib, 'dist-packages'),
  ]);
}

/** The program of rustup, pyenv, asdf or mise stays the same while the versions behind it change. */
function managedVersions(programs: readonly string[], { HOME = '/', RUSTUP_HOME }: Environment): string[] {
  const rustup = RUSTUP_HOME ?? join(HOME, '.rustup');
  const shims = new Set(programs.map(dirname).filter((folder) => basename(folder) === 'shims'));
  const managers = [...shims].map(dirname);
  const versions = managers.flatMap((manager) => [
    ...pathsIn(join(manager, 'versions')),
    ...pathsIn(join(manager, 'installs')).flatMap((tool) => pathsIn(tool)),
  ]);
  return [
    join(rustup, 'settings.toml'),
    ...pathsIn(join(rustup, 'toolchains')).map((toolchain) => join(toolchain, 'bin', 'rustc')),
    join(HOME, '.tool-versions'),
    ...managers.map((manager) => join(manager, 'version')),
    ...versions.flatMap((version) => [version, ...sitePackagesOf(version)]),
  ];
}

function pathsIn(folder: string, start = ''): string[] {
  return listFolder(folder).flatMap(({ name }) => (name.startsWith(start) ? join(folder, name) : []));
}
