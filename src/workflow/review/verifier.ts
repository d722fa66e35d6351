import { Problem } from '../../model/problem.ts';
import { readVerdict } from '../../model/review/answers.ts';
import { type Ruling, withRuling } from '../../model/review/review.ts';
import type { Provider } from '../../providers/provider.ts';
import { prompt } from '../prompts.ts';
import { now } from '../session.ts';
import type { Docket } from './docket.ts';
import { askReviewer, setupOf } from './reviewer.ts';

/** One verdict on the tree, recorded. `directed` is for one that a person asked for with `--again`. */
export async function askVerifier(docket: Docket, reviewer: Provider, directed: boolean): Promise<void> {
  const answer = await answerOf(docket, reviewer);
  const ruling: Ruling = {
    at: now(),
    tree: docket.tree,
    ...answer,
    by: reviewer.label,
    setup: setupOf(docket.config, reviewer.name),
    directed: directed || undefined,
    call: docket.review.calls.find(({ id }) => id === docket.review.awaited?.call)?.id,
  };
  docket.save(withRuling(docket.review, ruling));
  docket.session.emit({ kind: 'ruling', ruling });
}

/** Fails closed: whatever is not a verdict is a reject. */
async function answerOf(
  docket: Docket,
  reviewer: Provider,
): Promise<Pick<Ruling, 'verdict' | 'reasons' | 'failed' | 'remedy'>> {
  const asked = docket.review.history.filter(({ verdict }) => verdict !== 'override').length;
  const question = {
    scenario: `review-${asked + 1}`,
    task: 'an independent review',
    text: prompt('review-verdict'),
  };
  try {
    return readVerdict(await askReviewer(docket, reviewer, question));
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return {
      verdict: 'reject',
      reasons: [docket.session.mask(error.message)],
      failed: true,
      remedy: error.next,
    };
  }
}
