import { existsSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { isWithin, readText } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import type { Site } from '../adapter.ts';
import { dependenciesOf, type Manifest, parseManifest } from './manifest.ts';

export type Place = Pick<Site, 'root' | 'cwd'>;

const LOCKFILES = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['pnpm-workspace.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
] as const;

export function manifestAt(folder: string): Manifest {
  return parseManifest(readText(join(folder, 'package.json')));
}

/** The check's folder and each one above it, as far as the root. */
export function foldersUp({ root, cwd }: Place): string[] {
  return cwd === root || !isWithin(root, cwd) ? [cwd] : [cwd, ...foldersUp({ root, cwd: dirname(cwd) })];
}

export function findUp(place: Place, path: string): string | undefined {
  return foldersUp(place)
    .map((folder) => join(folder, path))
    .find(existsSync);
}

/** The package manager, and the folder where it installs. */
export function managerOf(site: Site): { name: string; folder: string } {
  for (const folder of foldersUp(site)) {
    const declared = /^(?:npm|pnpm|yarn)(?=@)/.exec(manifestAt(folder).packageManager)?.[0];
    const name = declared ?? LOCKFILES.find(([file]) => existsSync(join(folder, file)))?.[1];
    if (name) return { name, folder };
  }
  return { name: 'npm', folder: site.cwd };
}

/** The command that installs the project's dependencies, and `needed` if it is not among them. */
export function installCommand(site: Site, needed?: string): string {
  const { name, folder } = managerOf(site);
  const adds = needed !== undefined && !isDeclared(site, needed);
  const command = adds ? `${name} ${name === 'npm' ? 'install' : 'add'} -D ${needed}` : `${name} install`;
  const where = relative(site.root, adds ? site.cwd : folder);
  return where ? `cd ${shellWord(where)} && ${command}` : command;
}

export function isDeclared(site: Site, name: string): boolean {
  return foldersUp(site).some((folder) => dependenciesOf(manifestAt(folder)).includes(name));
}

/** Yarn's Plug'n'Play keeps no node_modules. */
export function isPlugAndPlay(site: Site): boolean {
  return findUp(site, '.pnp.cjs') !== undefined;
}

/** `PATH` as a package script has it. */
export function scriptPath(site: Site): string {
  const bins = foldersUp(site).map((folder) => join(folder, 'node_modules', '.bin'));
  return [...bins, site.env.PATH ?? ''].join(delimiter);
}

/** A program that comes in an npm package. */
interface Tool {
  bin: string;
  package: string;
}

/** The project's own copy. One on `PATH` serves only a project that asks for no version of its own. */
export function programOf(site: Site, tool: Tool): string {
  if (isPlugAndPlay(site)) return 'yarn';
  const bin = join('node_modules', '.bin', tool.bin);
  return findUp(site, bin) ?? (isDeclared(site, tool.package) ? join(site.cwd, bin) : tool.bin);
}

/** The start of an argv that runs the tool. */
export function requireTool(site: Site, tool: Tool): string[] {
  if (isPlugAndPlay(site)) return ['yarn', 'run', '--binaries-only', tool.bin];
  const program = findProgram(programOf(site, tool), site.env.PATH, site.cwd);
  if (!program)
    throw new EnvironmentError(`${tool.bin} is not installed`, installCommand(site, tool.package));
  return [program];
}
