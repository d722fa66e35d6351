import * as z from 'zod/mini';
import type { Gate, ProjectChecks } from '../core/check.ts';
import { type Check, projectChecksSchema } from '../core/check.ts';
import type { Config } from '../core/config/schema.ts';
import { configuredChecks } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { loadCiReader, needsCiReader } from '../ecosystems/ci/load.ts';
import { detectChecks, suggestCommand } from '../ecosystems/detect.ts';
import type { Folder } from '../ecosystems/runner.ts';
import { RUNNERS } from '../ecosystems/runners.ts';
import { hashJson } from '../os/digest.ts';
import { findCheckedOut, readSparsePatterns } from '../repo/sparse.ts';
import { readManyFromTree } from '../repo/tree-files.ts';
import { readPaths } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { BUILD, cacheEntry } from '../store/cache.ts';

/** The checks that one version of the project has set up. */
export function detectInTree(workspace: Workspace, tree: string): Check[] {
  return readProjectChecks(workspace, tree).checks;
}

export function readProjectChecks(workspace: Workspace, tree: string): ProjectChecks {
  const key = [BUILD, tree, readSparsePatterns(workspace)];
  const memo = cacheEntry(workspace.home, 'detected', key, projectChecksSchema);
  // Parsed either way, since the order of the keys is part of a reused pass's fingerprint.
  return memo.get() ?? memo.set(projectChecksSchema.parse(detect(workspace, tree)));
}

/** Each edit makes a new tree, and a monorepo has hundreds of manifests: those read last time are fetched at once. */
function detect(workspace: Workspace, tree: string): ProjectChecks {
  const lastRead = cacheEntry(workspace.home, 'manifests', 'all', z.array(z.string()));
  const folder = recordReads(openTreeFolder(workspace, tree, lastRead.get()));
  const checks = detectChecks(folder);
  const found = needsCiReader(folder, checks)
    ? readCiOnce(workspace, folder, checks)
    : { checks, notRun: [] };
  lastRead.set([...folder.texts.keys()]);
  return found;
}

/** An edit seldom touches what CI was read from, so the last answer stands while those files and all names do. */
function readCiOnce({ home }: Workspace, folder: Folder, detected: readonly Check[]): ProjectChecks {
  const schema = z.object({ read: z.array(z.string()), digest: z.string(), found: projectChecksSchema });
  const memo = cacheEntry(home, 'ci', [BUILD, folder.paths, detected], schema);
  const hashFiles = (paths: readonly string[]): string => hashJson(paths.map((path) => folder.read(path)));
  const kept = memo.get();
  if (kept && kept.digest === hashFiles(kept.read)) return kept.found;
  const watched = recordReads(folder);
  const found = loadCiReader().readCi(watched, detected);
  const read = [...watched.texts.keys()];
  return memo.set({ read, digest: hashFiles(read), found }).found;
}

function recordReads(folder: Folder): Folder & { texts: Map<string, string> } {
  const texts = new Map<string, string>();
  function read(path: string): string | undefined {
    const text = texts.get(path) ?? folder.read(path);
    if (text !== undefined) texts.set(path, text);
    return text;
  }
  return { paths: folder.paths, read, texts };
}

export function openTreeFolder(
  workspace: Workspace,
  tree: string,
  likelyRead: readonly string[] = [],
): Folder {
  const all = readPaths(workspace, tree);
  const paths = readSparsePatterns(workspace) ? findCheckedOut(workspace, all) : all;
  const known = new Set(paths);
  const fetched = readManyFromTree(
    workspace,
    tree,
    likelyRead.filter((path) => known.has(path)),
  );
  function read(path: string): string | undefined {
    if (!known.has(path)) return undefined;
    return fetched.get(path) ?? readManyFromTree(workspace, tree, [path]).get(path);
  }
  return { paths, read };
}

/** With no step file: the config's checks, or else the detected ones. Each is its own gate, by its own name. */
export function workspaceGates(workspace: Workspace, config: Config, tree: string): Gate[] {
  const named = configuredChecks(config);
  return (named.length > 0 ? named : detectInTree(workspace, tree)).map((check) => ({
    id: check.name,
    check,
  }));
}

export function noGatesFound({ root }: Workspace): UsageError {
  const { run, report } = suggestCommand(root);
  const settings = [`run: [${run.join(', ')}]`, ...(report ? [`report: "${report}"`] : [])];
  const lines = ['checks:', '  test:', ...settings.map((setting) => `    ${setting}`)];
  const example = lines.map((line) => `\n  ${line}`).join('');
  return new UsageError(
    `no check is set up here that b3ubot knows, so nothing could call this green. Name one in b3ubot.yaml:\n${example}\n`,
    'write b3ubot.yaml, then: b3ubot doctor',
  );
}

/** Whether a tool can mend what this check finds. What an oracle finds is for no tool to see. */
export function hasFix({ fix, use, tier }: Check): boolean {
  return tier !== 'T3' && (fix !== undefined || RUNNERS[use].fix !== undefined);
}
