import { availableParallelism } from 'node:os';
import type { Gate } from '../core/check.ts';
import type { Dag } from '../core/dag.ts';
import { type GateResult, unreached } from '../core/gate-result.ts';
import type { NotRun } from '../core/not-run.ts';
import { ADOPTED_ID } from '../core/unit.ts';
import { stopsThePass } from '../core/verdict.ts';
import { type Handler, runFrontier } from '../graph/frontier.ts';
import { now, type Session } from '../session/session.ts';
import { openCachedResults, readFingerprint } from './cache/passes.ts';
import { findMissingProgram, setAside, toLackingResult, toNotRun } from './ci-lacks.ts';
import type { PlannedGate, RunContext, RunOptions } from './context.ts';
import { compileGates, inRunningOrder, NODE_KINDS } from './gate-graph.ts';
import { acceptedSandbox, policyGate } from './guard/policy-gate.ts';
import { withReasons } from './guard/reasons.ts';
import type { Plan } from './plan.ts';
import { planGate } from './proof/plan-gate.ts';
import type { JudgedGate } from './run-gate.ts';

export interface GateRuns {
  dag: Dag;
  /** The gates for which no pass on this very tree was at hand. */
  judgedAnew: ReadonlySet<string>;
  /** In running order, under the acceptances that there are now. */
  results(): GateResult[];
  /** The gates from CI that could not run here, and so have no result. */
  leftOut(): NotRun[];
  /** Keeps the runs and the passes for reuse, for the disk as they left it. */
  keep(disk: string): void;
}

const MOST_JOBS = 4;

/** Compiles the gates into the verification graph, and walks it. */
export async function runGates(
  session: Session,
  plan: Plan,
  options: RunOptions,
  context: RunContext,
  disk: string,
): Promise<GateRuns> {
  const { jobs = Math.min(MOST_JOBS, availableParallelism()) } = session.options;
  const policy = policyGate(context, plan);
  if (!session.options.acceptTestChanges) context.executor.sandbox = acceptedSandbox(session, plan, policy());
  const judged = new Map<string, GateOutcome>();
  let dag = compileGates(plan.gates, {
    unit: plan.target.unit?.id ?? ADOPTED_ID,
    version: options.number,
    mayRunBeside: session.options.jobs ? () => jobs > 1 : await findIndependence(context, plan.gates),
  });

  function save(changed: Dag): void {
    dag = changed;
    options.publishDag?.(dag);
  }

  const handler: Handler<true> = async (node) => {
    const gate = plan.gates.find(({ id }) => id === node.id);
    if (!gate) throw new Error(`there is no gate ${node.id}`);
    const outcome = await reuseOrRun(plan, context, gate, disk);
    judged.set(gate.id, outcome);
    const result = outcome.result();
    if (result.lacks) return { detail: result.detail };
    session.emit({ kind: 'gate-finished', result });
    const verdict = result.verdict ?? 'error';
    const halt = (stopsThePass(verdict) && options.kind !== 'trial') || undefined;
    return { verdict, exit_code: result.exit_code ?? undefined, detail: result.detail, halt };
  };

  const handlers = Object.fromEntries(Object.values(NODE_KINDS).map((kind) => [kind, handler]));
  await runFrontier(dag, { handlers, save, now, jobs });
  const listResults = (): GateResult[] =>
    inRunningOrder(plan.gates).map(
      (gate) => judged.get(gate.id)?.result() ?? findLackingResult(context, gate) ?? unreached(gate),
    );
  const aside = new Map(setAside(listResults()).map(({ id, lacks }) => [id, lacks]));
  const terms = planGate(context, plan, listResults());
  const owed = listResults().filter(({ id, lacks }) => lacks && !aside.has(id));
  for (const result of [...owed, ...policy(), ...terms]) session.emit({ kind: 'gate-finished', result });
  return {
    dag,
    judgedAnew: new Set([...judged].flatMap(([id, gate]) => (gate.isNew ? id : []))),
    results: () =>
      [...listResults().filter(({ id }) => !aside.has(id)), ...policy(), ...terms].map((result) => ({
        ...result,
        weakened: withReasons(session.workspace, result.weakened),
        accepted: result.accepted && withReasons(session.workspace, result.accepted),
      })),
    leftOut: () =>
      plan.gates.flatMap((gate) => {
        const lacks = aside.get(gate.id);
        return lacks ? toNotRun(gate, lacks) : [];
      }),
    keep(diskAfter) {
      for (const gate of judged.values()) gate.keep(diskAfter);
    },
  };
}

/** Only the gates that have not passed on this tree are looked into, since a recording can be large. */
async function findIndependence(
  context: RunContext,
  gates: readonly Gate[],
): Promise<(a: Gate, b: Gate) => boolean> {
  const due = context.reusesResults ? gates.filter((gate) => openCachedResults(context, gate)?.isEmpty) : [];
  const inCompany = due.filter((gate) =>
    due.some((other) => other !== gate && other.check.tier === gate.check.tier),
  );
  if (inCompany.length === 0) return () => false;
  return (await import('./inputs/independence.ts')).readIndependence(context.executor.workspace, inCompany);
}

type GateOutcome = Pick<JudgedGate, 'result'> & Pick<GateRuns, 'keep'> & { isNew?: boolean };

/** Nothing runs to find this out, so it counts as reused. */
function findLackingResult({ mayLeaveOut, executor }: RunContext, gate: PlannedGate): GateResult | undefined {
  const missing = mayLeaveOut ? findMissingProgram(executor, gate.check) : undefined;
  return missing && { ...toLackingResult(gate, missing), cached: true };
}

async function reuseOrRun(
  plan: Plan,
  context: RunContext,
  gate: PlannedGate,
  disk: string,
): Promise<GateOutcome> {
  const lacking = findLackingResult(context, gate);
  if (lacking) return { result: () => lacking, keep: () => undefined };
  const entry = openCachedResults(context, gate);
  const fingerprint = entry && readFingerprint(plan, context, gate, disk);
  const kept = context.reusesResults && fingerprint && entry.find(fingerprint);
  if (kept) return { result: () => asReused({ ...kept, id: gate.id }), keep: () => undefined };

  // Otherwise an interrupted run would leave the earlier pass looking current.
  entry?.drop();
  const { runGate } = await import('./run-gate.ts');
  const judged = await runGate(context, gate);
  return {
    isNew: true,
    result: judged.result,
    keep(diskAfter) {
      judged.keep();
      const { verdict, lacks } = judged.result();
      // A service or the network may be there next time, with nothing on the disk to show it.
      if (
        fingerprint &&
        (verdict === 'pass' || lacks?.reason === 'earlier_step' || lacks?.reason === 'not_installed')
      )
        entry.add({ ...fingerprint, disk: diskAfter }, judged.result());
    },
  };
}

function asReused({ why: _, reused_tests: __, ...result }: GateResult): GateResult {
  return { ...result, cached: true };
}
