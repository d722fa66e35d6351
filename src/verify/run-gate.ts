import { type Check, checkHash } from '../core/check.ts';
import { type CheckResult, idsWithStatus, reportedTests, type TestResult } from '../core/check-result.ts';
import type { GateResult } from '../core/gate-result.ts';
import { stopsThePass } from '../core/verdict.ts';
import { RUNNERS } from '../ecosystems/runners.ts';
import { listListeningPorts } from '../os/sandbox/services.ts';
import { stopwatch } from '../os/time.ts';
import { readFromTree } from '../repo/trees.ts';
import type { Purpose } from '../session/events.ts';
import { cachedTreeRun, runOnTree } from './cache/base-runs.ts';
import { isAsOnBase, suspectLack, toLackingResult } from './ci-lacks.ts';
import type { PlannedGate, RunContext } from './context.ts';
import { missesFiles } from './executor/complaints.ts';
import type { Executor } from './executor/executor.ts';
import { heldOutIn } from './executor/oracle.ts';
import { runInCopy, runInWorkspace } from './executor/run.ts';
import { type RunTree, runGuard } from './guard/replay.ts';
import { RecordedCheck } from './inputs/reuse.ts';
import { blockNotes, fallsShort } from './verdict/blocked.ts';
import type { Facts, NeededFact, TreeRun } from './verdict/facts.ts';
import { judge } from './verdict/judge.ts';
import { findMentionedVariables } from './verdict/mentioned-variables.ts';
import { toGateResult } from './verdict/result.ts';

export interface JudgedGate {
  /** Asked again after an acceptance, it rules again on the same facts. */
  result(): GateResult;
  /** Keeps the run, to stand for this tree when it is a base. Only for a tree that held still. */
  keep(): void;
}

