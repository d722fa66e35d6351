import { followedBy } from '../core/errors.ts';
import type { Finding, ReviewRuling } from '../core/review.ts';
import { describeDue } from './due.ts';
import { findingInFull, findingText, isLoop, openAmong } from './record.ts';
import { listReviewerEdits, reviewerName, vouchFor } from './reviewer.ts';
import type { ReviewState } from './state.ts';
import { isReadingStep, READING_STEPS, type ReviewStep, stepFindings } from './steps.ts';

export const NAME_A_REVIEWER = 'set `reviewer:` in b3ubot.yaml';

/** What the review asks of whoever drives. Nothing, once it has cleared the tree. */
export function reviewInstruction(state: ReviewState): Instruction | undefined {
  const { due, review } = state;
  const forPerson = (text: string, details: string[], next: string): Instruction => ({
    step: 'person',
    text: `Stop, and tell a person that ${text}.`,
    details,
    next,
  });

  const edited = due.kind === 'verifier' ? listReviewerEdits(state, reviewerName(state))[0] : undefined;
  if (edited)
    return forPerson(`${edited}, which is the reviewer itself, has changed`, [], vouchFor(state, edited));

  switch (due.kind) {
    case 'nothing':
      return undefined;
    case 'step':
      return stepInstruction(state, due.step, due.open);
    case 'verifier':
      if (reviewerName(state) === undefined)
        return forPerson(
          'the review needs a reviewer, and none is named',
          [],
          nameReviewer(state.command('review')),
        );
      return {
        step: 'verifier',
        text: 'Have the independent verifier read this tree. That can take some minutes.',
        details: [],
        next: state.command('review'),
      };
    case 'reflexion':
      return {
        step: 'reflexion',
        text: 'The verifier rejected the change. Mend these reasons: this is the one retry.',
        details: due.ruling.reasons,
        next: state.command('review'),
      };
    case 'failed':
      return forPerson(
        'the review could not be made',
        due.ruling.reasons,
        afterFailure(due.ruling, state.command('review')),
      );
    case 'rejected':
    case 'ceiling': {
      const reasons = (due.kind === 'rejected' ? due.ruling : review.history.findLast(isLoop))?.reasons ?? [];
      return forPerson(describeDue(due, review), reasons, waysOn(state, state.command('review')));
    }
  }
}

/** What a person can do about a reject. `again` is the command that asks for another review. */
export function waysOn(state: ReviewState, again: string): string {
  const retry = state.due.kind === 'ceiling' ? state.command('review --again') : again;
  return `mend it, then: ${retry}   (or overrule the reviewer: ${state.command('review')} --override "the reason")`;
}

export function howToResolve(state: ReviewState): string {
  const ids = openAmong(state.findings, state.tree).map(({ id }) => id);
  return `${state.command(`findings resolve ${ids.join(' ')}`)} --fixed (or --dismiss "the reason")`;
}

export function afterFailure({ remedy = 'mend that' }: ReviewRuling, again: string): string {
  return followedBy(remedy, again);
}

export function nameReviewer(command: string): string {
  return `${NAME_A_REVIEWER}, or: ${command} --provider NAME`;
}

function stepInstruction(state: ReviewState, step: ReviewStep, open: readonly Finding[]): Instruction {
  const { review, findings, round, unit } = state;
  if (!isReadingStep(step)) {
    return {
      step,
      text: open.length > 0 ? 'Fix each open finding, or dismiss it with a reason.' : 'No finding is open.',
      details: open.map(findingInFull),
      next: state.command(`done ${step}`),
    };
  }
  const recorded = round ? stepFindings(findings, round, step) : [];
  const wasCutShort = round?.dag.nodes.some(({ status }) => status === 'running' || status === 'failed');
  const sentences = [
    wasCutShort &&
      `The review was cut short here. \`${state.command('review')}\` resumes it, or take the step yourself.`,
    round !== review.round &&
      'The tree has changed, so the steps that the edit could affect are taken again.',
    `Read the change (\`${state.command('review --diff')}\`)${unit ? ` against ${unit.step}` : ''} for ${READING_STEPS[step]}, and edit nothing.`,
    `Record each finding with \`${state.command('findings add "what is wrong"')} --file PATH --line N\`, then state their number, 0 too.`,
    recorded.length > 0 && 'These are recorded so far:',
  ];
  return {
    step,
    text: sentences.filter(Boolean).join(' '),
    details: recorded.map(findingText),
    next: `${state.command(`done ${step}`)} --produced N`,
  };
}

/** Work, for which the skill has a handler file. */
type WorkStep = 'implement' | 'repair' | 'reflexion' | ReviewStep;
/** One command to run. */
type CommandStep = 'resume' | 'check' | 'verifier' | 'verify' | 'close';
/** Where an agent stops. */
type LastStep = 'person' | 'finished';

/** The one thing to do next. */
export interface Instruction {
  step: WorkStep | CommandStep | LastStep;
  text: string;
  /** What it concerns: failures, findings or reasons. These are others' words. */
  details: string[];
  /** The command that ends the step. */
  next?: string;
}
