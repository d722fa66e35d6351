import * as z from 'zod/mini';
import {
  baseSchema,
  type GateResult,
  type Pass,
  passOutcome,
  passSchema,
  weakeningSchema,
} from '../../core/gate-result.ts';
import { reviewEvidenceSchema } from '../../core/review.ts';
import { narrativeSchema, unitSchema } from '../../core/unit.ts';
import { usageSchema } from '../../core/usage.ts';
import { stopsThePass } from '../../core/verdict.ts';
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
  /** The gate whose own tool made it. */
  fix: z.optional(z.string()),
  summary: z.string(),
  amended: z.optional(z.string()),
  undone: z.boolean(),
  files: z.array(fileChangeSchema),
});
export type Change = z.infer<typeof changeSchema>;

const editSchema = z.object({ at: z.string(), files: z.array(fileChangeSchema) });

const callSchema = z.object({
  id: z.string(),
  /** What was asked for, such as `draft` or `repair-1`. */
  scenario: z.optional(z.string()),
  usage: usageSchema,
});

const testChangeSchema = z.object({
  ...weakeningSchema.shape,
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
  /** How the last pass ended, or `null` when nothing stands verified or failed. */
  outcome: z.nullable(z.enum(['green', 'red', 'needs_person', 'error', 'refused'])),
  /** Why the last pass does not speak for the work. */
  caveat: z.optional(z.string()),
  base: z.optional(baseSchema),
  tree: z.nullable(z.string()),
  plan: z.optional(planSchema),
  /** As the last pass left them. */
  gates: passSchema.shape.gates,
  narrative: z.array(narrativeSchema),
  sent_back: unitSchema.shape.sent_back,
  moves: unitSchema.shape.moves,
  passes: z.array(passSchema),
  repairs: z.number(),
  changes: z.array(changeSchema),
  /** What changed in the tree apart from those proposals. */
  edits: z.array(editSchema),
  test_changes: z.array(testChangeSchema),
  review: z.optional(reviewEvidenceSchema),
  calls: z.array(callSchema),
  /** From the base to the tree. */
  files: z.array(fileChangeSchema),
});
export type Evidence = z.infer<typeof evidenceSchema>;

export function failingGates(gates: readonly GateResult[]): GateResult[] {
  return gates.filter(({ verdict }) => verdict !== null && verdict !== 'pass');
}

interface Present {
  /** The working tree. */
  tree: string;
  /** The keys of the test changes that a person has accepted. */
  accepted: ReadonlySet<string>;
}

/** What passes say by themselves. Green holds only for the tree that was judged, and only by all its gates. */
export function evidenceOfPasses(passes: readonly Pass[], { tree, accepted }: Present): Evidence {
  const last = passes.at(-1);
  const outcome = last ? passOutcome(last) : null;
  const leftOut = last?.planned?.filter((id) => !last.gates.some((gate) => gate.id === id)) ?? [];
  const caveats = [
    leftOut.length > 0 && `Left out by --gate: ${leftOut.join(', ')}.`,
    last && last.tree !== tree && 'The tree has changed since.',
  ];
  const caveat = caveats.filter(Boolean).join(' ') || undefined;
  return {
    schema: 1,
    unit: null,
    state: null,
    goal: 'The working tree',
    outcome: caveat && outcome === 'green' ? null : outcome,
    caveat,
    base: last?.base,
    tree: last?.tree ?? null,
    gates: last?.gates ?? [],
    passes: [...passes],
    test_changes: listTestChanges(passes, accepted),
    narrative: [],
    moves: [],
    repairs: 0,
    changes: [],
    edits: [],
    calls: [],
    files: [],
  };
}

/** Each test that some pass found weakened, once. It is restored when its gate has since got by without it. */
function listTestChanges(passes: readonly Pass[], accepted: ReadonlySet<string>): TestChange[] {
  const byGate = new Map<string, Map<string, TestChange>>();
  for (const { gates } of passes) {
    for (const [id, changes] of byGate) {
      const verdict = gates.find((gate) => gate.id === id)?.verdict;
      if (verdict === null || (verdict && stopsThePass(verdict))) continue;
      for (const change of changes.values()) change.standing = 'restored';
    }
    for (const { id, weakened, accepted: allowed = [] } of gates) {
      const changes = byGate.get(id) ?? new Map<string, TestChange>();
      for (const weakening of weakened)
        changes.set(weakening.id, {
          ...weakening,
          standing: accepted.has(weakening.key) ? 'accepted' : 'open',
        });
      for (const weakening of allowed) changes.set(weakening.id, { ...weakening, standing: 'accepted' });
      byGate.set(id, changes);
    }
  }
  return [...byGate.values()].flatMap((changes) => [...changes.values()]);
}
