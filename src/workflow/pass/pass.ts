import type { Hearing } from '../../checks/hearing.ts';
import type { Lab } from '../../checks/lab.ts';
import { heldOutPaths } from '../../checks/oracle.ts';
import { findToolchainPlaces } from '../../checks/toolchain.ts';
import { checksOf } from '../../model/config.ts';
import type { Dag } from '../../model/dag.ts';
import type { GateResult, Pass } from '../../model/gate-result.ts';
import { listSome } from '../../model/text.ts';
import { standingProposals } from '../../model/unit.ts';
import type { DiskState } from '../../workspace/disk-state.ts';
import { findNamedPlaces, hashDisk, hashUnjudgedInputs, readDiskState } from '../../workspace/disk-state.ts';
import { changesBetween } from '../../workspace/trees.ts';
import { now, type Session } from '../session.ts';
import { driftError, watchDrift } from './drift.ts';
import { openLab } from './laboratory.ts';
import type { Occasion } from './occasion.ts';
import { heldTrees, type Plan } from './plan.ts';
import { recordPass } from './record.ts';
import { runGates } from './run-gates.ts';
import { runSetup } from './setup.ts';
import { Acceptances, offerTestChanges } from './test-changes.ts';

/** One pass of the gates on the working tree. `check`, `verify`, `ratify` and the Stop hook all use it. */
export async function runPass(session: Session, plan: Plan, occasion: Occasion): Promise<Pass> {
  const { workspace, emit } = session;
  const started_at = now();
  const acceptances = new Acceptances(session, plan.mayChange);
  const lab = openLab(session, plan.config);
  emit({ kind: 'pass-started', title: occasion.title, base: plan.base, gates: plan.gates });
  const wasSetUp = await runSetup(lab, plan, session.options.cache !== false);

  const checks = plan.gates.map(({ check }) => check);
  const outside = [...findNamedPlaces(workspace.root, checks), ...findToolchainPlaces(lab, checks)];
  let state = await readDiskState(workspace, outside, wasSetUp ? undefined : occasion.snapshot);
  for (let tries = 1; ; tries++) {
    const hearing = hearingFor(session, plan, occasion, lab, state, acceptances);
    const readDrift = watchDrift(workspace, checks, state);
    const sweep = await runGates(session, plan, occasion, hearing, await hashDisk(workspace, state));
    const drift = sweep.ranAny ? await readDrift() : undefined;
    const unsteady = drift?.files ?? [];
    state = drift?.after ?? state;
    const { snapshot } = state;
    if (unsteady.length > 0 && tries === 1) {
      emit({
        kind: 'warning',
        text: `the tree changed during the pass (${listSome(unsteady)}), so it runs once more`,
      });
      continue;
    }

    if (unsteady.length === 0)
      await offerTestChanges(session, occasion, acceptances, sweep.results(), snapshot.tree);
    if (drift?.isSteady && snapshot.tree === hearing.tree) sweep.keep(await hashDisk(workspace, state));
    const gates = sweep
      .results()
      .map((result) => (unsteady.length > 0 ? driftError(result, unsteady) : result));
    const pass = {
      number: occasion.number,
      started_at,
      finished_at: now(),
      base: plan.base,
      tree: snapshot.tree,
      gates,
      planned: plan.planned,
    };
    occasion.publishDag?.(withFinalVerdicts(sweep.dag, gates));
    if (occasion.kind !== 'trial') recordPass(session, occasion.unit, pass);
    return pass;
  }
}

function hearingFor(
  session: Session,
  plan: Plan,
  { kind, unit }: Occasion,
  lab: Lab,
  state: DiskState,
  acceptances: Acceptances,
): Hearing {
  const { tree } = state.snapshot;
  const { config, treatments } = plan;
  const base = kind === 'trial' && !unit?.base ? tree : plan.base.tree;
  let changed: string[] | undefined;
  return {
    lab,
    tree,
    base,
    held: heldTrees(unit, plan.base),
    repaired: unit ? standingProposals(unit).flatMap(({ repair, from }) => (repair > 0 ? from : [])) : [],
    get changed() {
      changed ??= changesBetween(session.workspace, base, tree).map(({ path }) => path);
      return changed;
    },
    unjudged: hashUnjudgedInputs(session.workspace, state),
    policy: { ...treatments, flaky: config.flaky ?? [], accepts: (loss) => acceptances.has(loss) },
    protect: config.protect ?? [],
    heldOut: heldOutPaths(session.workspace.root, checksOf(config)),
    prove: session.options.prove === true,
    reusesRuns: session.options.cache !== false,
  };
}

/** An acceptance, or a tree that would not hold still, changes a verdict after its node has ended. */
function withFinalVerdicts(dag: Dag, gates: readonly GateResult[]): Dag {
  const nodes = dag.nodes.map((node) => {
    const gate = gates.find(({ id }) => id === node.id);
    return gate?.verdict ? { ...node, verdict: gate.verdict, detail: gate.detail } : node;
  });
  return { ...dag, nodes };
}
