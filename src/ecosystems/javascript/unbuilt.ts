import { existsSync, realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { isWithin, readText } from '../../os/files.ts';
import type { Site } from '../adapter.ts';
import { findUp, foldersUp, managerOf, manifestAt } from './project.ts';

const UNRESOLVED =
  /(?:Cannot find (?:module|package)|Failed to resolve (?:import|entry for package)) ['"](?:[^'"\n]*node_modules\/)?((?:@[\w.-]+\/)?\w[\w.-]*)/g;

/** Finds, in the text of a failed run, a package of the workspace that is imported and was never built. */
export function unbuiltPackage(text: string, site: Site): EnvironmentError | undefined {
  for (const name of new Set([...text.matchAll(UNRESOLVED)].map(([, name = '']) => name))) {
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
  const { scripts, main, types, exports } = manifestAt(folder);
  const entryPoints = JSON.stringify([main, types, exports]);
  const outputs = [...entryPoints.matchAll(/[:,[]"(?:\.\/)?([\w-]+)\//g)].map(([, name = '']) => name);
  const ignores = foldersUp({ root, cwd: folder }).map((above) => readText(join(above, '.gitignore')) ?? '');
  const isIgnored = (name: string): boolean => new RegExp(`(^|/)${name}[/*]*$`, 'm').test(ignores.join('\n'));
  return 'build' in scripts && outputs.some((name) => isIgnored(name) && !existsSync(join(folder, name)));
}

/** The workspace's own script knows the order in which its packages build. */
function buildCommand(packageFolder: string, site: Site): string {
  const { name, folder } = managerOf(site);
  const where = relative(site.root, 'build' in manifestAt(folder).scripts ? folder : packageFolder);
  return `${where && `cd ${shellWord(where)} && `}${name} run build`;
}
