import { join, posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import type { Tool } from '../../ecosystems/ecosystem.ts';
import { namesFor, steersARunner } from '../../ecosystems/file-names.ts';
import { TOOLS, toolsFor } from '../../ecosystems/index.ts';
import { hashJson } from '../../os/digest.ts';
import { filesUnder, readStats, readText } from '../../os/files.ts';
import { listIgnoredPaths, readIgnoreRules } from '../../repo/ignored.ts';
import { type Change, MODES, readFromTree } from '../../repo/trees.ts';
import type { RunContext } from '../context.ts';

const found = new WeakMap<RunContext, string[]>();

/**
 * The files that this check obeys and no tree shows, since a rule that the base did not have ignores them:
 * one that is new, in a `.gitignore` that ignores itself, or in `.git/info/exclude`.
 */
export async function findHiddenSettings(context: RunContext, check: Check): Promise<Change[]> {
  const tools = toolsFor(check);
  if (tools.length === 0) return [];
  const hidden = found.get(context) ?? (await listNewlyIgnored(context));
  found.set(context, hidden);
  if (hidden.length === 0) return [];
  const { isSettings } = namesFor(tools);
  return hidden
    .filter((path) => isSettings(path) || isSharedOrShadow(path, tools))
    .map((path) => {
      const hash = hashJson(readText(join(context.executor.workspace.root, path)) ?? '');
      return { path, after: { mode: MODES.file, hash } };
    });
}

/** Tells the ignored files and folders that a copy must do without. */
export function leavingBehind(hidden: readonly Change[]): (ignored: string) => boolean {
  return (ignored) => hidden.some(({ path }) => path === ignored || path.startsWith(`${ignored}/`));
}

function isSharedOrShadow(path: string, tools: readonly Tool[]): boolean {
  return tools.some(
    (tool) => tool.sharedSettings?.includes(posix.basename(path)) || tool.isShadowedBy?.(path),
  );
}

async function listNewlyIgnored({ executor: { workspace }, base }: RunContext): Promise<string[]> {
  const { root } = workspace;
  const isFolder = (path: string): boolean => readStats(join(root, path))?.isDirectory() === true;
  const suspects = listIgnoredPaths(workspace)
    .filter(({ kind }) => kind === 'other')
    .flatMap(({ path }) =>
      steersARunner(path) || isSharedOrShadow(path, TOOLS) || isFolder(path) ? path : [],
    );
  if (suspects.length === 0) return [];

  return [...(await readIgnoreRules(workspace, suspects))].flatMap(([path, { source, pattern }]) => {
    const oldRules = readFromTree(workspace, base, source)?.split('\n') ?? [];
    if (oldRules.some((old) => old.trim() === pattern.trim())) return [];

    if (!isFolder(path)) return path;
    return [...filesUnder(root, path)].filter(
      (file) => steersARunner(file) || TOOLS.some((tool) => tool.isShadowedBy?.(file)),
    );
  });
}
