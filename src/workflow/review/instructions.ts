import { shortHash } from '../../model/evidence/wording.ts';
import type { Instruction } from '../../model/instruction.ts';
import { followedBy } from '../../model/problem.ts';
import { describeDue } from '../../model/review/due.ts';
import { type Finding, findingText } from '../../model/review/findings.ts';
import { isLoop, type Ruling } from '../../model/review/review.ts';
import {
  findingsOf,
  isReadingStep,
  READING_STEPS,
  type ReviewStep,
  roundFor,
} from '../../model/review/steps.ts';
import type { Docket } from './docket.ts';
import { reviewerName } from './reviewer.ts';
import { listReviewerEdits, vouchFor } from './reviewer-script.ts';

export const NAME_A_REVIEWER = 'set `reviewer:` in b3ubot.yaml';

/** What the review asks of whoever drives. Nothing, once it has cleared the tree. */
export function reviewInstruction(docket: Docket): Instruction | undefined {
  const { due, review } = docket;
  const forPerson = (text: string, details: string[], next: string): Instruction => ({
    step: 'person',
    text: `Stop, and tell a person that ${text}.`,
    details,
    next,
  });

  const edited = due.kind === 'verifier' ? listReviewerEdits(docket, reviewerName(docket))[0] : undefined;
  if (edited)
    return forPerson(`${edited}, which is the reviewer itself, has changed`, [], vouchFor(docket, edited));

  switch (due.kind) {
    case 'nothing':
      return undefined;
    case 'step':
      return stepInstruction(docket, due.step, due.open);
    case 'verifier':
      if (reviewerName(docket) === undefined)
        return forPerson('the review needs a reviewer, and none is named', [], nameReviewer(docket));
      return {
        step: 'verifier',
        text: 'Have the independent verifier read this tree. That can take some minutes.',
        details: [],
        next: docket.command('review'),
      };
    case 'reflexion':
      return {
        step: 'reflexion',
        text: 'The verifier rejected the change. Mend these reasons: this is the one retry.',
        details: due.ruling.reasons,
        next: docket.command('review'),
      };
    case 'failed':
      return forPerson(
        'the review could not be made',
        due.ruling.reasons,
        afterFailure(due.ruling, docket.command('review')),
      );
    case 'rejected':
    case 'ceiling': {
      const reasons = (due.kind === 'rejected' ? due.ruling : review.history.findLast(isLoop))?.reasons ?? [];
      return forPerson(describeDue(due, review), reasons, waysOn(docket, docket.command('review')));
    }
  }
}

/** What a person can do about a reject. `again` is the command that asks for another review. */
export function waysOn(docket: Docket, again: string): string {
  const retry = docket.due.kind === 'ceiling' ? docket.command('review --again') : again;
  return `mend it, then: ${retry}   (or overrule the reviewer: ${docket.command('review')} --override "the reason")`;
}

export function howToResolve(docket: Docket): string {
  return `${docket.command('findings resolve ID')} --fixed (or --dismiss "the reason") for each`;
}

export function afterFailure({ remedy = 'mend that' }: Ruling, again: string): string {
  return followedBy(remedy, again);
}

export function nameReviewer(docket: Docket): string {
  return `${NAME_A_REVIEWER}, or: ${docket.command('review')} --provider NAME`;
}

function stepInstruction(docket: Docket, step: ReviewStep, open: readonly Finding[]): Instruction {
  const { review, findings, tree, unit } = docket;
  if (!isReadingStep(step)) {
    return {
      step,
      text: open.length > 0 ? 'Fix each open finding, or dismiss it with a reason.' : 'No finding is open.',
      details: open.map(findingText),
      next: docket.command(`done ${step}`),
    };
  }
  const round = roundFor(review, findings, tree);
  const recorded = round ? findingsOf(findings, round, step) : [];
  const wasCutShort = round?.dag.nodes.some(({ status }) => status === 'running' || status === 'failed');
  const sentences = [
    wasCutShort &&
      `The review was cut short here. \`${docket.command('review')}\` resumes it, or take the step yourself.`,
    review.round &&
      !round &&
      `The tree is no longer ${shortHash(review.round.tree)}, so the review starts again.`,
    `Read the change (\`${docket.command('review --diff')}\`)${unit ? ` against ${unit.step}` : ''} for ${READING_STEPS[step]}, and edit nothing.`,
    `Record each finding with \`${docket.command('findings add "what is wrong"')} --file PATH --line N\`, then state their number, 0 too.`,
    recorded.length > 0 && 'These are recorded so far:',
  ];
  return {
    step,
    text: sentences.filter(Boolean).join(' '),
    details: recorded.map(findingText),
    next: `${docket.command(`done ${step}`)} --produced N`,
  };
}
