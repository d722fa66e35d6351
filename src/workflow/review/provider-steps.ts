import { Problem } from '../../model/problem.ts';
import { readFindings } from '../../model/review/answers.ts';
import { findingText } from '../../model/review/findings.ts';
import { findingsOf, isReadingStep, type ReadingStep } from '../../model/review/steps.ts';
import type { Provider } from '../../providers/provider.ts';
import { readPackageFile } from '../../system/assets.ts';
import { asData, prompt } from '../prompts.ts';
import type { Docket } from './docket.ts';
import { askReviewer } from './reviewer.ts';
import { raise, roundOf, type Worker } from './round.ts';

/** The reviewer reads, in one fresh call for each step. It resolves nothing: that is the author's part. */
export function reviewerAsWorker(docket: Docket, reviewer: Provider): Worker {
  return async (step) => {
    if (!isReadingStep(step)) return { step };
    try {
      await read(docket, reviewer, step);
    } catch (error) {
      if (error instanceof Problem) docket.save({ awaited: undefined });
      throw error;
    }
    const findings = findingsOf(docket.findings, roundOf(docket), step);
    docket.session.emit({ kind: 'review-step', step, findings });
    return { step, produced: findings.length };
  };
}

async function read(docket: Docket, reviewer: Provider, step: ReadingStep): Promise<void> {
  const known = docket.findings
    .filter(({ resolution }) => resolution?.status !== 'fixed')
    .map(findingText)
    .join('\n');
  const answer = await askReviewer(docket, reviewer, {
    scenario: `${step}-${roundOf(docket).dag.version}`,
    task: `the review step ${step}`,
    text: prompt('review-step', {
      lens: readPackageFile(`assets/skill/handlers/${step}.md`).trim(),
      known: known && `These are already recorded, so do not repeat them:\n${asData(known)}`,
    }),
  });
  const remarks = readFindings(step, answer);
  // After a crash, some of this answer's rows may be there already.
  const call = docket.review.awaited?.call;
  const written = docket.findings.filter((finding) => finding.call === call).length;
  raise(docket, step, remarks.slice(written), call);
}
