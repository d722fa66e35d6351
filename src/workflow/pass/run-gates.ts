import type { Hearing, PlannedGate } from '../../checks/hearing.ts';
import type { JudgedGate } from '../../checks/run-gate.ts';
import { type Handler, runFrontier } from '../../graph/frontier.ts';
import { compileGates, inRunningOrder, NODE_KINDS } from '../../graph/verification.ts';
import type { Dag } from '../../model/dag.ts';
import { type GateResult, unreached } from '../../model/gate-result.ts';
import { ADOPTED_ID } from '../../model/unit.ts';
import { stopsThePass } from '../../model/verdict.ts';
import { now, type Session } from '../session.ts';
import { keptPass } from './kept-pass.ts';
import type { Occasion } from './occasion.ts';
import type { Plan } from './plan.ts';
import { policyGate } from './policy-gate.ts';

export interface Sweep {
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
  occasion: Occasion,
  hearing: Hearing,
  disk: string,
): Promise<Sweep> {
  const { jobs = 1 } = session.options;
  const judged = new Map<string, GateOutcome>();
  let dag = compileGates(plan.gates, {
    unit: occasion.unit?.id ?? ADOPTED_ID,
    version: occasion.number,
    sideBySide: jobs > 1,
  });

  function save(changed: Dag): void {
    dag = changed;
    occasion.publishDag?.(dag);
  }

  const handler: Handler<true> = async (node) => {
    const gate = plan.gates.find(({ id }) => id === node.id);
    if (!gate) throw new Error(`there is no gate ${node.id}`);
    const outcome = await reuseOrRun(
      plan,
      hearing,
      gate,
      occasion.kind === 'check' && hearing.reusesRuns ? disk : undefined,
    );
    judged.set(gate.id, outcome);
    const result = outcome.result();
    session.emit({ kind: 'gate-finished', result });
    const verdict = result.verdict ?? 'error';
    const halt = (stopsThePass(verdict) && occasion.kind !== 'trial') || undefined;
    return { verdict, exit_code: result.exit_code ?? undefined, detail: result.detail, halt };
  };

  const handlers = Object.fromEntries(Object.values(NODE_KINDS).map((kind) => [kind, handler]));
  await runFrontier(dag, { handlers, save, now, jobs });
  const policy = policyGate(hearing, plan);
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

type GateOutcome = Pick<JudgedGate, 'result'> & Pick<Sweep, 'keep'>;

/** Without `disk`, no pass is reused. */
async function reuseOrRun(
  plan: Plan,
  hearing: Hearing,
  gate: PlannedGate,
  disk: string | undefined,
): Promise<GateOutcome> {
  const entry = keptPass(plan, hearing, gate);
  const kept = disk === undefined ? undefined : entry?.get(disk);
  if (kept) return { result: () => ({ ...kept, id: gate.id, cached: true }), keep: () => undefined };

  // Otherwise an interrupted run would leave the earlier pass looking current.
  entry?.drop();
  const { runGate } = await import('../../checks/run-gate.ts');
  const judged = await runGate(hearing, gate);
  return {
    result: judged.result,
    keep(diskAfter) {
      judged.keep();
      if (judged.result().verdict === 'pass') entry?.set(diskAfter, judged.result());
    },
  };
}
