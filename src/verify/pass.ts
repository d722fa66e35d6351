import { configuredChecks } from '../core/config/schema.ts';
import type { Dag } from '../core/dag.ts';
import type { GateResult, Pass } from '../core/gate-result.ts';
import { sortNotRun } from '../core/not-run.ts';
import { listSome } from '../core/text.ts';
import type { Terms } from '../core/unit.ts';
import { ADOPTED_ID, providersProposals, type Unit } from '../core/unit.ts';
import {
  type DiskState,
  findNamedPlaces,
  hashDisk,
  hashUnjudgedInputs,
  readDiskState,
} from '../repo/disk-state.ts';
import { readChanges } from '../repo/trees.ts';
import { heldOutPaths } from '../session/config.ts';
import { now, type Session } from '../session/session.ts';
import { appendVerifications, saveLatestPass } from '../store/verifications.ts';
import { findToolchainPlaces } from './cache/toolchain.ts';
import type { ProofRequest, RunContext, RunOptions } from './context.ts';
import { driftError, watchDrift } from './drift.ts';
import { createExecutor, type Executor } from './executor/executor.ts';
import { runSetup } from './executor/setup.ts';
import { Acceptances, offerTestChanges } from './guard/acceptances.ts';
import { heldTrees, type Plan } from './plan.ts';
import { runGates } from './run-gates.ts';

/** One pass of the gates on the working tree. `check`, `verify`, `ratify` and the Stop hook all use it. */
export async function runPass(session: Session, plan: Plan, options: RunOptions): Promise<Pass> {
  const { workspace, emit } = session;
  const { base, config, unit, snapshot: taken } = plan.target;
  const started_at = now();
  const acceptances = new Acceptances(session, plan.mayChange);
  const executor = createExecutor(session, config);
  emit({ kind: 'pass-started', title: options.title, base, gates: plan.gates });
  const wasSetUp = await runSetup(executor, plan, session.options.cache !== false);

  const checks = plan.gates.map(({ check }) => check);
  const outside = [...findNamedPlaces(workspace.root, checks), ...findToolchainPlaces(executor, checks)];
  let state = await readDiskState(workspace, outside, wasSetUp ? undefined : taken);
  for (let tries = 1; ; tries++) {
    const context = createContext(session, plan, options, executor, state, acceptances);
    const readDrift = watchDrift(workspace, checks, state);
    const runs = await runGates(session, plan, options, context, await hashDisk(workspace, state));
    const drift = runs.judgedAnew.size > 0 ? await readDrift() : undefined;
    const drifted = (context.isOnDisk && drift?.files) || [];
    state = drift?.after ?? state;
    const tree = context.isOnDisk ? state.snapshot.tree : context.tree;
    if (drifted.length > 0 && tries === 1) {
      emit({
        kind: 'warning',
        text: `the tree changed during the pass (${listSome(drifted)}), so it runs once more`,
      });
      continue;
    }

    if (drifted.length === 0)
      await offerTestChanges(session, options.kind, unit, acceptances, runs.results(), tree);
    // A pass is kept only if this found nothing, so one that is reused need not ask again.
    const ignored =
      drift && drifted.length === 0 && options.kind !== 'trial'
        ? await (await import('./ignored/gate.ts')).runIgnoredGate(
            context,
            plan,
            runs.results(),
            state,
            Date.parse(started_at),
          )
        : [];
    for (const result of ignored) emit({ kind: 'gate-finished', result });
    if (drift?.isSteady && tree === context.tree && ignored.length === 0)
      runs.keep(await hashDisk(workspace, state));
    const gates = [...runs.results(), ...ignored].map((result) =>
      drifted.length > 0 ? driftError(result, drifted) : result,
    );
    const leftOut = runs.leftOut();
    const notRun = sortNotRun([...leftOut, ...(plan.notRun ?? [])]);
    const pass = {
      number: options.number,
      started_at,
      finished_at: now(),
      base,
      tree,
      gates,
      planned: plan.planned?.filter((id) => !leftOut.some((step) => step.id === id)),
      not_run: notRun.length > 0 ? notRun : undefined,
    };
    options.publishDag?.(withFinalVerdicts(runs.dag, gates));
    if (options.kind !== 'trial') recordPass(session, unit, pass, runs.judgedAnew);
    return pass;
  }
}

