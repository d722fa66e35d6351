import * as z from 'zod/mini';
import { baseSchema, listWeakenings, type Pass, passOutcome, passSchema } from '../core/gate-result.ts';
import { needsEdit, nextAction } from '../verify/next-action.ts';

/** What judges a conversation's work. The agent's edits and commits move neither. */
const pinSchema = z.object({
  base: baseSchema,
  /** The commit that was checked out when the base was pinned. */
  head: z.optional(z.string()),
  /** The text of `b3ubot.yaml`. */
  config: z.string(),
  /** The tree when the person last spoke. Absent where no prompt hook ran. */
  start: z.optional(z.string()),
  branch: z.string(),
});
export type Pin = z.infer<typeof pinSchema>;

export const conversationSchema = z.object({
  ...pinSchema.shape,
  /** Nothing has happened since the base that a green has not covered. */
  isVerified: z.boolean(),
  /** The passes for which the agent was sent back, since the count began. */
  held: z.array(passSchema),
  /** The review's reason, for each time that it was sent back to it. */
  heldForReview: z.array(z.string()),
  /** The weakened tests that it has been asked about. */
  raised: z.array(z.string()),
  /** The tree on which the agent was last let go. The person has heard how it stands. */
  told: z.optional(z.string()),
  /** The config as the agent left it, when its last turn ended on a fault of its own. */
  leftConfig: z.optional(z.string()),
});
export type Conversation = z.infer<typeof conversationSchema>;

/** Starts every text that sends an agent back. Some agents then pass that text to the prompt hook. */
export const HOLD_MARK = 'b3ubot holds this turn';

/** A review has many steps, so an agent that gets on with it may be sent back more often than one that does not. */
export const REVIEW_HOLDS = { forOneReason: 3, inAll: 12 };

const NEW_COUNT = { held: [], heldForReview: [] };

export function pinned(pin: Pin): Conversation {
  return { ...pin, ...NEW_COUNT, isVerified: false, raised: [] };
}

/** `now` is what would be pinned if nothing were owed. */
export function afterPrompt(before: Conversation | undefined, prompt: string, now: Pin): Conversation {
  if (before && prompt.includes(HOLD_MARK)) return before;
  if (!before || before.isVerified || before.branch !== now.branch) return pinned(now);
  // The pinned config outlasts the agent's edit only while the agent owes a repair, and never the person's.
  const config = before.leftConfig === now.config ? before.config : now.config;
  return { ...before, ...NEW_COUNT, start: now.start, config };
}

export type StopMove = 'green' | 'repair' | 'restore' | 'review' | 'escalate' | 'unverified';

/** Why the review holds a green tree back. The reason changes as the review gets on. */
interface Unreviewed {
  reason: string;
  needsPerson: boolean;
}

export function decideStop(
  { held, heldForReview, raised }: Conversation,
  pass: Pass,
  maxRepairs: number,
  review: Unreviewed | undefined,
): StopMove {
  if (needsEdit(nextAction(pass))) {
    const mayHold = held.length < maxRepairs;
    if (!isOnlyWeakened(pass)) return mayHold ? 'repair' : 'escalate';
    const isNews = listWeakenings(pass).some(({ id }) => !raised.includes(id));
    return mayHold && isNews && !held.some(isOnlyWeakened) ? 'restore' : 'unverified';
  }
  if (passOutcome(pass) !== 'green') return 'unverified';
  if (!review) return 'green';

  const repeats = heldForReview.filter((earlier) => earlier === review.reason).length;
  const mayAsk = repeats < REVIEW_HOLDS.forOneReason && heldForReview.length < REVIEW_HOLDS.inAll;
  return mayAsk && !review.needsPerson ? 'review' : 'unverified';
}

export function afterStop(
  before: Conversation,
  pass: Pass,
  move: StopMove,
  review: Unreviewed | undefined,
): Conversation {
  const owing = { ...before, isVerified: false };
  switch (move) {
    case 'green':
      return { ...before, ...NEW_COUNT, isVerified: true, raised: [] };
    case 'repair':
      return { ...owing, held: [...before.held, pass] };
    case 'restore':
      return {
        ...owing,
        held: [...before.held, pass],
        raised: [...before.raised, ...listWeakenings(pass).map(({ id }) => id)],
      };
    case 'review':
      return { ...owing, heldForReview: [...before.heldForReview, review?.reason ?? ''] };
    default:
      return { ...owing, told: pass.tree };
  }
}

function isOnlyWeakened(pass: Pass): boolean {
  return passOutcome(pass) !== 'red';
}
