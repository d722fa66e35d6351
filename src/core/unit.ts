import * as z from 'zod/mini';
import { gateSchema } from './check.ts';
import { configSchema } from './config/schema.ts';
import { dagSchema } from './dag.ts';
import { baseSchema, passSchema } from './gate-result.ts';
import { canMove, isFinal, STATES, type State } from './states.ts';
import { usageSchema } from './usage.ts';

export const INHERITED_MODES = ['report', 'fix', 'allow'] as const;
export type InheritedMode = (typeof INHERITED_MODES)[number];

/** Two trees that hold only the files that a change touches, byte for byte as they are on disk. */
const patchSchema = z.object({ before: z.string(), after: z.string() });
export type Patch = z.infer<typeof patchSchema>;

export const proposalSchema = z.object({
  ...patchSchema.shape,
  files: z.array(z.string()),
  /** The judged tree that it was made for, and the one that it leads to. */
  from: z.string(),
  to: z.string(),
});
export type Proposal = z.infer<typeof proposalSchema>;

/** The permissions that git does not record, by path. A folder's path ends in `/`, and `null` is for what was absent. */
export const modesSchema = z.record(z.string(), z.nullable(z.number()));
export type Modes = z.infer<typeof modesSchema>;

const appliedSchema = z.object({
  ...proposalSchema.shape,
  at: z.string(),
  /** The egress record of the call that proposed it. Empty for a fix. */
  call: z.string(),
  provider: z.string(),
  /** 0 for the first execution. */
  repair: z.number(),
  /** The gate whose own tool made it, with no provider. */
  fix: z.optional(z.string()),
  summary: z.string(),
  /** What the person did to it before they applied it, in words. */
  amended: z.optional(z.string()),
  /** The provider timed out or crashed on the way. */
  unfinished: z.optional(z.boolean()),
  undone: z.boolean(),
  /** As they were before it. */
  modes: z.optional(modesSchema),
});
export type Applied = z.infer<typeof appliedSchema>;

/** What a plan asks of the work beyond its gates. */
const termsSchema = z.object({
  deliverables: z.array(z.object({ id: z.string(), tests: z.array(z.string()) })),
  locks: z.array(z.object({ id: z.string(), keep: z.array(z.string()) })),
  /** Nothing was red when it was ratified, so only a new test can show the work done. */
  needs_proof: z.boolean(),
});
export type Terms = z.infer<typeof termsSchema>;

/** One of a plan's open questions. */
export interface Question {
  id: string;
  text: string;
  /** The answer that the author would give. */
  lean: string | undefined;
}

const ratificationSchema = z.object({
  at: z.string(),
  step_hash: z.string(),
  checks_hash: z.string(),
  gates: z.array(gateSchema),
  config: configSchema,
  may_change: z.array(z.string()),
  inherited: z.optional(z.enum(INHERITED_MODES)),
  answers: z.array(z.object({ id: z.string(), question: z.string(), answer: z.string() })),
  /** What was red in the trial run, in the words that a provider is given. */
  targets: z.optional(z.string()),
  /** A unit that was ratified without them keeps the terms that it had. */
  terms: z.optional(termsSchema),
});
export type Ratification = z.infer<typeof ratificationSchema>;

const executionSchema = z.object({
  dag: dagSchema,
  /** 0 for the first execution. */
  repair: z.number(),
  /** The entries that `context_assembly` made. */
  context: z.array(z.string()),
  /** What this attempt adds: diagnostics. */
  feedback: z.array(z.string()),
  /** The latest call. Its egress record holds the proposal. */
  call: z.optional(z.string()),
  /** That call's proposal as it has been changed since, and how. */
  amended: z.optional(z.object({ call: z.string(), proposal: proposalSchema, how: z.array(z.string()) })),
  /** The last proposal that was sent back, which the next call goes on from, and what the gates found in it. */
  sent_back: z.optional(z.extend(proposalSchema, { findings: z.string() })),
});
export type Execution = z.infer<typeof executionSchema>;

/** A gate that no machine runs. `holds` is what a person said of it, and is absent until one has. */
export const narrativeSchema = z.object({ id: z.string(), text: z.string(), holds: z.optional(z.boolean()) });
export type Narrative = z.infer<typeof narrativeSchema>;

export const unitSchema = z.object({
  schema: z.literal(1),
  id: z.string(),
  /** Tells this unit from another of the same name, on another branch or at another time. */
  instance: z.string(),
  branch: z.string(),
  /** The step file. An adopted working tree has none. */
  step: z.optional(z.string()),
  goal: z.string(),
  state: z.enum(STATES),
  moves: z.array(
    z.object({ from: z.nullable(z.enum(STATES)), to: z.enum(STATES), at: z.string(), reason: z.string() }),
  ),
  base: z.optional(baseSchema),
  ratification: z.optional(ratificationSchema),
  execution: z.optional(executionSchema),
  applied: z.array(appliedSchema),
  /** The proposals of the adopted tree that this one replaced. They are kept for `undo` alone. */
  earlier: z.optional(z.array(appliedSchema)),
  /** What a person said each time that they sent a proposal back. */
  sent_back: z.optional(z.array(z.object({ at: z.string(), note: z.string() }))),
  /** The narrative gates as a person last judged them, which holds for that tree alone. */
  judged: z.optional(z.object({ tree: z.string(), gates: z.array(narrativeSchema) })),
  passes: z.array(passSchema),
  repairs: z.number(),
  calls: z.array(z.object({ id: z.string(), usage: usageSchema })),
});
export type Unit = z.infer<typeof unitSchema>;

export const ADOPTED_ID = 'working-tree';

export function isAdopted(unit: Unit): boolean {
  return unit.step === undefined;
}

export function isOpen(unit: Unit): boolean {
  return !isAdopted(unit) && !isFinal(unit.state);
}

export function newUnit(
  identity: Pick<Unit, 'id' | 'instance' | 'branch' | 'step' | 'goal' | 'state'>,
  at: string,
  reason: string,
): Unit {
  const moves = [{ from: null, to: identity.state, at, reason }];
  return { schema: 1, ...identity, moves, applied: [], passes: [], repairs: 0, calls: [] };
}

export function moved(unit: Unit, to: State, at: string, reason: string): Unit {
  if (!canMove(unit.state, to)) throw new Error(`there is no edge from ${unit.state} to ${to}`);
  return { ...unit, state: to, moves: [...unit.moves, { from: unit.state, to, at, reason }] };
}

/** The proposals that are in the working tree, oldest first. */
export function appliedProposals(unit: Unit): Applied[] {
  return unit.applied.filter((proposal) => !proposal.undone);
}

/** Of those, the ones that a provider made. What a tool's fix leaves is still the work of whoever wrote it. */
export function providersProposals(unit: Unit): Applied[] {
  return appliedProposals(unit).filter(({ fix }) => fix === undefined);
}
