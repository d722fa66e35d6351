import { realpathSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Check } from '../../core/check.ts';
import { collect } from '../../ecosystems/index.ts';
import { listPathsIn } from '../../ecosystems/paths.ts';
import type { Site } from '../../ecosystems/runner.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { hashJson } from '../../os/digest.ts';
import { isWithin, readStamp } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import type { Executor } from '../executor/executor.ts';
import { createSite } from '../executor/executor.ts';

/** The files outside a workspace that its toolchains read. */
export function findToolchainPlaces(executor: Executor, checks: readonly Check[]): string[] {
  const { env } = executor;
  const sites = checks.map((check) => createSite(executor, check));
  return [
    ...['.gitconfig', ...collect(({ toolchain }) => toolchain?.homeSettings)].map((name) =>
      join(env.HOME ?? '/', name),
    ),
    ...collect(({ toolchain }) => toolchain?.findOutsideFiles?.(sites, env)),
  ];
}

/** Names what a check's result depends on beyond the workspace: its variables, its programs and their packages. */
export function readToolchainHash(executor: Executor, check: Check): string {
  const site = createSite(executor, check);
  const shared = executor.toolchainHashes.get(site.cwd) ?? installedAround(site);
  executor.toolchainHashes.set(site.cwd, shared);
  return hashJson([site.env, shared, programStamp(locate(RUNNERS[check.use].program(site), site))]);
}

/** The same for every check of one folder. */
function installedAround(site: Site): string {
  const programs = collect(({ toolchain }) => toolchain?.programs?.(site)).flatMap(
    (name) => locate(name, site) ?? [],
  );
  // The program of pyenv, asdf or mise stays the same while the versions behind it change.
  const managers = [...new Set(programs.map(dirname))]
    .filter((folder) => basename(folder) === 'shims')
    .map(dirname);
  const versions = managers.flatMap((manager) => [
    ...listPathsIn(join(manager, 'versions')),
    ...listPathsIn(join(manager, 'installs')).flatMap((tool) => listPathsIn(tool)),
  ]);
  // Outside the project only an installer writes, and each install changes the folder itself.
  const installs = [
    ...(site.env.PATH?.split(delimiter) ?? []).filter((folder) => !isWithin(site.workspace, folder)),
    join(site.env.HOME ?? '/', '.tool-versions'),
    ...managers.map((manager) => join(manager, 'version')),
    ...versions,
    ...collect(({ toolchain }) => toolchain?.findInstalls?.(site, versions)),
  ];
  return hashJson([programs.map(programStamp), installs.map(readStamp)]);
}

function locate(name: string, { env, cwd }: Site): string | undefined {
  return findProgram(name, env.PATH, cwd);
}

function programStamp(path: string | undefined): string | undefined {
  return path && `${path} ${readStamp(realpathSync.native(path))}`;
}
