import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listFolder, stampOf } from '../system/files.ts';
import { findProgram } from '../system/programs.ts';
import { installStamp } from '../workspace/scratch/installed.ts';
import type { Site } from './adapter.ts';
import { ADAPTERS } from './registry.ts';
import { foldersUp } from './runners/javascript/project.ts';
import { interpreterOf } from './runners/python/environment.ts';

/** All that a check's result depends on beyond the tree: its variables, programs, packages and `.env` files. */
export function surroundingsOf(site: Site): unknown {
  const { check, env, cwd } = site;
  const locate = (name: string): string | undefined => findProgram(name, env.PATH, cwd);
  const python = locate(interpreterOf(site));
  const programs = [locate(ADAPTERS[check.use].program(site)), locate('node'), python];
  const folders = foldersUp(site);
  const packages = [
    ...folders.map((folder) => join(folder, 'node_modules')),
    ...(python ? sitePackagesOf(dirname(dirname(python))) : []),
    ...(env.HOME ? [join(env.RUSTUP_HOME ?? join(env.HOME, '.rustup'), 'toolchains')] : []),
  ];
  const settings = folders.flatMap((folder) =>
    listFolder(folder).flatMap((entry) =>
      entry.isFile() && entry.name.startsWith('.env') ? join(folder, entry.name) : [],
    ),
  );
  return [
    env,
    programs.map((path) => path && [path, stampOf(realpathSync(path))]),
    packages.map(installStamp),
    settings.map(stampOf),
  ];
}

function sitePackagesOf(prefix: string): string[] {
  const lib = join(prefix, 'lib');
  return listFolder(lib)
    .filter(({ name }) => name.startsWith('python'))
    .flatMap(({ name }) => [join(lib, name, 'site-packages'), join(lib, name, 'dist-packages')]);
}
