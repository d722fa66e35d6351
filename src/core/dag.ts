import * as z from 'zod/mini';
import { TIERS } from './check.ts';
import { VERDICTS } from './verdict.ts';

const nodeSchema = z.strictObject({
  id: z.string(),
  kind: z.string(),
  tier: z.optional(z.enum(TIERS)),
  check: z.optional(z.string()),
  status: z.enum(['pending', 'running', 'done', 'halted', 'failed']),
  repair_attempt: z.optional(z.int()),
  verdict: z.optional(z.enum(VERDICTS)),
  exit_code: z.optional(z.int()),
  detail: z.optional(z.string()),
  started_at: z.optional(z.string()),
  finished_at: z.optional(z.string()),
});
export type DagNode = z.infer<typeof nodeSchema>;

export const dagSchema = z.strictObject({
  schema: z.literal(1),
  kind: z.enum(['execution', 'verification', 'review']),
  unit: z.string(),
  version: z.int(),
  nodes: z.array(nodeSchema),
  edges: z.array(z.strictObject({ from: z.string(), to: z.string(), type: z.literal('precedes') })),
});
export type Dag = z.infer<typeof dagSchema>;

/** The graph with these nodes as if they had never run. */
export function withNodesReset(dag: Dag, isReset: (node: DagNode) => boolean, repair?: number): Dag {
  const nodes = dag.nodes.map((node): DagNode => {
    const { id, kind, tier, check, repair_attempt } = node;
    return isReset(node)
      ? { id, kind, tier, check, status: 'pending', repair_attempt: repair ?? repair_attempt }
      : node;
  });
  return { ...dag, nodes };
}
