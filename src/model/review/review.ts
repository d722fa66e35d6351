import * as z from 'zod/mini';
import { dagSchema } from '../dag.ts';
import { type Base, baseSchema } from '../gate-result.ts';
import { usageSchema } from '../usage.ts';

export const REVIEW_VERDICTS = ['pass', 'pass-with-notes', 'reject'] as const;

/** After this many rejects, only a person can have the work reviewed again. */
export const REJECT_CEILING = 3;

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
export type Ruling = z.infer<typeof rulingSchema>;

/** One way through the seven steps, on one tree. */
const roundSchema = z.object({
  tree: z.string(),
  /** Its `version` is the round's number. */
  dag: dagSchema,
  /** The count that each finished step stated. */
  produced: z.record(z.string(), z.number()),
});
export type Round = z.infer<typeof roundSchema>;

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
export type Review = z.infer<typeof reviewSchema>;

export function newReview(identity: Pick<Review, 'id' | 'unit' | 'instance' | 'base' | 'plan'>): Review {
  const counts = { verify_loops: 0, reflexion_used: false, last_verdict: null, rounds: 0 };
  return { ...identity, ...counts, history: [], calls: [] };
}

/** What was read against another base or plan says nothing of these. The counts and the history stay. */
export function readAgainst(review: Review, base: Base, plan: string | undefined): Review {
  if (review.base.tree === base.tree && review.plan === plan) return review;
  return { ...review, base, plan, round: undefined, cleared: undefined, awaited: undefined };
}

export function isLoop({ verdict, failed }: Ruling): boolean {
  return verdict === 'reject' && !failed;
}

export function withRuling(review: Review, ruling: Ruling): Review {
  const { verdict, tree } = ruling;
  // Whoever changed the tree after a reject, a provider, an agent or a person, has had the retry.
  const wasRetried = review.history.some((earlier) => isLoop(earlier) && earlier.tree !== tree);
  return {
    ...review,
    verify_loops: review.verify_loops + (isLoop(ruling) ? 1 : 0),
    reflexion_used: review.reflexion_used || wasRetried,
    last_verdict: verdict === 'override' ? review.last_verdict : verdict,
    history: [...review.history, ruling],
    cleared: verdict === 'reject' ? undefined : tree,
    reflexion_repair: undefined,
    awaited: undefined,
  };
}

/** The first reject, and no other, earns one retry. */
export function earnsReflexion({ verify_loops, reflexion_used, history }: Review, tree: string): boolean {
  const last = history.at(-1);
  return verify_loops === 1 && !reflexion_used && last !== undefined && isLoop(last) && last.tree === tree;
}

export function isAtCeiling({ verify_loops }: Review): boolean {
  return verify_loops >= REJECT_CEILING;
}

/** The work on a branch when no unit is open. */
interface LooseWork {
  base: string;
  head: string | undefined;
  tree: string;
}

/**
 * Work with no unit keeps its review until that has cleared, or until the tree, HEAD and the base have all
 * moved on. A hook's base outlasts commits, so an agent cannot commit its way to a fresh count.
 */
export function isReviewOf(review: Review, { base, head, tree }: LooseWork): boolean {
  const isSameBase = review.base.tree === base || review.pin === base;
  const isSameWork = isSameBase || review.head === head || review.tree === tree;
  return isSameWork && (review.cleared === undefined || review.cleared === tree);
}
