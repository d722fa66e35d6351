import type { CheckResult, FinishedRun } from '../../core/check-result.ts';
import type { Weakening } from '../../core/gate-result.ts';
import type { Origins } from './blame.ts';
import { assignBlame } from './blame.ts';
import type { Facts, JudgeOptions, NeededFact } from './facts.ts';
import { clearedBy, type Failure, isComplete } from './failures.ts';
import { sortByReruns } from './reruns.ts';

/** Everything that was found in a finished run, by what it counts as. */
export interface SortedFailures extends Origins {
  run: FinishedRun;
  flaky: Failure[];
  passedAlone: Failure[];
  weakenings: Weakening[];
  accepted: Weakening[];
  notes: string[];
}

export type Ruling =
  | { verdict: 'error'; cause: string; remedy: string }
  | { verdict: 'timeout' }
  | { verdict: 'fail'; killed: true }
  | { verdict: 'fail'; hang: { baseMs: number } }
  | { verdict: 'fail' | 'weakened' | 'inherited' | 'flaky' | 'pass'; found: SortedFailures };

/** The table of verdicts, first row first. It names the next fact that it needs, until it can rule. */
export function judge(facts: Facts, options: JudgeOptions): Ruling | NeededFact {
  const { run, base, guard } = facts;
  if (wasKilled(run) && !options.isBase) {
    if (!facts.baseNow) return 'baseNow';
    if (facts.baseNow.run.ending === 'finished' && !wasCutShort(facts.baseNow.run)) {
      if (!facts.again) return 'again';
      if (wasKilled(facts.again)) return { verdict: 'fail', killed: true };
    }
  }
  for (const each of [run, facts.alone, facts.again]) {
    if (each?.ending === 'unrunnable') return { verdict: 'error', cause: each.cause, remedy: each.remedy };
  }
  if (run.ending !== 'finished') {
    if (!base) return 'base';
    const wasQuick =
      !wasCutShort(base.run) &&
      !run.blocked &&
      base.run.ending === 'finished' &&
      base.run.durationMs < (options.check.timeout * 1000) / 2;
    return wasQuick ? { verdict: 'fail', hang: { baseMs: base.run.durationMs } } : { verdict: 'timeout' };
  }

  const reruns = sortByReruns(run, facts, options);
  if (typeof reruns === 'string') return reruns;
  // The sandbox's doing, unless the test passed on the base with no network either.
  const block = reruns.steady.length > 0 && run.blocked && (facts.alone ?? run).blocked;
  if (block) {
    if (block.path) return { verdict: 'error', ...block };
    if (!base) return 'base';
    if (!reruns.steady.some(clearedBy(base.run))) return { verdict: 'error', ...block };
  }
  const origins = assignBlame(reruns, facts, options);
  if (typeof origins === 'string') return origins;
  if ('cause' in origins) return { verdict: 'error', cause: origins.cause, remedy: origins.remedy };
  const found: SortedFailures = {
    run: reruns.fullest,
    flaky: reruns.flaky,
    passedAlone: reruns.passedAlone,
    ...origins,
    weakenings: [],
    accepted: [],
    notes: [],
  };
  if (found.owed.length > 0) return { verdict: 'fail', found };

  if (!guard) return 'guard';
  if ('cause' in guard) return { verdict: 'error', ...guard };
  found.weakenings = guard.weakenings.filter((weakening) => !options.accepts(weakening));
  found.accepted = guard.weakenings.filter((weakening) => options.accepts(weakening));
  found.notes = guard.notes;
  if (found.weakenings.length > 0) return { verdict: 'weakened', found };
  if (found.inherited.length > 0) return { verdict: 'inherited', found };
  const isListed = ({ id }: Failure): boolean =>
    options.flaky.some((name) => id === name || id.startsWith(`${name}[`));
  if (!found.flaky.every(isListed) || !isComplete(found.run)) return { verdict: 'flaky', found };
  return { verdict: 'pass', found };
}

function wasKilled(run: CheckResult): boolean {
  return run.ending === 'unrunnable' && run.killed === true;
}

/** A run that the sandbox stopped early does not show how long the base takes, or how much memory. */
function wasCutShort(run: CheckResult): boolean {
  return run.blocked !== undefined && (run.ending !== 'finished' || run.exitCode !== 0);
}
