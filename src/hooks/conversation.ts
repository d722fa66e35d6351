import * as z from 'zod/mini';
import type { Base, Pass } from '../core/gate-result.ts';
import { baseSchema, listWeakenings, passOutcome, passSchema } from '../core/gate-result.ts';
import { LIMITS } from '../core/limits.ts';
import { needsEdit, nextAction } from '../verify/next-action.ts';
import { markSchema } from './journal.ts';

/** What judges a conversation's work in one checkout. Other people's changes move these trees; the agent's do not. */
const pinSchema = z.object({
  base: baseSchema,
  /** The commit that was checked out when the base was pinned. */
  head: z.optional(z.string()),
  /** The text of `b3ubot.yaml`. */
  config: z.string(),
  branch: z.string(),
  /** The tree when the person last spoke. Absent where no prompt hook ran. */
  start: z.optional(z.string()),
  /** What was committed then. */
  committed: z.optional(z.string()),
  /** When they spoke, and what they said. */
  turn: z.optional(z.number()),
  message: z.optional(z.string()),
  /** How far the checkout's history has been followed. */
  mark: z.optional(markSchema),
});
export type Pin = z.infer<typeof pinSchema>;

export const conversationSchema = z.object({
  ...pinSchema.shape,
  /** The agent owes nothing, so the next message pins a new base. */
  isVerified: z.boolean(),
  /** The agent, or a background task of its, is at work. */
  isOpen: z.optional(z.boolean()),
  /** The roots of the turn's other checkouts. Only the one in which the person spoke has this. */
  visited: z.optional(z.array(z.string())),
  /** The subjects of the commits that the agent wrote, by their hashes. */
  ownCommits: z.optional(z.record(z.string(), z.string())),
  /** The blob that it last left in each file, so that its work stays its own when another stashes it and brings it back. */
  ownEdits: z.optional(z.record(z.string(), z.string())),
  /** A tree with the failing tests of a test-first turn, which later turns must keep. */
  promised: z.optional(z.string()),
  /** The files of installed packages that the agent edited, each with its modification time. */
  editedPackages: z.optional(z.record(z.string(), z.number())),
  /** The passes for which the agent was sent back, since the count began. */
  held: z.array(passSchema),
  /** The tree on which it was last sent back. */
  asked: z.optional(z.string()),
  /** The review's reason, for each time that it was sent back to it. */
  heldForReview: z.array(z.string()),
  /** The weakened tests and edited packages that it has been asked about. */
  raised: z.array(z.string()),
  /** The tree on which the agent was last let go. The person has heard how it stands. */
  told: z.optional(z.string()),
  /** The config as the agent left it, when its last turn ended on a fault of its own. */
  leftConfig: z.optional(z.string()),
});
export type Conversation = z.infer<typeof conversationSchema>;

/** A review has many steps, so an agent that gets on with it may be sent back more often than one that does not. */
export const REVIEW_HOLDS = { forOneReason: 3, inAll: 12 };

const NEW_COUNT = { held: [], heldForReview: [], asked: undefined };

export function baseBeforeAgent(tree: string): Base {
  return { tree, label: `the tree before the agent's work (${tree.slice(0, 7)})` };
}

export function pinned(pin: Pin): Conversation {
  return { ...pin, ...NEW_COUNT, isVerified: false, isOpen: true, raised: [] };
}

/** Whether the last turn left something that the next one is still judged for. */
export function owesWork(before: Conversation | undefined, branch: string): before is Conversation {
  return before !== undefined && !before.isVerified && (before.isOpen === true || before.branch === branch);
}

/** `now` is what would be pinned if nothing were owed. */
export function afterPrompt(before: Conversation | undefined, now: Pin): Conversation {
  if (!owesWork(before, now.branch)) return pinned(now);
  // The pinned config outlasts the agent's edit only while the agent owes a repair, and never the person's.
  const config = before.leftConfig === now.config ? before.config : now.config;
  // A message that interrupts a turn adds to what was asked.
  const message = before.isOpen
    ? `${before.message ?? ''}\n${now.message}`.slice(-LIMITS.messageCharacters)
    : now.message;
  return {
    ...before,
    ...now,
    ...NEW_COUNT,
    base: before.base,
    head: before.head,
    config,
    message,
    isOpen: true,
  };
}

/** The first four send the agent back. */
export type StopMove =
  | 'repair'
  | 'restore'
  | 'reinstall'
  | 'review'
  | 'green'
  | 'test-first'
  | 'gave-up'
  | 'escalate'
  | 'unverified';

/** All that is known of the agent's work when it stops. */
export interface StopFacts {
  pass: Pass;
  maxRepairs: number;
  /** Why the review holds a green tree back. The reason changes as the review gets on. */
  review?: { reason: string; needsPerson: boolean };
  /** It has changed nothing since it was sent back. */
  isUnchanged?: boolean;
  /** All that fails is tests that it has just added. */
  isTestFirst?: boolean;
  /** Against a unit's base, only other people's changes weaken a test. */
  isBlameless?: boolean;
}

export function decideStop(conversation: Conversation, facts: StopFacts): StopMove {
  const { held, heldForReview, raised, editedPackages = {} } = conversation;
  const { pass, review } = facts;
  const mayHold = held.length < facts.maxRepairs;
  const isNews = (ids: readonly string[]): boolean => ids.some((id) => !raised.includes(id));
  if (needsEdit(nextAction(pass))) {
    if (facts.isUnchanged) return 'gave-up';
    if (facts.isTestFirst) return 'test-first';
    if (!isOnlyWeakened(pass)) return mayHold ? 'repair' : 'escalate';
    const mayAsk = mayHold && !facts.isBlameless && !held.some(isOnlyWeakened);
    return mayAsk && isNews(listWeakenings(pass).map(({ id }) => id)) ? 'restore' : 'unverified';
  }
  const edited = Object.keys(editedPackages);
  if (edited.length > 0) return mayHold && isNews(edited) ? 'reinstall' : 'unverified';
  if (passOutcome(pass) !== 'green') return 'unverified';
  if (!review) return 'green';
  const repeats = heldForReview.filter((earlier) => earlier === review.reason).length;
  const mayAsk = repeats < REVIEW_HOLDS.forOneReason && heldForReview.length < REVIEW_HOLDS.inAll;
  return mayAsk && !review.needsPerson ? 'review' : 'unverified';
}

export function afterStop(before: Conversation, { pass, review }: StopFacts, move: StopMove): Conversation {
  const owing = { ...before, isVerified: false, isOpen: true };
  const sentBack = (...raised: string[]): Conversation => ({
    ...owing,
    held: [...before.held, pass],
    asked: pass.tree,
    raised: [...before.raised, ...raised],
  });
  const letGo = { ...owing, isOpen: false, told: pass.tree };
  switch (move) {
    case 'repair':
      return sentBack();
    case 'restore':
      return sentBack(...listWeakenings(pass).map(({ id }) => id));
    case 'reinstall':
      return sentBack(...Object.keys(before.editedPackages ?? {}));
    case 'review':
      return { ...owing, asked: undefined, heldForReview: [...before.heldForReview, review?.reason ?? ''] };
    case 'green':
      return { ...letGo, ...NEW_COUNT, isVerified: true, raised: [] };
    case 'test-first':
      return { ...letGo, promised: pass.tree };
    default:
      return letGo;
  }
}

function isOnlyWeakened(pass: Pass): boolean {
  return nextAction(pass).kind === 'settle-test-changes';
}