/** Runs a gate, and then whatever else the judge asks for. */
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
  const kept = await cachedTreeRun(context, check, context.tree);
  const elapsed = stopwatch();
  const facts: Facts = { run: await (recorded?.run() ?? runNow(context, check, 'run')) };
  const spentMs = elapsed();
  const latest = (): CheckResult => (facts.again?.ending === 'finished' ? facts.again : facts.run);
  const runOf = remembering(context);
  const isBase = context.tree === context.base;
  const runOfBase = async (): Promise<TreeRun> =>
    isBase
      ? { run: latest(), isFaithful: true }
      : (facts.baseNow ?? runOf(gate.formerly ?? check, context.base).then(doubtIfBlocked));
  const doubtIfBlocked = (base: TreeRun): Promise<TreeRun> =>
    discountBlocked(context, gate.formerly ?? check, base, latest());

  const lacks = context.mayLeaveOut ? suspectLack(check, facts.run) : undefined;
  if (lacks && isAsOnBase(check, facts.run, (await runOfBase()).run))
    return { result: () => ({ ...toLackingResult(gate, lacks), log: facts.run.log }), keep: () => undefined };

  const find: { [Fact in NeededFact]: () => Promise<Facts[Fact]> } = {
    alone: () =>
      runNow(
        context,
        check,
        'rerun',
        reportedTests(facts.run).filter(({ status }) => status === 'failed'),
      ),
    again: () => runNow(context, check, 'rerun'),
    base: runOfBase,
    baseNow: () =>
      isBase
        ? runOfBase()
        : runOnTree({ ...context, reusesRuns: false }, gate.formerly ?? check, context.base).then(
            doubtIfBlocked,
          ),
    control: async () =>
      (
        await runInCopy(context.executor, context.tree, {
          check,
          purpose: 'control',
          changed: context.changed,
        })
      ).run,
    guard() {
      const now = latest();
      if (now.ending !== 'finished') throw new Error('the guard was asked about a run that did not finish');
      return runGuard(context, gate, now, runOf);
    },
  };

  const options = {
    ...context.policy,
    check,
    isBase,
    baseKnows: (names: readonly string[]): boolean =>
      findMentionedVariables(context.executor.workspace, context.base, names).length === names.length,
    choseBusyPort: (): boolean => choseBusyPort(context),
    runsTestsAlone: RUNNERS[check.use].runsTestsAlone === true,
  };
  let ruling = judge(facts, options);
  while (typeof ruling === 'string') {
    Object.assign(facts, { [ruling]: await find[ruling]() });
    ruling = judge(facts, options);
  }

  const first = ruling;
  const now = latest();
  const isSuite = check.tier === 'T1' || check.tier === 'T2';
  const isWorthProving = context.prove?.isThorough || !stopsThePass(first.verdict);
  const proof =
    context.prove && isSuite && isWorthProving && now.ending === 'finished'
      ? await (await import('./proof/prove.ts')).proveTests(context, context.prove, check, now, runOfBase)
      : undefined;
  return {
    result() {
      // An acceptance bears only on what the guard found.
      const again = first.verdict === 'weakened' ? judge(facts, options) : first;
      if (typeof again === 'string') throw new Error(`the judge has ruled, and now asks for ${again}`);
      const result = toGateResult(gate, facts.run, again);
      const { sandbox, heldBy } = context.executor;
      return {
        ...result,
        cached: recorded?.isReused === true && runs === 0,
        reused_tests: (runs > 0 && recorded?.reusedTests) || undefined,
        duration_ms: Math.min(spentMs, facts.run.durationMs),
        why: context.explains && runs > 0 ? explain(context, check, recorded) : undefined,
        notes: [...new Set([...result.notes, ...blockNotes(facts, again.verdict)])],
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

/** Nothing is inherited from a base that was blocked, unless the tests that fail on both trees were not. */
async function discountBlocked(
  context: RunContext,
  check: Check,
  base: TreeRun,
  now: CheckResult,
): Promise<TreeRun> {
  if (!base.run.blocked) return base;
  const failing = idsWithStatus(now, 'failed');
  const only = reportedTests(base.run).filter(({ id, status }) => status === 'failed' && failing.has(id));
  const request = { check, purpose: 'base', changed: context.changed, only } as const;
  const isBlocked =
    only.length > 0 && RUNNERS[check.use].runsTestsAlone
      ? (await runInCopy(context.executor, context.base, request)).run.blocked !== undefined
      : fallsShort(base.run, now);
  return { ...base, isFaithful: base.isFaithful && !isBlocked };
}

function choseBusyPort({ executor: { workspace }, changed, base, tree }: RunContext): boolean {
  const readNumbers = (from: string): Set<string> =>
    new Set(changed.flatMap((path) => readFromTree(workspace, from, path)?.match(/\b\d{2,5}\b/g) ?? []));
  const [before, after] = [readNumbers(base), readNumbers(tree)];
  return listListeningPorts().some((port) => after.has(`${port}`) && !before.has(`${port}`));
}

function runsInPlace({ isOnDisk }: RunContext, { overlay, isolated }: Check): boolean {
  return overlay === undefined && !isolated && isOnDisk;
}

function explain({ reusesResults }: RunContext, check: Check, recorded: RecordedCheck | undefined): string {
  if (!reusesResults) return 'nothing is reused with --no-cache';
  if (check.tier === 'T2' || check.tier === 'T3') return 'a gate of this tier always runs';
  if (!recorded) return 'any change counts for it, because it runs in a copy';
  return recorded.why ?? 'its result was reused, but the guard had yet to compare it with the base';
}

async function runNow(
  context: RunContext,
  check: Check,
  purpose: Purpose,
  only?: TestResult[],
): Promise<CheckResult> {
  const { executor, tree, changed } = context;
  const request = { check, purpose, changed, only };
  if (runsInPlace(context, check)) {
    const run = await runInWorkspace(executor, request);
    if (!check.ci?.before || !missesFiles(run)) return run;
  }
  return (await runInCopy(executor, tree, request)).run;
}

function remembering(context: RunContext): RunTree {
  const runs = new Map<string, Promise<TreeRun>>();
  return (check, tree) => {
    const key = `${tree} ${checkHash(check)}`;
    const run = runs.get(key) ?? runUnlessTroubled(context, check, tree);
    runs.set(key, run);
    return run;
  };
}

/** Trouble with the machine passes, so a run that met some says nothing of its tree later on. */
async function runUnlessTroubled(context: RunContext, check: Check, tree: string): Promise<TreeRun> {
  const kept = (await cachedTreeRun(context, check, tree)).get()?.run;
  const wasTroubled = kept?.ending === 'finished' && kept.suspects?.some(({ kind }) => kind !== 'variable');
  return runOnTree(wasTroubled ? { ...context, reusesRuns: false } : context, check, tree);
}
