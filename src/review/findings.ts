import { relative, resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { Finding, Remark, Resolution, ReviewStatus } from '../core/review.ts';
import { clip, listSome } from '../core/text.ts';
import { isWithin, readStats } from '../os/files.ts';
import type { Session } from '../session/session.ts';
import { LONGEST_REMARK } from './answers.ts';
import { requireSteps, stepNamed } from './done.ts';
import { findingStatus, wasSeenIn } from './record.ts';
import { currentRound, raise } from './round.ts';
import type { ReviewState } from './state.ts';
import { outOfOrder, stepReached } from './steps.ts';
import { readReviewFindings, readReviews } from './store.ts';

/** Of the review that is under way, or else of the last one. */
export function listFindings(state: ReviewState): ReviewStatus {
  const { home, branch } = state.session.workspace;
  const last = state.isUnderWay ? undefined : readReviews(home, branch, state.review.unit).at(-1);
  return last ? { ...state.status, review: last, findings: readReviewFindings(home, last) } : state.status;
}

/** Under the step that the review has reached. `named` is the step that the caller takes that to be. */
export function addFinding(state: ReviewState, remark: Remark, named: string | undefined): Finding {
  const expected = named === undefined ? undefined : stepNamed(named);

  requireSteps(state);
  const step = stepReached(currentRound(state));
  if (!step || (expected ?? step) !== step) {
    const cause = expected ? outOfOrder(expected, step) : 'all seven steps are done on this tree';
    throw new UsageError(`${cause} [out-of-order]`, state.command('next'));
  }
  const file = remark.file === undefined ? undefined : pathFromRoot(state.session, remark.file);
  const [id = ''] = raise(state, step, [{ ...remark, summary: within(remark.summary), file }]);
  return findingCalled(state, id);
}

/** All of them or none. A fix must show in the tree. A dismissal has its reason, which the verifier is shown. */
export function resolveFindings(
  state: ReviewState,
  typed: readonly string[],
  { status, reason }: Pick<Resolution, 'status' | 'reason'>,
): Finding[] {
  const findings = [...new Set(typed.map((id) => findingCalled(state, id)))];
  for (const finding of findings) {
    const before = findingStatus(finding, state.tree);
    if (before !== 'open')
      throw new UsageError(`${finding.id} is already ${before} [already-resolved]`, state.command('next'));
    if (status === 'fixed' && wasSeenIn(finding, state.tree)) {
      throw new UsageError(
        `${finding.id} is not fixed: nothing has changed since it was found [nothing-changed]`,
        `fix it first, or: ${state.command(`findings resolve ${finding.id}`)} --dismiss "the reason"`,
      );
    }
  }
  state.resolve(findings, { status, reason: reason && within(reason) });
  return findings.map(({ id }) => findingCalled(state, id));
}

/** `f2` and `2` are F2. */
function findingCalled(state: ReviewState, typed: string): Finding {
  const { findings } = state;
  const found = findings.find(({ id }) => id === typed.trim().replace(/^f?/i, 'F'));
  if (found) return found;
  const known =
    findings.length > 0
      ? `only ${listSome(
          findings.map(({ id }) => id),
          20,
        )}`
      : 'none at all';
  throw new UsageError(
    `this review has no finding ${clip(typed, 40)}: it has ${known} [unknown-finding]`,
    state.command('findings list'),
  );
}

/** A path may be typed from the current folder or from the root, and may name a file that is missing. */
function pathFromRoot({ cwd, workspace: { root } }: Session, typed: string): string {
  const here = resolve(cwd, typed);
  return readStats(here) && isWithin(root, here) ? relative(root, here) : typed;
}

function within(text: string): string {
  if (text.length <= LONGEST_REMARK) return text.trim();
  throw new UsageError(
    `that text has ${text.length} characters, over the limit of ${LONGEST_REMARK}`,
    'shorten it, then run this again',
  );
}
