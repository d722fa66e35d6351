import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { EnvironmentError, NotInstalledError } from '../../core/errors.ts';
import { isWithin, readText } from '../../os/files.ts';
import { readBlocks } from '../../os/lines.ts';
import { commandIn, findUp, foldersUp, fromRoot } from '../paths.ts';
import type { Exit, Site } from '../runner.ts';
import {
  dependencyNames,
  findManager,
  installCommand,
  isDeclared,
  isPlugAndPlay,
  readManifest,
} from './project.ts';

const UNRESOLVED =
  /(?:Cannot find (?:module|package)|Failed to (?:resolve import|load url)) ['"]?((?:@[\w.-]+\/)?\w[\w.-]*)/g;
const NO_PROGRAM = /^\S*sh: (?:(?:line )?\d+: )?([\w.-]+): (?:command )?not found/m;
const SHELL_NOT_FOUND = 127;

/** Throws if a command failed for want of an install, which no edit to the code would mend. */
export function requireInstalled(site: Site, { code, output }: Exit): void {
  if (code === 0 || isPlugAndPlay(site)) return;
  requireNodeModules(site);

  const install = installCommand(site);

  for (const block of readBlocks(output)) {
    const program = code === SHELL_NOT_FOUND || code === 1 ? NO_PROGRAM.exec(block)?.[1] : undefined;
    if (program && (code === SHELL_NOT_FOUND || isAbsent(site, program))) {
      const next = isDeclared(site, program) ? install : `install ${program}, or run \`${install}\``;
      throw new NotInstalledError(`${program} is not installed`, next);
    }
    const missing = findMissingPackage(block, site);
    if (missing) throw missing;
  }
}

/** Finds, in the text of a failed run, a declared dependency that is not installed. */
export function findMissingPackage(text: string, site: Site): EnvironmentError | undefined {
  if (isPlugAndPlay(site)) return undefined;
  const names = new Set([...text.matchAll(UNRESOLVED)].map(([, name = '']) => name));
  const missing = [...names].find((name) => isAbsent(site, name));
  return missing
    ? new NotInstalledError(`${missing} is declared but not installed`, installCommand(site))
    : undefined;
}

export function requireNodeModules(site: Site): void {
  const declares = foldersUp(site).some((folder) => dependencyNames(readManifest(folder)).length > 0);
  if (declares && !findUp(site, 'node_modules') && !isPlugAndPlay(site)) {
    throw new NotInstalledError("the project's dependencies are not installed", installCommand(site));
  }
}

function isAbsent(site: Site, name: string): boolean {
  return isDeclared(site, name) && !findUp(site, join('node_modules', name));
}

const NO_ENTRY_POINT =
  /(?:Cannot find (?:module|package)|Failed to resolve (?:import|entry for package)) ['"](?:[^'"\n]*node_modules\/)?((?:@[\w.-]+\/)?\w[\w.-]*)/g;

/** Finds, in the text of a failed run, a package of the workspace that is imported and was never built. */
export function findUnbuiltPackage(text: string, site: Site): EnvironmentError | undefined {
  for (const name of new Set([...text.matchAll(NO_ENTRY_POINT)].map(([, name = '']) => name))) {
    const link = findUp(site, join('node_modules', name));
    const folder = link && realpathSync(link);
    if (folder && isUnbuilt(folder, site))
      return new EnvironmentError(`${name} is not built`, buildCommand(folder, site));
  }
  return undefined;
}

/** An entry point in an absent folder that git does not ignore is a mistake in the manifest instead. */
function isUnbuilt(folder: string, { root }: Site): boolean {
  if (!isWithin(root, folder) || relative(root, folder).includes('node_modules')) return false;
  const { scripts, main, types, exports } = readManifest(folder);
  const entryPoints = JSON.stringify([main, types, exports]);
  const outputs = [...entryPoints.matchAll(/[:,[]"(?:\.\/)?([\w-]+)\//g)].map(([, name = '']) => name);
  const ignores = foldersUp({ root, cwd: folder }).map((above) => readText(join(above, '.gitignore')) ?? '');
  const isIgnored = (name: string): boolean => new RegExp(`(^|/)${name}[/*]*$`, 'm').test(ignores.join('\n'));
  return 'build' in scripts && outputs.some((name) => isIgnored(name) && !existsSync(join(folder, name)));
}

/** The workspace's own script knows the order in which its packages build. */
function buildCommand(packageFolder: string, site: Site): string {
  const { name, folder } = findManager(site);
  return commandIn(
    fromRoot(site, 'build' in readManifest(folder).scripts ? folder : packageFolder),
    `${name} run build`,
  );
}
