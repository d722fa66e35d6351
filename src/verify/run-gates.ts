import type { Dag } from '../core/dag.ts';
import { type GateResult, unreached } from '../core/gate-result.ts';
import { ADOPTED_ID } from '../core/unit.ts';
import { stopsThePass } from '../core/verdict.ts';
import { type Handler, runFrontier } from '../graph/frontier.ts';
import { now, type Session } from '../session/session.ts';
import { openCachedResults, readFingerprint } from './cache/passes.ts';
import type { PlannedGate, RunContext, RunOptions } from './context.ts';
import { compileGates, inRunningOrder, NODE_KINDS } from './gate-graph.ts';
import { policyGate } from './guard/policy-gate.ts';
import type { Plan } from './plan.ts';
import type { JudgedGate } from './run-gate.ts';

export interface GateRuns {
  dag: Dag;
  ranAny: boolean;
  /** In running order, under the acceptances that there are now. */
  results(): GateResult[];
  /** Keeps the runs and the passes for reuse, for the disk as they left it. */
  keep(disk: string): void;
}

/** Compiles the gates into the verification graph, and walks it. */
export async function runGates(
  session: Session,
  plan: Plan,
  options: RunOptions,
  context: RunContext,
  disk: string,
): Promise<GateRuns> {
  const { jobs = 1 } = session.options;
  const judged = new Map<string, GateOutcome>();
  let dag = compileGates(plan.gates, {
    unit: plan.target.unit?.id ?? ADOPTED_ID,
    version: options.number,
    sideBySide: jobs > 1,
  });

  function save(changed: Dag): void {
    dag = changed;
    options.publishDag?.(dag);
  }

  const handler: Handler<true> = async (node) => {
    const gate = plan.gates.find(({ id }) => id === node.id);
    if (!gate) throw new Error(`there is no gate ${node.id}`);
    const outcome = await reuseOrRun(
      plan,
      context,
      gate,
      disk,
      options.kind === 'check' && context.reusesRuns,
    );
    judged.set(gate.id, outcome);
    const result = outcome.result();
    session.emit({ kind: 'gate-finished', result });
    const verdict = result.verdict ?? 'error';
    const halt = (stopsThePass(verdict) && options.kind !== 'trial') || undefined;
    return { verdict, exit_code: result.exit_code ?? undefined, detail: result.detail, halt };
  };

  const handlers = Object.fromEntries(Object.values(NODE_KINDS).map((kind) => [kind, handler]));
  await runFrontier(dag, { handlers, save, now, jobs });
  const policy = policyGate(context, plan);
  for (const result of policy()) session.emit({ kind: 'gate-finished', result });
  return {
    dag,
    ranAny: [...judged.values()].some((gate) => !gate.result().cached),
    results: () => [
      ...inRunningOrder(plan.gates).map((gate) => judged.get(gate.id)?.result() ?? unreached(gate)),
      ...policy(),
    ],
    keep(diskAfter) {
      for (const gate of judged.values()) gate.keep(diskAfter);
    },
  };
}

type GateOutcome = Pick<JudgedGate, 'result'> & Pick<GateRuns, 'keep'>;

async function reuseOrRun(
  plan: Plan,
  context: RunContext,
  gate: PlannedGate,
  disk: string,
  mayReuse: boolean,
): Promise<GateOutcome> {
  const entry = openCachedResults(context, gate);
  const fingerprint = entry && readFingerprint(plan, context, gate, disk);
  const kept = mayReuse && fingerprint && entry.find(fingerprint);
  if (kept) return { result: () => ({ ...kept, id: gate.id, cached: true }), keep: () => undefined };

  // Otherwise an interrupted run would leave the earlier pass looking current.
  entry?.drop();
  const { runGate } = await import('./run-gate.ts');
  const judged = await runGate(context, gate);
  return {
    result: judged.result,
    keep(diskAfter) {
      judged.keep();
      if (fingerprint && judged.result().verdict === 'pass')
        entry.add({ ...fingerprint, disk: diskAfter }, judged.result());
    },
  };
}
