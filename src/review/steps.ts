import type { Finding, Round } from '../core/review.ts';
import { count, listSome } from '../core/text.ts';
import { openAmong, sightings } from './record.ts';

/** The steps that look for findings, each with what it looks for. `dag/review.dag` gives their order. */
export const READING_STEPS = {
  code_review: 'code that is wrong',
  conformance: 'departures from what was asked',
  coherence: 'places where the project now disagrees with itself',
  structure: 'code that is misplaced, repeated or needless',
  robustness: 'what breaks off the expected path',
  loose_ends: 'what was left unfinished',
} as const;
export type ReadingStep = keyof typeof READING_STEPS;

export const LAST_STEP = 'forcing_function';
export type ReviewStep = ReadingStep | typeof LAST_STEP;
export const REVIEW_STEPS = [...Object.keys(READING_STEPS), LAST_STEP] as readonly ReviewStep[];

export function isReadingStep(step: string): step is ReadingStep {
  return Object.hasOwn(READING_STEPS, step);
}

/** The last step's id, which `done` takes, does not say what it is. */
export function stepName(step: string): string {
  return step === LAST_STEP ? `settling the findings (${step})` : step;
}

export function isDone(round: Round | undefined, step: string): boolean {
  return round?.dag.nodes.some(({ id, status }) => id === step && status === 'done') ?? false;
}

/** The first step that is not done. */
export function stepReached(round: Round | undefined): ReviewStep | undefined {
  return REVIEW_STEPS.find((step) => !isDone(round, step));
}

/** What a step reported in the reading that counts for this round, once for each report. */
export function stepFindings(findings: readonly Finding[], round: Round, step: string): Finding[] {
  const number = (isDone(round, step) && round.earlier?.[step]?.round) || round.dag.version;
  return findings.flatMap((finding) =>
    sightings(finding).flatMap((seen) => (seen.round === number && seen.step === step ? finding : [])),
  );
}

/** Why a step is not done, whoever says that it is. */
export interface Unmet {
  refusal: 'out-of-order' | 'missing-produced' | 'count-mismatch' | 'open-finding';
  cause: string;
}

export interface Claim {
  step: ReviewStep;
  produced?: number;
}

export function unmetBy(
  { step, produced }: Claim,
  round: Round,
  findings: readonly Finding[],
  tree: string,
): Unmet | undefined {
  const reached = stepReached(round);
  if (step !== reached) return { refusal: 'out-of-order', cause: outOfOrder(step, reached) };
  if (step !== LAST_STEP) {
    if (produced !== undefined) return miscount(step, produced, round, findings);
    return {
      refusal: 'missing-produced',
      cause: `${step} must state \`produced\`, its count of findings (0 too)`,
    };
  }
  const open = openAmong(findings, tree).map(({ id }) => id);
  if (open.length > 0) {
    const cause = `${count(open.length, 'finding is', 'findings are')} still open: ${listSome(open, 20)}`;
    return { refusal: 'open-finding', cause };
  }
  return Object.entries(round.produced)
    .map(([earlier, stated]) => miscount(earlier, stated, round, findings))
    .find(Boolean);
}

export function outOfOrder(step: ReviewStep, reached: ReviewStep | undefined): string {
  if (reached === undefined) return `${step} is out of order: all seven steps are done`;
  const isPast = REVIEW_STEPS.indexOf(step) < REVIEW_STEPS.indexOf(reached);
  return `${step} is out of order: ${isPast ? 'it is already done, and ' : ''}the review is at ${stepName(reached)}`;
}

function miscount(step: string, stated: number, round: Round, all: readonly Finding[]): Unmet | undefined {
  const rows = stepFindings(all, round, step).length;
  if (rows === stated) return undefined;
  const cause = `${step} states produced=${stated}, but findings.jsonl holds ${count(rows, 'row')} of it`;
  return { refusal: 'count-mismatch', cause };
}
