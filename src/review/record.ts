import type { Base } from '../core/gate-result.ts';
import type { FINDING_STATUSES, Finding, Remark, Review, ReviewRuling, Sighting } from '../core/review.ts';
import { oneLine } from '../core/source-text.ts';
import { formatPlace } from '../core/wording.ts';

/** After this many rejects, only a person can have the work reviewed again. */
export const REJECT_CEILING = 3;

export function newReview(identity: Pick<Review, 'id' | 'unit' | 'instance' | 'base' | 'plan'>): Review {
  const counts = { verify_loops: 0, reflexion_used: false, last_verdict: null, rounds: 0 };
  return { ...identity, ...counts, history: [], calls: [] };
}

/** What was read against another base or plan says nothing of these. The counts and the history stay. */
export function readAgainst(review: Review, base: Base, plan: string | undefined): Review {
  if (review.base.tree === base.tree && review.plan === plan) return review;
  return { ...review, base, plan, round: undefined, cleared: undefined, awaited: undefined };
}

export function isLoop({ verdict, failed }: ReviewRuling): boolean {
  return verdict === 'reject' && !failed;
}

/** The reject that stands against this very tree, whatever was judged since. Only a person sets one aside. */
export function findReject({ history }: Review, tree: string): ReviewRuling | undefined {
  const last = history.findLast((ruling) => ruling.tree === tree && !ruling.failed);
  return last?.verdict === 'reject' ? last : undefined;
}

/** How a tree was let through, for the stamp. */
export function describeClearance({ verdict, reasons, by }: ReviewRuling): string {
  return verdict === 'override'
    ? `overridden by a person: ${oneLine(reasons.join('; '))}`
    : `${verdict}, by ${by}`;
}

export function withRuling(review: Review, ruling: ReviewRuling): Review {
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
  /** Whether some of the review's steps still hold for this tree. */
  keepsSteps(review: Review): boolean;
}

/**
 * Work with no unit keeps its review until that has cleared and the code has changed again, or until the tree,
 * HEAD and the base have all moved on. A hook's base outlasts commits, so an agent cannot commit its way to a
 * fresh count.
 */
export function coversWork(review: Review, { base, head, tree, keepsSteps }: LooseWork): boolean {
  if (findReject(review, tree)) return true;
  const isSameBase = review.base.tree === base || review.pin === base;
  const isSameWork = isSameBase || review.head === head || review.tree === tree;
  return isSameWork && (review.cleared === undefined || review.cleared === tree || keepsSteps(review));
}

type FindingStatus = (typeof FINDING_STATUSES)[number];

export function sightings(finding: Finding): Sighting[] {
  return [finding, ...finding.repeats];
}

export function wasSeenIn(finding: Finding, tree: string | null): boolean {
  return sightings(finding).some((seen) => seen.tree === tree);
}

/** A fix is gone once the tree is again one that had the fault. */
export function findingStatus(finding: Finding, tree: string | null): FindingStatus {
  const status = finding.resolution?.status ?? 'open';
  return status === 'fixed' && wasSeenIn(finding, tree) ? 'open' : status;
}

export function openAmong(findings: readonly Finding[], tree: string): Finding[] {
  return findings.filter((finding) => findingStatus(finding, tree) === 'open');
}

/** "F1 (robustness) src/a.ts:3: an empty list throws". */
export function findingText(finding: Remark & Pick<Finding, 'id' | 'step'>): string {
  const place = formatPlace(finding);
  return `${finding.id} (${finding.step})${place && ` ${place}`}: ${finding.summary}`;
}

/** With what other steps said of it in other words, for whoever is to mend or judge it. */
export function findingInFull(finding: Finding): string {
  const [, ...others] = new Set(sightings(finding).map(({ summary }) => summary));
  return [findingText(finding), ...others].join('\n  Also: ');
}

/** The same words, or much the same on the same line. Lines are compared only within one tree, since edits move them. */
export function isSameFault(a: Omit<Sighting, 'id'>, b: Omit<Sighting, 'id'>): boolean {
  if (a.file !== b.file || (a.step === b.step && a.round === b.round)) return false;
  const wordsOf = ({ summary }: Remark): string[] =>
    summary.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [summary];
  const [ours, theirs] = [new Set(wordsOf(a)), new Set(wordsOf(b))];
  const shared = [...ours].filter((word) => theirs.has(word)).length;
  const overlap = shared / (ours.size + theirs.size - shared);
  const isPlaced = a.tree === b.tree && a.line !== undefined && b.line !== undefined;
  return isPlaced ? a.line === b.line && overlap >= 0.5 : overlap === 1;
}
