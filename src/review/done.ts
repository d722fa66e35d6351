import { UsageError } from '../core/errors.ts';
import { clip, didYouMean, nearest } from '../core/text.ts';
import { howToResolve } from './instructions.ts';
import { currentRound, runRound } from './round.ts';
import type { ReviewState } from './state.ts';
import { notGreen } from './state.ts';
import { type Claim, REVIEW_STEPS, type ReviewStep, stepReached, type Unmet, unmetBy } from './steps.ts';

/** Whoever drives says that a step is done. It is, if its postcondition holds; if not, nothing is recorded. */
export async function done(
  state: ReviewState,
  name: string,
  produced: number | undefined,
): Promise<ReviewStep> {
  const claim = { step: stepNamed(name), produced };

  requireSteps(state);
  const unmet = unmetBy(claim, currentRound(state), state.findings, state.tree);
  if (unmet) throw toUsageError(state, claim, unmet);

  const checked = await notGreen(state);
  if (checked) {
    const cause = `${claim.step} is not done, since review follows green gates: ${checked.message}`;
    throw new UsageError(`${cause} [gates-not-green]`, state.command('next'));
  }
  await runRound(state, (step) => (step === claim.step ? claim : undefined));
  return claim.step;
}

/** `code-review` and `Code Review` are `code_review`. */
export function stepNamed(name: string): ReviewStep {
  const typed = name
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
  const step = REVIEW_STEPS.find((each) => each === typed);
  if (step) return step;
  const hint = didYouMean(nearest(typed, REVIEW_STEPS));
  throw new UsageError(
    `"${clip(name, 60)}" is no step of the review.${hint} They are: ${REVIEW_STEPS.join(', ')} [unknown-step]`,
    'b3ubot next',
  );
}

export function requireSteps(state: ReviewState): void {
  const { mode } = state.status;
  if (mode !== 'full') {
    throw new UsageError(
      `only \`review: full\` has steps and findings, and review is \`${mode}\` here [no-steps]`,
      state.command('next'),
    );
  }
}

function toUsageError(state: ReviewState, { step }: Claim, { refusal, cause }: Unmet): UsageError {
  const read = state.review.round;
  if (read && state.round !== read && refusal !== 'missing-produced') {
    const restart = `the tree has changed during the review, which starts again at ${stepReached(state.round)}`;
    return new UsageError(`${step} is not done: ${restart} [tree-changed]`, state.command('next'));
  }
  const remedies: Record<Unmet['refusal'], string> = {
    'out-of-order': state.command('next'),
    'missing-produced': `${state.command(`done ${step}`)} --produced N`,
    'count-mismatch': `${state.command('findings list')}, then record what is missing or correct the count`,
    'open-finding': howToResolve(state),
  };
  return new UsageError(`${cause} [${refusal}]`, remedies[refusal]);
}
