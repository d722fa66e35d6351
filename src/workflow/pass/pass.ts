import type { Hearing } from '../../checks/hearing.ts';
import type { Lab } from '../../checks/lab.ts';
import type { JudgedGate } from '../../checks/run-gate.ts';
import { compileGates, inRunningOrder } from '../../graph/verification.ts';
import type { Dag } from '../../model/dag.ts';
import { type GateResult, type Loss, type Pass, unreached } from '../../model/gate-result.ts';
import { listSome } from '../../model/text.ts';
import { ADOPTED_ID, type Unit } from '../../model/unit.ts';
import { saveLatestPass } from '../../store/latest-pass.ts';
import { appendVerifications } from '../../store/verifications.ts';
import { type Snapshot, takeSnapshot } from '../../workspace/snapshot.ts';
import { changesBetween } from '../../workspace/trees.ts';
import { now, personToAsk, type Session } from '../session.ts';
import { openLab } from './laboratory.ts';
import { heldTrees, type Plan } from './plan.ts';
import { policyGate } from './policy-gate.ts';
import { runGates } from './run-gates.ts';
import { runSetup } from './setup.ts';
import { aftermathOf } from './steadiness.ts';
import { Acceptances, showTestChanges } from './test-changes.ts';

export interface Occasion {
  /** A `trial` runs every gate and leaves no row. Only a `check` reuses passes, and only `verify` asks. */
  kind: 'check' | 'verify' | 'trial';
  title: string;
  unit: Unit | undefined;
  number: number;
  /** The working tree, if it was looked at just now. */
  snapshot?: Snapshot;
  publishDag?(dag: Dag): void;
}

/** One pass of the gates on the working tree. `check`, `verify`, `ratify` and the Stop hook all use it. */
export async function runPass(session: Session, plan: Plan, occasion: Occasion): Promise<Pass> {
  const started_at = now();
  const { kind, number, unit, publishDag = () => undefined } = occasion;
  const acceptances = new Acceptances(session, plan.mayChange);
  const lab = openLab(session, plan.config);
  session.emit({ kind: 'pass-started', title: occasion.title, base: plan.base, gates: plan.gates });
  const wasSetUp = await runSetup(lab, plan);

  let snapshot = (!wasSetUp && occasion.snapshot) || takeSnapshot(session.workspace);
  let unsteady: string[] = [];
  for (let tries = 1; ; tries++) {
    const hearing = hearingFor(session, plan, occasion, lab, snapshot.tree, acceptances);
    let dag = compileGates(plan.gates, { unit: unit?.id ?? ADOPTED_ID, version: number, sideBySide: (session.options.jobs ?? 1) > 1 });
    const save = (changed: Dag): void => publishDag((dag = changed));
    const reusesPasses = kind === 'check' && hearing.reusesRuns;
    const judged = await runGates(session, plan, hearing, { dag, save, reusesPasses, runsAll: kind === 'trial' });
    const results = (): GateResult[] => [...resultsOf(plan, judged), ...policyGate(hearing, plan)];

    if (results().some(({ verdict, cached }) => verdict && !cached)) {
      ({ snapshot, unsteady } = aftermathOf(session.workspace, snapshot, unsteady));
    }
    if (unsteady.length > 0 && tries === 1) {
      session.emit({ kind: 'warning', text: `the tree changed during the pass (${listSome(unsteady)}), so it runs once more` });
      continue;
    }

    if (unsteady.length === 0) {
      for (const result of policyGate(hearing, plan)) session.emit({ kind: 'gate-finished', result });
      await offerTestChanges(session, occasion, acceptances, results().flatMap(({ weakened }) => weakened), snapshot.tree);
      if (snapshot.tree === hearing.tree) for (const gate of judged.values()) gate.keep();
    }
    const gates = results().map((result) => (unsteady.length > 0 && result.verdict ? unsteadyError(result, unsteady) : result));
    const pass = { number, started_at, finished_at: now(), base: plan.base, tree: snapshot.tree, gates };
    publishDag(withFinalVerdicts(dag, gates));
    if (kind !== 'trial') record(session, unit, pass);
    return pass;
  }
}

function hearingFor(session: Session, plan: Plan, { kind, unit }: Occasion, lab: Lab, tree: string, acceptances: Acceptances): Hearing {
  const { config, treatments } = plan;
  const base = kind === 'trial' && !unit?.base ? tree : plan.base.tree;
  let changed: string[] | undefined;
  return {
    lab,
    tree,
    base,
    held: heldTrees(unit, plan.base),
    get changed() {
      changed ??= changesBetween(session.workspace, base, tree).map(({ path }) => path);
      return changed;
    },
    policy: { ...treatments, flaky: config.flaky ?? [], accepts: (loss) => acceptances.has(loss) },
    protect: config.protect ?? [],
    prove: session.options.prove === true,
    reusesRuns: session.options.cache !== false,
  };
}

function resultsOf({ gates }: Plan, judged: ReadonlyMap<string, JudgedGate>): GateResult[] {
  return inRunningOrder(gates).map((gate) => judged.get(gate.id)?.result() ?? unreached(gate));
}

async function offerTestChanges(session: Session, { kind, unit }: Occasion, acceptances: Acceptances, losses: Loss[], tree: string): Promise<void> {
  if (losses.length === 0 || kind === 'trial') return;
  showTestChanges(session, losses, tree);
  const id = unit?.id ?? ADOPTED_ID;
  const person = kind === 'verify' ? personToAsk(session) : undefined;
  if (session.options.acceptTestChanges) acceptances.add(id, '--accept-test-changes', losses);
  else if (await person?.confirm('Are these test changes intended? Accept them')) acceptances.add(id, 'prompt', losses);
}

function unsteadyError(result: GateResult, files: readonly string[]): GateResult {
  const detail = `the tree changed during the pass, and again during its retry: ${listSome(files)}`;
  const remedy = 'stop whatever writes those files, or untrack and ignore them';
  return { ...result, verdict: 'error', detail, remedy, failures: [], weakened: [] };
}

/** An acceptance, or a tree that would not hold still, changes a verdict after its node has ended. */
function withFinalVerdicts(dag: Dag, gates: readonly GateResult[]): Dag {
  const nodes = dag.nodes.map((node) => {
    const gate = gates.find(({ id }) => id === node.id);
    return gate?.verdict ? { ...node, verdict: gate.verdict, detail: gate.detail } : node;
  });
  return { ...dag, nodes };
}

function record({ workspace: { home, branch } }: Session, unit: Unit | undefined, pass: Pass): void {
  const uow = unit?.id ?? ADOPTED_ID;
  const rows = pass.gates.flatMap(({ id, tier, check, verdict, cached, exit_code, detail, log = null }) => {
    if (verdict === null || cached) return [];
    const gate = { attempt: pass.number, gate: id, tier, check, verdict, exit_code, detail };
    return { uow, step: unit?.step ?? null, ...gate, instance: unit?.instance ?? 'none', base: pass.base.tree, tree: pass.tree, log };
  });
  appendVerifications(home, rows);
  saveLatestPass(home, branch, { unit: uow, pass });
}
