import type { Check } from '../../core/check.ts';
import { type FinishedRun, reportedTests } from '../../core/check-result.ts';
import type { GateResult } from '../../core/gate-result.ts';
import type { RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';
import type { TreeRun } from '../verdict/facts.ts';
import { buildReplayTree } from './replay-tree.ts';
import { testsThatRan, withoutCounterpart } from './weakenings.ts';

/** The replay the other way: which of the added tests notice when the change is taken out. */
export async function proveAddedTests(
  context: RunContext,
  check: Check,
  now: FinishedRun,
  base: TreeRun,
): Promise<GateResult['proof']> {
  const added = withoutCounterpart(testsThatRan(now), reportedTests(base.run)).map(({ id }) => id);
  if (added.length === 0) return { fail_without: [], pass_either_way: [] };
  const replayTree = await buildReplayTree(context, {
    check,
    tests: context.tree,
    run: now,
    source: context.base,
  });
  const { run } = await runInCopy(context.executor, replayTree.tree, {
    check,
    purpose: 'proof',
    changed: context.changed,
  });
  if (run.ending === 'unrunnable') return undefined;
  const passed = new Set(reportedTests(run).flatMap(({ id, status }) => (status === 'passed' ? id : [])));
  return {
    fail_without: added.filter((id) => !passed.has(id)),
    pass_either_way: added.filter((id) => passed.has(id)),
  };
}
