import { cpSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Config } from '../../core/config/schema.ts';
import { configuredChecks } from '../../core/config/schema.ts';
import { LEDGER_FILE } from '../../core/paths.ts';
import { inNewFolder, isWithin, listPaths, readStats, readText, remove } from '../../os/files.ts';
import { tryLock } from '../../os/lock.ts';
import { keptFilesFolder, listOwnFiles } from '../own-files.ts';
import { takeSnapshot } from '../snapshot.ts';
import type { Repository, Workspace } from '../workspace.ts';
import { gitDirPath, privateGit } from '../workspace.ts';
import { scratchArea } from './area.ts';
import type { Copy } from './copy.ts';
import { withCopy } from './copy.ts';
import { carryIgnored } from './for-checks.ts';
import type { Relocation } from './relocation.ts';

export interface Checkout {
  /** What progress there belongs to. */
  branch: string;
  tree: string;
  head?: string;
  config: Config;
}

/**
 * Lends a workspace that is a scratch copy of a tree, with the person's packages and ignored settings.
 * It shares their data home, refs and git settings, and is in no list of worktrees, so a crash leaves none behind.
 */
export function withWorktree<T>(
  origin: Workspace,
  { branch, tree, head, config }: Checkout,
  use: (workspace: Workspace, relocation: Relocation) => Promise<T>,
): Promise<T> {
  return withCopy(origin, 'worktree', tree, async (copy) => {
    const { root } = copy;
    const { home } = origin;
    await carryIgnored(origin, copy, () => false);
    linkOutsideOracles(origin, copy, config);
    const repository = await makeGitDir(origin, copy, head);
    const git = privateGit(root, home, repository).with({ settings: ['core.fsmonitor=false'] });
    const workspace = { root, home, branch, repository, git, origin: { workspace: origin, config } };
    // A file that only the person's own rules ignore would be part of this tree, and reach a provider.
    for (const path of (await takeSnapshot(workspace)).untracked) remove(join(root, path));
    const kept = keptFilesFolder(workspace);
    for (const from of [origin.root, kept]) {
      for (const path of listOwnFiles(from).filter((each) => from === kept || each === LEDGER_FILE))
        cpSync(join(from, path), inNewFolder(join(root, path)), { dereference: true });
    }
    return use(workspace, copy.relocation);
  });
}

/** What git keeps for a linked worktree, where only b3ubot looks. Checks see the copy's own `.git`. */
async function makeGitDir(origin: Workspace, { slot }: Copy, head: string | undefined): Promise<Repository> {
  const gitDir = join(slot, 'git');
  const common = resolve(origin.root, await origin.git.line(['rev-parse', '--git-common-dir']));
  remove(gitDir);
  writeFileSync(inNewFolder(join(gitDir, 'commondir')), `${common}\n`);
  writeFileSync(join(gitDir, 'HEAD'), `${head ?? 'ref: refs/b3ubot/unborn'}\n`);
  cpSync(join(slot, 'index'), join(gitDir, 'index'), { preserveTimestamps: true });
  for (const name of ['info/sparse-checkout', 'config.worktree']) {
    const text = readText(join(gitDirPath(origin), name));
    if (text !== undefined) writeFileSync(inNewFolder(join(gitDir, name)), text);
  }
  return { gitDir, objects: origin.repository?.objects ?? join(common, 'objects') };
}

/** Held-out tests are often named by a way out of the workspace, as in `../held-out`. */
function linkOutsideOracles(origin: Workspace, { root, slot }: Copy, config: Config): void {
  const paths = configuredChecks(config)
    .filter(({ tier }) => tier === 'T3')
    .flatMap(({ overlay = '.', run = [], cwd }) => [
      overlay,
      ...run.slice(0, 2).map((word) => join(cwd, word)),
    ]);
  for (const path of paths) {
    const [real, link] = [resolve(origin.root, path), resolve(root, path)];
    if (!isWithin(root, link) && isWithin(slot, link) && readStats(real) && !readStats(link))
      symlinkSync(real, inNewFolder(link));
  }
}

/** Removes the worktrees that are not lent, with the copies that were made from them. */
export function removeWorktrees(origin: Workspace): void {
  for (const slot of listPaths(scratchArea(origin)).filter((path) => /\/worktree-\d+$/.test(path))) {
    const lock = tryLock(`${slot}.lock`, 'worktree');
    if ('holder' in lock) continue;
    remove(slot);
    lock.release();
  }
}
