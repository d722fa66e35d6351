import { UserFacingError } from '../core/errors.ts';
import { readPackageFile } from '../os/files.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Provider } from '../providers/provider.ts';
import { readFindings } from './answers.ts';
import { findingText } from './record.ts';
import { askReviewer } from './reviewer.ts';
import { raise, roundOf, type Worker } from './round.ts';
import type { ReviewState } from './state.ts';
import { findingsOf, isReadingStep, type ReadingStep } from './steps.ts';

/** The reviewer reads, in one fresh call for each step. It resolves nothing: that is the author's part. */
export function reviewerAsWorker(state: ReviewState, reviewer: Provider): Worker {
  return async (step) => {
    if (!isReadingStep(step)) return { step };
    try {
      await read(state, reviewer, step);
    } catch (error) {
      if (error instanceof UserFacingError) state.save({ awaited: undefined });
      throw error;
    }
    const findings = findingsOf(state.findings, roundOf(state), step);
    state.session.emit({ kind: 'review-step', step, findings });
    return { step, produced: findings.length };
  };
}

async function read(state: ReviewState, reviewer: Provider, step: ReadingStep): Promise<void> {
  const known = state.findings
    .filter(({ resolution }) => resolution?.status !== 'fixed')
    .map(findingText)
    .join('\n');
  const answer = await askReviewer(state, reviewer, {
    scenario: `${step}-${roundOf(state).dag.version}`,
    task: `the review step ${step}`,
    text: prompt('review-step', {
      lens: readPackageFile(`assets/skill/handlers/${step}.md`).trim(),
      known: known && `These are already recorded, so do not repeat them:\n${asData(known)}`,
    }),
  });
  const remarks = readFindings(step, answer);
  // After a crash, some of this answer's rows may be there already.
  const call = state.review.awaited?.call;
  const written = state.findings.filter((finding) => finding.call === call).length;
  raise(state, step, remarks.slice(written), call);
}