function createContext(
  session: Session,
  plan: Plan,
  { kind }: RunOptions,
  executor: Executor,
  state: DiskState,
  acceptances: Acceptances,
): RunContext {
  const { treatments, target } = plan;
  const tree = target.isOffDisk ? target.tree : state.snapshot.tree;
  const { config, unit } = target;
  const base = kind === 'trial' && !unit?.base ? tree : target.base.tree;
  let changed: string[] | undefined;
  return {
    executor,
    checks: plan.gates.map(({ check }) => check),
    tree,
    isOnDisk: tree === state.snapshot.tree,
    base,
    held: [
      ...heldTrees(unit, target.base),
      ...(target.heldTo ?? []).map((tree) => ({ tree, providersFiles: [] })),
    ],
    repaired: unit ? providersProposals(unit).flatMap(({ repair, from }) => (repair > 0 ? from : [])) : [],
    get changed() {
      changed ??= readChanges(session.workspace, base, tree).map(({ path }) => path);
      return changed;
    },
    unjudged: hashUnjudgedInputs(session.workspace, state),
    policy: {
      ...treatments,
      isTarget: target.oldFailures?.isTarget,
      flaky: config.flaky ?? [],
      accepts: (weakening) => acceptances.has(weakening),
    },
    protect: config.protect ?? [],
    heldOut: heldOutPaths(session.workspace.root, configuredChecks(config)),
    prove: proofRequest(unit?.ratification?.terms, session.options.prove === true),
    reusesRuns: session.options.cache !== false,
    reusesResults: session.options.cache !== false && kind === 'check',
    explains: session.options.why === true,
    stopsAtRed: session.options.stopsAtRed === true,
    mayLeaveOut: plan.isDetected,
  };
}

function proofRequest(terms: Terms | undefined, isThorough: boolean): ProofRequest | undefined {
  const named = terms?.deliverables.flatMap(({ tests }) => tests) ?? [];
  const needsOne = terms?.needs_proof === true;
  return isThorough || needsOne || named.length > 0 ? { isThorough, named, needsOne } : undefined;
}

/** An acceptance, or a tree that would not hold still, changes a verdict after its node has ended. */
function withFinalVerdicts(dag: Dag, gates: readonly GateResult[]): Dag {
  const nodes = dag.nodes.map((node) => {
    const gate = gates.find(({ id }) => id === node.id);
    return gate?.verdict ? { ...node, verdict: gate.verdict, detail: gate.detail } : node;
  });
  return { ...dag, nodes };
}

/** One row for each gate that ran, or whose earlier run was found to hold for this tree too. */
export function recordPass(
  { workspace: { home, branch } }: Session,
  unit: Unit | undefined,
  pass: Pass,
  judgedAnew: ReadonlySet<string> = new Set(),
): void {
  const uow = unit?.id ?? ADOPTED_ID;
  const rows = pass.gates.flatMap(
    ({ id, tier, check, verdict, cached, exit_code, detail, log = null, sandbox }) => {
      if (verdict === null || (cached && !judgedAnew.has(id))) return [];
      const gate = { attempt: pass.number, gate: id, tier, check, verdict, exit_code, detail };
      return {
        uow,
        step: unit?.step ?? null,
        ...gate,
        instance: unit?.instance ?? 'none',
        base: pass.base.tree,
        tree: pass.tree,
        log,
        sandbox,
      };
    },
  );
  appendVerifications(home, rows);
  saveLatestPass(home, branch, { unit: uow, pass });
}
