import * as z from 'zod/mini';
import { type Check, substanceOf } from '../model/check.ts';
import { observationSchema } from '../model/observation-schema.ts';
import { type CacheEntry, cacheEntry, RELEASE } from '../store/cache.ts';
import { inlineChangedSubmodules } from '../workspace/nested.ts';
import type { Change } from '../workspace/trees.ts';
import { findHiddenSettings, leavingBehind } from './guard/hidden-settings.ts';
import type { Hearing } from './hearing.ts';
import type { KeptRun } from './judge/facts.ts';
import { runInCopy } from './lab.ts';
import { surroundingsOf } from './toolchain.ts';

const keptSchema = z.object({ run: observationSchema, isFaithful: z.boolean() });

const OF_CHANGED_FILES: readonly Check['use'][] = ['py_compile', 'node_check'];

/** A run in the workspace obeys the hidden settings, so it stands for no run that must do without them. */
export async function keptRun(
  hearing: Hearing,
  check: Check,
  tree: string,
  obeyed?: readonly Change[],
): Promise<CacheEntry<KeptRun>> {
  const { lab, changed } = hearing;
  const files = OF_CHANGED_FILES.includes(check.use) ? changed : [];
  const key = [
    RELEASE,
    tree,
    substanceOf(check),
    files,
    obeyed ?? (await findHiddenSettings(hearing, check)),
    surroundingsOf(lab, check),
    hearing.unjudged,
  ];
  return cacheEntry(lab.workspace.home, 'runs', key, keptSchema);
}

/** How a check does on an earlier tree: as it was kept, or else in a copy. */
export async function runOfTree(hearing: Hearing, check: Check, tree: string): Promise<KeptRun> {
  const entry = await keptRun(hearing, check, tree, []);
  // An overlay can change while the tree does not.
  const kept = hearing.reusesRuns && check.overlay === undefined ? entry.get() : undefined;
  const stillHolds = kept?.run.ending === 'finished' || (kept?.run.durationMs ?? 0) >= check.timeout * 1000;
  if (kept && stillHolds) return kept;

  const experiment = { check, purpose: 'base', changed: hearing.changed } as const;
  const [whole] = await inlineChangedSubmodules(hearing.lab.workspace, tree, hearing.tree);
  const fresh = await runInCopy(
    hearing.lab,
    whole,
    experiment,
    leavingBehind(await findHiddenSettings(hearing, check)),
  );
  return fresh.run.ending === 'unrunnable' ? fresh : entry.set(fresh);
}
