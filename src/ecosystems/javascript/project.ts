import { join } from 'node:path';
import * as z from 'zod/mini';
import { NotInstalledError } from '../../core/errors.ts';
import { exists, readText } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import { parseJson } from '../parse.ts';
import { commandIn, findUp, foldersUp, fromRoot } from '../paths.ts';
import type { Folder, Site } from '../runner.ts';

const table = z.catch(z.record(z.string(), z.catch(z.string(), '')), {});

const manifestSchema = z.looseObject({
  type: z.catch(z.string(), ''),
  packageManager: z.catch(z.string(), ''),
  scripts: table,
  dependencies: table,
  devDependencies: table,
});
export type PackageJson = z.infer<typeof manifestSchema>;

/** A missing or broken package.json reads as empty: the tool that needs it says what is wrong. */
export function parseManifest(text: string | undefined): PackageJson {
  return parseJson(text, manifestSchema) ?? manifestSchema.parse({});
}

export function dependencyNames(manifest: PackageJson): string[] {
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
}

const LOCKFILES = [
  ['pnpm-lock.yaml', 'pnpm'],
  ['pnpm-workspace.yaml', 'pnpm'],
  ['yarn.lock', 'yarn'],
  ['package-lock.json', 'npm'],
  ['bun.lock', 'bun'],
  ['bun.lockb', 'bun'],
] as const;

export function readManifest(folder: string): PackageJson {
  return parseManifest(readText(join(folder, 'package.json')));
}

/** The package manager, and the folder where it installs. */
export function findManager(site: Site): { name: string; folder: string } {
  for (const folder of foldersUp(site)) {
    const declared = /^(?:npm|pnpm|yarn|bun)(?=@)/.exec(readManifest(folder).packageManager)?.[0];
    const name = declared ?? LOCKFILES.find(([file]) => exists(join(folder, file)))?.[1];
    if (name) return { name, folder };
  }
  return { name: 'npm', folder: site.cwd };
}

/** The command that installs the project's dependencies, and `needed` if it is not among them. */
export function installCommand(site: Site, needed?: string): string {
  const { name, folder } = findManager(site);
  const adds = needed !== undefined && !isDeclared(site, needed);
  const command = adds ? `${name} ${name === 'npm' ? 'install' : 'add'} -D ${needed}` : `${name} install`;
  return commandIn(fromRoot(site, adds ? site.cwd : folder), command);
}

export function isDeclared(site: Site, name: string): boolean {
  return foldersUp(site).some((folder) => dependencyNames(readManifest(folder)).includes(name));
}

/** Yarn's Plug'n'Play keeps no node_modules. */
export function isPlugAndPlay(site: Site): boolean {
  return findUp(site, '.pnp.cjs') !== undefined;
}

/** What a package script has first on its `PATH`. */
export function binFolders(site: Site): string[] {
  return foldersUp(site).map((folder) => join(folder, 'node_modules', '.bin'));
}

export function packageIn({ read }: Folder): PackageJson {
  return parseManifest(read('package.json'));
}

export function isMonorepo(folder: Folder): boolean {
  return packageIn(folder).workspaces !== undefined || folder.paths.includes('pnpm-workspace.yaml');
}

/** A program that comes in an npm package. */
interface PackagedTool {
  bin: string;
  package: string;
}

/** The project's own copy. One on `PATH` serves only a project that asks for no version of its own. */
export function locateTool(site: Site, tool: PackagedTool): string {
  if (isPlugAndPlay(site)) return 'yarn';
  const bin = join('node_modules', '.bin', tool.bin);
  return findUp(site, bin) ?? (isDeclared(site, tool.package) ? join(site.cwd, bin) : tool.bin);
}

/** The start of an argv that runs the tool. */
export function requireTool(site: Site, tool: PackagedTool): string[] {
  if (isPlugAndPlay(site)) return ['yarn', 'run', '--binaries-only', tool.bin];
  const program = findProgram(locateTool(site, tool), site.env.PATH, site.cwd);
  if (!program)
    throw new NotInstalledError(`${tool.bin} is not installed`, installCommand(site, tool.package));
  return [program];
}

const CONFIGS = {
  jest: { file: /^jest\.config\.(?:[cm]?[jt]s|json)$/, key: 'jest' },
  vitest: { file: /^(?:vitest\.(?:config|workspace)|vite\.config)\.(?:[cm]?[jt]s|json)$/ },
  mocha: { file: /^\.mocharc\.\w+$/, key: 'mocha' },
  eslint: { file: /^(?:eslint\.config\.[cm]?[jt]s|\.eslintrc(?:\.\w+)?)$/, key: 'eslintConfig' },
  ava: { file: /^ava\.config\.[cm]?js$/, key: 'ava' },
  oxlint: { file: /^(?:\.oxlintrc\.jsonc?|oxlint\.config\.ts)$/ },
  biome: { file: /^biome\.jsonc?$/ },
  tsc: { file: /^tsconfig\.json$/ },
};
type Configurable = keyof typeof CONFIGS;

/** The text of a tool's settings in this folder, or `undefined` if it has none. */
export function findSettings(folder: Folder, tool: Configurable): string | undefined {
  const { file, key }: { file: RegExp; key?: string } = CONFIGS[tool];
  const texts = folder.paths
    .filter((path) => file.test(path))
    .flatMap((path) => {
      const text = folder.read(path) ?? '';
      return path.startsWith('vite.') && !/\btest\s*:/.test(text) ? [] : [text];
    });
  const inManifest = key && packageIn(folder)[key];
  if (inManifest) texts.push(JSON.stringify(inManifest));
  return texts.length > 0 ? texts.join('\n') : undefined;
}
