import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Unit } from '../core/unit.ts';
import { appliedProposals } from '../core/unit.ts';
import { replaceFile } from '../os/atomic-write.ts';
import { chosenProvider, noProvider, repairerName } from '../providers/call.ts';
import type { Provider } from '../providers/provider.ts';
import type { Checkout } from '../repo/scratch/worktree.ts';
import { withWorktree } from '../repo/scratch/worktree.ts';
import type { Workspace } from '../repo/workspace.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { branchFolder } from '../store/home.ts';
import type { FinalHalt } from '../units/execution/run-execution.ts';
import { beginRepair, runExecution } from '../units/execution/run-execution.ts';
import { UnitWriter } from '../units/unit-writer.ts';

/** A tree that work in a private worktree goes on from, and when it was put there. */
export const placedSchema = z.object({ tree: z.string(), at: z.string() });
export type Placed = z.infer<typeof placedSchema>;

/** No checkout is kept, so the work is whichever tree was last placed, proposed or judged. */
export function latestTree(placed: Placed, unit: Unit | undefined): string {
  const trees = [
    ...(unit ? appliedProposals(unit) : []).map(({ to, at }) => ({ tree: to, at })),
    ...(unit?.passes ?? []).map(({ tree, finished_at }) => ({ tree, at: finished_at })),
  ];
  return trees.reduce((latest, each) => (each.at > latest.at ? each : latest), placed).tree;
}

/** The same command, in a private worktree. */
export function inWorktree<T>(
  session: Session,
  checkout: Checkout,
  use: (inside: Session) => Promise<T>,
): Promise<T> {
  return withWorktree(session.workspace, checkout, async (workspace, relocation) => {
    const given = Object.entries(session.shell).filter(
      (pair): pair is [string, string] => pair[1] !== undefined,
    );
    const moved = { ...(await relocation.rewriteSearchPaths(Object.fromEntries(given))) };
    for (const [name, value] of given)
      if (checkout.config.env?.includes(name) && moved[name] === value)
        moved[name] = await relocation.rewrite(value);
    const shell = given.every(([name, value]) => moved[name] === value) ? session.shell : moved;
    return use({ ...session, workspace, shell, cwd: workspace.root });
  });
}

/** A repair that something other than a red gate asks for. With no halt, its change is in the tree. */
export async function repairWith(
  inside: Session,
  unit: Unit,
  reason: string,
  entry: string,
): Promise<FinalHalt | undefined> {
  const config = readConfig(inside.workspace);
  const writer = new UnitWriter(inside, unit);
  if (unit.state !== 'EXECUTING') beginRepair(writer, reason, entry);
  const provider = async (): Promise<Provider> =>
    (await chosenProvider(inside, config, repairerName(inside, config, writer.unit.repairs))) ??
    Promise.reject(await noProvider(inside, config, 'b3ubot run'));
  return runExecution(writer, { config, provider, failedTrees: [] });
}

/** Writes work that is not the person's yet as a patch for `git apply`. Gives its path, unless there is no change. */
export async function writeAttempt(
  workspace: Workspace,
  branch: string,
  from: string,
  to: string,
): Promise<string | undefined> {
  if (from === to) return undefined;
  const path = join(branchFolder(workspace.home, branch), 'attempt.patch');
  replaceFile(path, await workspace.git.run(['diff-tree', '--patch', '--binary', '--no-renames', from, to]));
  return path;
}
