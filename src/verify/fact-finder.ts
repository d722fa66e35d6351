import { type Check, checkHash } from '../core/check.ts';
import { type CheckResult, idsWithStatus, reportedTests, type TestResult } from '../core/check-result.ts';
import { RUNNERS } from '../ecosystems/runners.ts';
import { listListeningPorts } from '../os/sandbox/services.ts';
import { readFromTree } from '../repo/trees.ts';
import type { Purpose } from '../session/events.ts';
import { cachedTreeRun, runOnTree, runSomeOnTree } from './cache/base-runs.ts';
import type { PlannedGate, RunContext } from './context.ts';
import { missesFiles } from './executor/complaints.ts';
import { runInCopy, runInWorkspace } from './executor/run.ts';
import { Estimates } from './guard/estimates.ts';
import { type RunTree, runGuard } from './guard/replay.ts';
import type { Recording } from './inputs/recording.ts';
import { fallsShort } from './verdict/blocked.ts';
import type { Facts, JudgeOptions, NeededFact, TreeRun } from './verdict/facts.ts';
import { judge, type Ruling } from './verdict/judge.ts';
import { findMentionedVariables } from './verdict/mentioned-variables.ts';

/** Starts from one run of a gate, and runs whatever else the judge asks for. */
export class FactFinder {
  readonly facts: Facts;
  readonly #context: RunContext;
  readonly #gate: PlannedGate;
  readonly #recording: Recording | undefined;
  readonly #runOf: RunTree;
  readonly #options: JudgeOptions;

  /** `recording` says what the run read. */
  constructor(context: RunContext, gate: PlannedGate, run: CheckResult, recording?: Recording) {
    const { check } = gate;
    this.facts = { run };
    this.#context = context;
    this.#gate = gate;
    this.#recording = recording;
    this.#runOf = remembering(context);
    this.#options = {
      ...context.policy,
      check,
      isBase: context.tree === context.base,
      baseKnows: (names) =>
        findMentionedVariables(context.executor.workspace, context.base, names).length === names.length,
      choseBusyPort: () => choseBusyPort(context),
      runsTestsAlone: RUNNERS[check.use].runsTestsAlone === true,
    };
  }

  get latest(): CheckResult {
    return this.facts.again?.ending === 'finished' ? this.facts.again : this.facts.run;
  }

  /** The ruling on the facts at hand, or the one that is missing. */
  judge(): Ruling | NeededFact {
    return judge(this.facts, this.#options);
  }

  async rule(): Promise<Ruling> {
    for (;;) {
      const ruling = this.judge();
      if (typeof ruling !== 'string') return ruling;
      await this.find(ruling);
    }
  }

  async find(fact: NeededFact): Promise<void> {
    const [context, { check }] = [this.#context, this.#gate];
    const finders: { [Fact in NeededFact]: () => Promise<Facts[Fact]> } = {
      alone: () => runNow(context, check, 'rerun', listFailed(this.facts.run)),
      again: () => runNow(context, check, 'rerun'),
      base: async () => (await this.#tryFailuresOnBase()) ?? this.runOfBase(),
      baseNow: () =>
        this.#onBase((former) => runOnTree({ ...context, reusesRuns: false }, former, context.base)),
      control: async () =>
        (
          await runInCopy(context.executor, context.tree, {
            check,
            purpose: 'control',
            changed: context.changed,
          })
        ).run,
      guard: () => this.#runGuard(),
    };
    Object.assign(this.facts, { [fact]: await finders[fact]() });
  }

  async runOfBase(): Promise<TreeRun> {
    return this.facts.baseNow ?? this.#onBase((former) => this.#runOf(former, this.#context.base));
  }

  async #onBase(run: (former: Check) => Promise<TreeRun>): Promise<TreeRun> {
    if (this.#options.isBase) return { run: this.latest, isFaithful: true };
    const former = this.#gate.formerly ?? this.#gate.check;
    return discountBlocked(this.#context, former, await run(former), this.latest);
  }

  /** Tests that fail alone here and pass alone on the base are this change's, whatever the rest does there. */
  async #tryFailuresOnBase(): Promise<TreeRun | undefined> {
    const [context, { check, formerly }] = [this.#context, this.#gate];
    const { alone, again } = this.facts;
    if (!context.reusesResults || this.#options.isBase || formerly || !alone || again) return undefined;
    if ((await cachedTreeRun(context, check, context.base, [])).get()) return undefined;
    return clearedOnBase(context, check, listFailed(this.facts.run));
  }

  #runGuard(): ReturnType<typeof runGuard> {
    const [context, gate, now] = [this.#context, this.#gate, this.latest];
    if (now.ending !== 'finished') throw new Error('the guard was asked about a run that did not finish');
    const mayEstimate = context.reusesResults && now === this.facts.run;
    return runGuard(
      context,
      gate,
      now,
      this.#runOf,
      mayEstimate ? new Estimates(context, gate.check, now, this.#recording) : undefined,
    );
  }
}

/** A run of these tests by themselves on the base, if they all pass there. */
export async function clearedOnBase(
  context: RunContext,
  check: Check,
  only: TestResult[],
): Promise<TreeRun | undefined> {
  const base = await runSomeOnTree(context, check, context.base, { purpose: 'base', only });
  const passed = idsWithStatus(base.run, 'passed');
  return only.every(({ id }) => passed.has(id)) ? base : undefined;
}

function listFailed(run: CheckResult): TestResult[] {
  return reportedTests(run).filter(({ status }) => status === 'failed');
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

export function runsInPlace({ isOnDisk }: RunContext, { overlay, isolated }: Check): boolean {
  return overlay === undefined && !isolated && isOnDisk;
}

export async function runNow(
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
