import { type Check, substanceOf } from '../model/check.ts';
import type { GateResult } from '../model/gate-result.ts';
import { type Observation, type TestResult, testsOf } from '../model/observation.ts';
import { prove } from './guard/prove.ts';
import { inspect, type RunOf } from './guard/replay.ts';
import type { Hearing, PlannedGate } from './hearing.ts';
import type { Facts, KeptRun, Need } from './judge/facts.ts';
import { judge } from './judge/judge.ts';
import { resultOf } from './judge/result.ts';
import { keptRun, runOfTree } from './kept-runs.ts';
import { type Purpose, runInCopy, runInWorkspace } from './lab.ts';
import { mentionedVariables } from './mentioned-variables.ts';
import { heldOutIn } from './oracle.ts';
import { ADAPTERS } from './registry.ts';

export interface JudgedGate {
  /** Asked again after an acceptance, it rules again on the same facts. */
  result(): GateResult;
  /** Keeps the run, to stand for this tree when it is a base. Only for a tree that held still. */
  keep(): void;
}

/** Runs a gate, and then whatever else the judge asks for. */
export async function runGate(hearing: Hearing, gate: PlannedGate): Promise<JudgedGate> {
  const { check } = gate;
  const kept = await keptRun(hearing, check, hearing.tree);
  const facts: Facts = { run: await runNow(hearing, check, 'run') };
  const latest = (): Observation => (facts.again?.ending === 'finished' ? facts.again : facts.run);
  const runOf = remembering(hearing);
  const isBase = hearing.tree === hearing.base;
  const runOfBase = async (): Promise<KeptRun> =>
    isBase
      ? { run: latest(), isFaithful: true }
      : (facts.baseNow ?? runOf(gate.formerly ?? check, hearing.base));

  const find: { [Fact in Need]: () => Promise<Facts[Fact]> } = {
    alone: () =>
      runNow(
        hearing,
        check,
        'rerun',
        testsOf(facts.run).filter(({ status }) => status === 'failed'),
      ),
    again: () => runNow(hearing, check, 'rerun'),
    base: runOfBase,
    baseNow: () =>
      isBase
        ? runOfBase()
        : runOfTree({ ...hearing, reusesRuns: false }, gate.formerly ?? check, hearing.base),
    guard() {
      const now = latest();
      if (now.ending !== 'finished') throw new Error('the guard was asked about a run that did not finish');
      return inspect(hearing, gate, now, runOf);
    },
  };

  const matter = {
    ...hearing.policy,
    check,
    isBase,
    baseKnows: (names: readonly string[]): boolean =>
      mentionedVariables(hearing.lab.workspace, hearing.base, names).length === names.length,
    runsTestsAlone: ADAPTERS[check.use].runsTestsAlone === true,
  };
  let ruling = judge(facts, matter);
  while (typeof ruling === 'string') {
    Object.assign(facts, { [ruling]: await find[ruling]() });
    ruling = judge(facts, matter);
  }

  const first = ruling;
  const now = latest();
  const canProve =
    hearing.prove && check.tier === 'T1' && now.ending === 'finished' && now.report.kind === 'tests';
  const proof = canProve ? await prove(hearing, check, now, await runOfBase()) : undefined;
  return {
    result() {
      // An acceptance bears only on what the guard found.
      const again = first.verdict === 'weakened' ? judge(facts, matter) : first;
      if (typeof again === 'string') throw new Error(`the judge has ruled, and now asks for ${again}`);
      return { ...resultOf(gate, facts.run, again), proof, held_out: heldOutIn(now, hearing.heldOut) };
    },
    keep() {
      if (now.ending !== 'unrunnable') kept.set({ run: now, isFaithful: true });
    },
  };
}

async function runNow(
  hearing: Hearing,
  check: Check,
  purpose: Purpose,
  only?: TestResult[],
): Promise<Observation> {
  const { lab, tree, changed } = hearing;
  const experiment = { check, purpose, changed, only };
  return check.overlay === undefined
    ? runInWorkspace(lab, experiment)
    : (await runInCopy(lab, tree, experiment)).run;
}

function remembering(hearing: Hearing): RunOf {
  const runs = new Map<string, Promise<KeptRun>>();
  return (check, tree) => {
    const key = `${tree} ${substanceOf(check)}`;
    const run = runs.get(key) ?? runUnlessTroubled(hearing, check, tree);
    runs.set(key, run);
    return run;
  };
}

/** Trouble with the machine passes, so a run that met some says nothing of its tree later on. */
async function runUnlessTroubled(hearing: Hearing, check: Check, tree: string): Promise<KeptRun> {
  const kept = (await keptRun(hearing, check, tree)).get()?.run;
  const wasTroubled = kept?.ending === 'finished' && kept.suspects?.some(({ kind }) => kind !== 'variable');
  return runOfTree(wasTroubled ? { ...hearing, reusesRuns: false } : hearing, check, tree);
}
