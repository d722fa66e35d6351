import { type Gate, TIERS, type Tier } from '../core/check.ts';
import type { Dag } from '../core/dag.ts';

export const NODE_KINDS: Record<Tier, string> = {
  T0: 't0_static',
  T1: 't1_unit',
  T2: 't2_gate',
  T3: 'oracle_gate',
};

/** By tier, then as declared. */
export function inRunningOrder(gates: readonly Gate[]): Gate[] {
  return TIERS.flatMap((tier) => gates.filter(({ check }) => check.tier === tier));
}

/** A chain of stages. A gate joins the stage before it if that is of its tier, and it may run beside all of it. */
export function compileGates(
  gates: readonly Gate[],
  { unit, version, mayRunBeside }: { unit: string; version: number; mayRunBeside(a: Gate, b: Gate): boolean },
): Dag {
  const ordered = inRunningOrder(gates);
  const stages: Gate[][] = [];
  for (const gate of ordered) {
    const last = stages.at(-1);
    if (last?.every((other) => other.check.tier === gate.check.tier && mayRunBeside(other, gate)))
      last.push(gate);
    else stages.push([gate]);
  }
  const nodes = ordered.map(({ id, check: { tier, name } }) => ({
    id,
    kind: NODE_KINDS[tier],
    tier,
    check: name,
    status: 'pending' as const,
  }));
  const edges = stages.flatMap((stage, index) =>
    (stages[index - 1] ?? []).flatMap((from) =>
      stage.map((to) => ({ from: from.id, to: to.id, type: 'precedes' as const })),
    ),
  );
  return { schema: 1, kind: 'verification', unit, version, nodes, edges };
}
