import type { Check } from '../../model/check.ts';
import type { GateResult } from '../../model/gate-result.ts';
import { type FinishedRun, testsOf } from '../../model/observation.ts';
import type { Hearing } from '../hearing.ts';
import type { KeptRun } from '../judge/facts.ts';
import { runInCopy } from '../lab.ts';
import { testsThatRan, withoutCounterpart } from './lapses.ts';
import { mixTrees } from './mix.ts';

/** The replay the other way: which of the added tests notice when the change is taken out. */
export async function prove(
  hearing: Hearing,
  check: Check,
  now: FinishedRun,
  base: KeptRun,
): Promise<GateResult['proof']> {
  const added = withoutCounterpart(testsThatRan(now), testsOf(base.run)).map(({ id }) => id);
  if (added.length === 0) return { fail_without: [], pass_either_way: [] };
  const mix = await mixTrees(hearing, { check, tests: hearing.tree, run: now, source: hearing.base });
  const { run } = await runInCopy(hearing.lab, mix.tree, {
    check,
    purpose: 'proof',
    changed: hearing.changed,
  });
  if (run.ending === 'unrunnable') return undefined;
  const passed = new Set(testsOf(run).flatMap(({ id, status }) => (status === 'passed' ? id : [])));
  return {
    fail_without: added.filter((id) => !passed.has(id)),
    pass_either_way: added.filter((id) => passed.has(id)),
  };
}
