import type { Check } from '../core/check.ts';
import type { GateResult } from '../core/gate-result.ts';
import { stopsThePass } from '../core/verdict.ts';
import { stopwatch } from '../os/time.ts';
import { cachedTreeRun } from './cache/base-runs.ts';
import { isAsOnBase, suspectLack, toLackingResult } from './ci-lacks.ts';
import type { PlannedGate, RunContext } from './context.ts';
import type { Executor } from './executor/executor.ts';
import { heldOutIn } from './executor/oracle.ts';
import { FactFinder, runNow, runsInPlace } from './fact-finder.ts';
import { RecordedCheck } from './inputs/reuse.ts';
import { findEarlyFailure } from './red-first.ts';
import { blockNotes } from './verdict/blocked.ts';
import { toGateResult } from './verdict/result.ts';

export interface JudgedGate {
  /** Asked again after an acceptance, it rules again on the same facts. */
  result(): GateResult;
  /** Keeps the run, to stand for this tree when it is a base. Only for a tree that held still. */
  keep(): void;
}

/** Runs what is due of a gate, and has it judged. */
export async function runGate(given: RunContext, gate: PlannedGate): Promise<JudgedGate> {
  const { check } = gate;
  let runs = 0;
  const begin: Executor['begin'] = (...run) => {
    runs++;
    return given.executor.begin(...run);
  };
  const context = { ...given, executor: { ...given.executor, begin } };
  const recorded =
    runsInPlace(context, check) && RecordedCheck.suits(check) ? new RecordedCheck(context, check) : undefined;
  const early = recorded && context.stopsAtRed ? await findEarlyFailure(context, gate) : undefined;
  if (early) return { result: () => early, keep: () => undefined };

  const kept = await cachedTreeRun(context, check, context.tree);
  const elapsed = stopwatch();
  const run = await (recorded?.run() ?? runNow(context, check, 'run'));
  const duration_ms = Math.min(elapsed(), run.durationMs);
  const finder = new FactFinder(context, gate, run, recorded?.recording);
  const lacks = context.mayLeaveOut ? suspectLack(check, run) : undefined;
  if (lacks && isAsOnBase(check, run, (await finder.runOfBase()).run))
    return { result: () => ({ ...toLackingResult(gate, lacks), log: run.log }), keep: () => undefined };

  const first = await finder.rule();
  const now = finder.latest;
  const isSuite = check.tier === 'T1' || check.tier === 'T2';
  const isWorthProving = context.prove?.isThorough || !stopsThePass(first.verdict);
  const proof =
    context.prove && isSuite && isWorthProving && now.ending === 'finished'
      ? await (await import('./proof/prove.ts')).proveTests(context, context.prove, check, now, () =>
          finder.runOfBase(),
        )
      : undefined;
  return {
    result() {
      // An acceptance bears only on what the guard found.
      const again = first.verdict === 'weakened' ? finder.judge() : first;
      if (typeof again === 'string') throw new Error(`the judge has ruled, and now asks for ${again}`);
      const result = toGateResult(gate, run, again);
      const { sandbox, heldBy } = context.executor;
      return {
        ...result,
        cached: recorded?.isReused === true && runs === 0,
        reused_tests: (runs > 0 && now === run && recorded?.reusedTests) || undefined,
        duration_ms,
        why: context.explains && runs > 0 ? explain(context, check, recorded) : undefined,
        notes: [...new Set([...result.notes, ...blockNotes(finder.facts, again.verdict)])],
        sandbox: {
          mode: sandbox.mode,
          held_by: heldBy.get(check.name) ?? heldBy.get(gate.formerly?.name ?? ''),
        },
        proof,
        held_out: heldOutIn(now, context.heldOut),
      };
    },
    keep() {
      recorded?.keep();
      if (now.ending !== 'unrunnable') kept.set({ run: now, isFaithful: true });
    },
  };
}

function explain({ reusesResults }: RunContext, check: Check, recorded: RecordedCheck | undefined): string {
  if (!reusesResults) return 'nothing is reused with --no-cache';
  if (check.tier === 'T2' || check.tier === 'T3') return 'a gate of this tier always runs';
  if (!recorded) return 'any change counts for it, because it runs in a copy';
  return recorded.why ?? 'its result was reused, but the guard had yet to compare it with the base';
}
