import { shortHash } from '../../model/evidence/wording.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import { Refusal } from '../../model/problem.ts';
import {
  type Claim,
  REVIEW_STEPS,
  type ReviewStep,
  stepReached,
  type Unmet,
  unmetBy,
} from '../../model/review/steps.ts';
import { clip } from '../../model/text.ts';
import type { Session } from '../session.ts';
import { docketToWrite, notGreen } from './current.ts';
import type { Docket } from './docket.ts';
import { howToResolve } from './instructions.ts';
import { roundOf, runRound } from './round.ts';

/** Whoever drives says that a step is done. It is, if its postcondition holds; if not, nothing is recorded. */
export async function done(
  session: Session,
  name: string,
  produced: number | undefined,
): Promise<ReviewStep> {
  const claim = { step: stepNamed(name), produced };
  const docket = await docketToWrite(session);
  requireSteps(docket);
  const unmet = unmetBy(claim, roundOf(docket), docket.findings, docket.tree);
  if (unmet) throw refusalOf(docket, claim, unmet);

  const checked = await notGreen(docket);
  if (checked) {
    const cause = `${claim.step} is not done, since review follows green gates: ${checked.message}`;
    throw new Refusal(`${cause} [gates-not-green]`, docket.command('next'));
  }
  await runRound(docket, (step) => (step === claim.step ? claim : undefined));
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
  throw new Refusal(
    `"${clip(name, 60)}" is no step of the review.${hint} They are: ${REVIEW_STEPS.join(', ')} [unknown-step]`,
    'b3ubot next',
  );
}

export function requireSteps(docket: Docket): void {
  const { mode } = docket.standing;
  if (mode !== 'full') {
    throw new Refusal(
      `only \`review: full\` has steps and findings, and review is \`${mode}\` here [no-steps]`,
      docket.command('next'),
    );
  }
}

function refusalOf(docket: Docket, { step }: Claim, { refusal, cause }: Unmet): Refusal {
  const read = docket.review.round;
  if (read && roundOf(docket) !== read && refusal !== 'missing-produced') {
    const since = `the review read tree ${shortHash(read.tree)}, and the tree is now ${shortHash(docket.tree)}`;
    const restart = `so it starts again at ${stepReached(undefined)}`;
    return new Refusal(`${step} is not done: ${since}, ${restart} [tree-changed]`, docket.command('next'));
  }
  const remedies: Record<Unmet['refusal'], string> = {
    'out-of-order': docket.command('next'),
    'missing-produced': `${docket.command(`done ${step}`)} --produced N`,
    'count-mismatch': `${docket.command('findings list')}, then record what is missing or correct the count`,
    'open-finding': howToResolve(docket),
  };
  return new Refusal(`${cause} [${refusal}]`, remedies[refusal]);
}
