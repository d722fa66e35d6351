import * as z from 'zod/mini';
import { type Check, checkHash } from '../../core/check.ts';
import { checkResultSchema, idsWithStatus } from '../../core/check-result.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { inlineChangedSubmodules } from '../../repo/submodules.ts';
import type { Change } from '../../repo/trees.ts';
import { BUILD, type CacheEntry, cacheEntry } from '../../store/cache.ts';
import type { RunContext } from '../context.ts';
import { type CheckRequest, runInCopy } from '../executor/run.ts';
import { findHiddenSettings, leavingBehind } from '../guard/hidden-settings.ts';
import type { TreeRun } from '../verdict/facts.ts';
import { readToolchainHash } from './toolchain.ts';

type Selection = Pick<CheckRequest, 'only' | 'parts' | 'listsRest'>;

const keptSchema = z.object({ run: checkResultSchema, isFaithful: z.boolean() });

/** A run in the workspace obeys the hidden settings, so it stands for no run that must do without them. */
export async function cachedTreeRun(
  context: RunContext,
  check: Check,
  tree: string,
  obeyed?: readonly Change[],
  selection?: Selection,
): Promise<CacheEntry<TreeRun>> {
  const { executor, changed } = context;
  const files = changed.filter((path) => RUNNERS[check.use].checksChanged?.test(path));
  const key = [
    BUILD,
    tree,
    checkHash(check),
    files,
    obeyed ?? (await findHiddenSettings(context, check)),
    readToolchainHash(executor, check),
    context.unjudged,
    executor.sandbox,
    selection && [selection.parts, selection.only?.map(({ id }) => id), selection.listsRest],
  ];
  return cacheEntry(executor.workspace.home, 'runs', key, keptSchema);
}

/** How a check does on an earlier tree: as it was kept, or else in a copy. */
export async function runOnTree(context: RunContext, check: Check, tree: string): Promise<TreeRun> {
  const entry = await cachedTreeRun(context, check, tree, []);
  // An overlay can change while the tree does not.
  const kept = context.reusesRuns && check.overlay === undefined ? entry.get() : undefined;
  const stillHolds = kept?.run.ending === 'finished' || (kept?.run.durationMs ?? 0) >= check.timeout * 1000;
  if (kept && stillHolds) return kept;

  const request = { check, purpose: 'base', changed: context.changed } as const;
  const [whole] = await inlineChangedSubmodules(context.executor.workspace, tree, context.tree);
  const fresh = await runInCopy(
    context.executor,
    whole,
    request,
    leavingBehind(await findHiddenSettings(context, check)),
  );
  return fresh.run.ending === 'unrunnable' ? fresh : entry.set(fresh);
}

/** As `runOnTree`, for some of the tests. Only a run in which none failed is kept. */
export async function runSomeOnTree(
  context: RunContext,
  check: Check,
  tree: string,
  request: Selection & Pick<CheckRequest, 'purpose'>,
): Promise<TreeRun> {
  const entry = await cachedTreeRun(context, check, tree, [], request);
  const kept = entry.get();
  if (kept) return kept;
  const staysBehind = leavingBehind(await findHiddenSettings(context, check));
  const fresh = await runInCopy(
    context.executor,
    tree,
    { ...request, check, changed: context.changed },
    staysBehind,
  );
  return fresh.run.ending === 'finished' && idsWithStatus(fresh.run, 'failed').size === 0
    ? entry.set(fresh)
    : fresh;
}
