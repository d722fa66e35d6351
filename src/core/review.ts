export const REVIEW_VERDICTS = ['pass', 'pass-with-notes', 'reject'] as const;
export const FINDING_STATUSES = ['open', 'fixed', 'dismissed'] as const;

import * as z from 'zod/mini';
import type { Config } from './config/schema.ts';
import { dagSchema } from './dag.ts';
import { baseSchema } from './gate-result.ts';
import { usageSchema } from './usage.ts';

/** What the verifier said of one tree, or what a person said in its place. */
export const rulingSchema = z.object({
  at: z.string(),
  tree: z.string(),
  verdict: z.enum([...REVIEW_VERDICTS, 'override']),
  reasons: z.array(z.string()),
  /** The reviewer, or "a person". */
  by: z.string(),
  /** A reject that stands for an error, a time-out or an unreadable answer. It counts as no loop. */
  failed: z.optional(z.boolean()),
  /** What to do about such a failure. */
  remedy: z.optional(z.string()),
  /** A person asked for it with `--again`. */
  directed: z.optional(z.boolean()),
  /** A hash of the reviewer's name and settings. */
  setup: z.optional(z.string()),
  /** Its egress record. */
  call: z.optional(z.string()),
});

/** One way through the seven steps, on one tree. */
export const roundSchema = z.object({
  tree: z.string(),
  /** Its `version` is the round's number. */
  dag: dagSchema,
  /** The count that each finished step stated. */
  produced: z.record(z.string(), z.number()),
  /** When each step last read the change, if that was in an earlier round. */
  earlier: z.optional(z.record(z.string(), z.object({ round: z.number(), tree: z.string() }))),
});

export const reviewSchema = z.object({
  id: z.string(),
  unit: z.string(),
  /** The named unit's instance. The working tree has none. */
  instance: z.optional(z.string()),
  /** What the tree is read against: the base, and the hash of the frozen step. */
  base: baseSchema,
  plan: z.optional(z.string()),
  /** What a working tree's review is found again by: the tree and HEAD as they last were, and a hook's base. */
  tree: z.optional(z.string()),
  head: z.optional(z.string()),
  pin: z.optional(z.string()),

  verify_loops: z.number(),
  reflexion_used: z.boolean(),
  last_verdict: z.nullable(z.enum(REVIEW_VERDICTS)),
  history: z.array(rulingSchema),
  /** The number of the repair that is the Reflexion, until that repair has ended. */
  reflexion_repair: z.optional(z.number()),
  /** How many rounds were begun, and the latest. */
  rounds: z.number(),
  round: z.optional(roundSchema),
  /** The tree that the verifier, or an override, has let through. */
  cleared: z.optional(z.string()),

  calls: z.array(z.object({ id: z.string(), usage: usageSchema })),
  /** A call whose answer is not yet recorded here. After a crash it is read, not paid for again. */
  awaited: z.optional(z.object({ call: z.string(), scenario: z.string(), tree: z.string() })),
});

/** What a reviewer says is wrong, and where. */
export const remarkSchema = z.object({
  summary: z.string(),
  file: z.optional(z.string()),
  line: z.optional(z.number()),
});

export const raisedSchema = z.object({
  /** F1, F2, … within one review. */
  id: z.string(),
  step: z.string(),
  round: z.number(),
  /** The tree in which it was found. */
  tree: z.string(),
  ...remarkSchema.shape,
  /** The egress record, where a provider found it. */
  call: z.optional(z.string()),
});

export const resolutionSchema = z.object({
  status: z.enum(['fixed', 'dismissed']),
  reason: z.optional(z.string()),
  round: z.number(),
  tree: z.string(),
});

const { verify_loops, reflexion_used, last_verdict, history } = reviewSchema.shape;

export const findingEvidenceSchema = z.object({
  ...z.omit(raisedSchema, { tree: true, call: true }).shape,
  /** The other steps that found it too. */
  also_in: z.optional(z.array(z.string())),
  status: z.enum(FINDING_STATUSES),
  reason: z.optional(z.string()),
});

/** A review as reports and `--json` show it. */
export const reviewEvidenceSchema = z.object({
  mode: z.string(),
  cleared: z.boolean(),
  /** Where it stands, in a clause. */
  detail: z.string(),
  verify_loops,
  reflexion_used,
  last_verdict,
  history,
  steps: z.array(z.object({ id: z.string(), status: z.string(), produced: z.optional(z.number()) })),
  findings: z.array(findingEvidenceSchema),
});

export type ReviewRuling = z.infer<typeof rulingSchema>;

export type Round = z.infer<typeof roundSchema>;

export type Review = z.infer<typeof reviewSchema>;

export type Remark = z.infer<typeof remarkSchema>;

export type Resolution = z.infer<typeof resolutionSchema>;

/** One step's report of a finding. */
export type Sighting = z.infer<typeof raisedSchema>;

export type Finding = Sighting & { repeats: Sighting[]; resolution?: Resolution };

export type ReviewMode = NonNullable<Config['review']>;

/** A review, beside the tree that is asked about. */
export interface ReviewStatus {
  mode: ReviewMode;
  review: Review;
  findings: Finding[];
  tree: string;
  /** The steps as they stand for this tree. */
  round: Round | undefined;
}
