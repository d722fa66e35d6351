import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Check } from '../core/check.ts';
import { parseConfig } from '../core/config/parse.ts';
import { CONFIG_FILE, type Config, configSchema } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { appliedProposals, type Unit } from '../core/unit.ts';
import { findUp } from '../ecosystems/paths.ts';
import { isWithin, listFolder, readStats } from '../os/files.ts';
import { readFile } from '../repo/own-files.ts';
import { readFromTree } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { BUILD, cacheEntry } from '../store/cache.ts';

const treeConfigSchema = z.object({ text: z.optional(z.string()) });

export function readConfig(workspace: Workspace): Config {
  if (workspace.origin) return workspace.origin.config;
  const text = readConfigText(workspace);
  return text === undefined ? {} : loadConfigText(workspace, text);
}

/** Reading YAML takes longer than asking git what has changed, so a text is read once. */
export function loadConfigText({ home }: Workspace, text: string): Config {
  const memo = cacheEntry(home, 'configs', [BUILD, text], configSchema);
  return memo.get() ?? memo.set(parseConfig(text));
}

export function readConfigText(workspace: Workspace): string | undefined {
  const text = readFile(workspace, CONFIG_FILE, LIMITS.configBytes);
  if (text !== undefined) return text;
  const misnamed = listFolder(workspace.root).find(({ name }) => /^\.?b3ubot\.ya?ml$/i.test(name));
  if (misnamed?.isFile())
    throw new UsageError(
      `${misnamed.name} is not read: the config is ${CONFIG_FILE}`,
      `mv ${misnamed.name} ${CONFIG_FILE}`,
    );
  return undefined;
}

/** Detection must not quietly take the place of a config that the person keeps in the current subproject. */
export function refuseStrayConfig({ root }: Workspace, cwd: string): void {
  if (!isWithin(root, cwd) || readStats(join(root, CONFIG_FILE))) return;
  const stray = findUp({ root, cwd }, CONFIG_FILE);
  if (!stray) return;
  const path = relative(root, stray);
  throw new UsageError(
    `${path} is not read: the config belongs at the root of the repository`,
    `move it to ${root}, and give its checks \`cwd: ${dirname(path)}\``,
  );
}

/** The config on disk, unless that is a provider's doing: a proposal never changes what judges it. */
export function readJudgingConfig(workspace: Workspace, unit: Unit | undefined): Config {
  if (workspace.origin) return workspace.origin.config;
  const touching = unit ? appliedProposals(unit).filter(({ files }) => files.includes(CONFIG_FILE)) : [];
  const [first, last] = [touching[0], touching.at(-1)];
  const isAsProposed =
    last && readFromTree(workspace, last.after, CONFIG_FILE) === readFile(workspace, CONFIG_FILE, Infinity);
  return first && isAsProposed ? (readTreeConfig(workspace, first.from) ?? {}) : readConfig(workspace);
}

/** `null` where a tree has no config, or none that can be read. */
export function readTreeConfig(workspace: Workspace, tree: string): Config | null {
  const text = readTreeConfigText(workspace, tree);
  try {
    return text === undefined ? null : loadConfigText(workspace, text);
  } catch (error) {
    if (error instanceof UsageError) return null;
    throw error;
  }
}

export function readTreeConfigText(workspace: Workspace, tree: string): string | undefined {
  const memo = cacheEntry(workspace.home, 'config-texts', tree, treeConfigSchema);
  return (memo.get() ?? memo.set({ text: readFromTree(workspace, tree, CONFIG_FILE) })).text;
}

/** The oracles' folders, and the files that their commands start with, wherever they are. */
export function findOraclePaths(
  workspace: string,
  checks: readonly Check[],
  isOracle: (file: string) => boolean = () => true,
): string[] {
  return checks
    .filter(({ tier }) => tier === 'T3')
    .flatMap(({ overlay, run = [], cwd }) => [
      ...(overlay ? [resolve(workspace, overlay)] : []),
      ...run
        .slice(0, 2)
        .map((word) => resolve(workspace, cwd, word))
        .filter((path) => readStats(path)?.isFile() && isOracle(path)),
    ]);
}

/** The oracles' files inside the workspace, from its root. A provider is not shown them. */
export function heldOutPaths(workspace: string, checks: readonly Check[]): string[] {
  return findOraclePaths(workspace, checks)
    .filter((path) => path !== workspace && isWithin(workspace, path))
    .map((path) => relative(workspace, path));
}
