import * as z from 'zod/mini';
import { baseSchema, type GateResult, lossSchema, type Pass, passSchema } from '../gate-result.ts';
import { unitSchema } from '../unit.ts';
import { fileChangeSchema } from './file-change.ts';

const planSchema = z.object({
  delivers: z.optional(z.string()),
  locks: z.optional(z.string()),
  acceptance: z.optional(z.string()),
  answers: z.array(z.object({ id: z.string(), question: z.string(), answer: z.string() })),
  /** What each machine gate is meant to show, by its id. */
  gates: z.record(z.string(), z.string()),
});

const changeSchema = z.object({
  at: z.string(),
  /** 0 for the first execution. */
  repair: z.number(),
  provider: z.string(),
  call: z.string(),
  summary: z.string(),
  undone: z.boolean(),
  files: z.array(fileChangeSchema),
});
export type Change = z.infer<typeof changeSchema>;

const testChangeSchema = z.object({
  ...lossSchema.shape,
  standing: z.enum(['open', 'accepted', 'restored']),
});
export type TestChange = z.infer<typeof testChangeSchema>;

/** All that a report shows. It refers to nothing outside itself, so it reads the same in any clone. */
export const evidenceSchema = z.object({
  schema: z.literal(1),
  /** `null` for a `check`, which belongs to no unit. */
  unit: z.nullable(z.string()),
  state: z.nullable(unitSchema.shape.state),
  step: z.optional(z.string()),
  goal: z.string(),
  /** How the last pass ended, or `null` before the first. */
  outcome: z.nullable(z.enum(['green', 'red', 'needs_person', 'error', 'refused'])),
  /** Why the last pass no longer speaks for the work. */
  stale: z.optional(z.string()),
  base: z.optional(baseSchema),
  tree: z.nullable(z.string()),
  plan: z.optional(planSchema),
  /** As the last pass left them. */
  gates: passSchema.shape.gates,
  narrative: z.array(z.object({ id: z.string(), text: z.string() })),
  moves: unitSchema.shape.moves,
  passes: z.array(passSchema),
  repairs: z.number(),
  changes: z.array(changeSchema),
  test_changes: z.array(testChangeSchema),
  calls: unitSchema.shape.calls,
  /** From the base to the tree. */
  files: z.array(fileChangeSchema),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export function failingGates(gates: readonly GateResult[]): GateResult[] {
  return gates.filter(({ verdict }) => verdict !== null && verdict !== 'pass');
}

/** Each test that some pass found weakened, once, and what has become of it. */
export function testChangesOf(passes: readonly Pass[]): TestChange[] {
  const changes = new Map<string, TestChange>();
  for (const gate of passes.flatMap((pass) => pass.gates)) {
    for (const loss of gate.weakened) changes.set(loss.id, { ...loss, standing: 'open' });
  }
  return [...changes.values()];
}
