import { relative, resolve } from 'node:path';
import { Refusal } from '../../model/problem.ts';
import { LONGEST_REMARK } from '../../model/review/answers.ts';
import type { Standing } from '../../model/review/due.ts';
import { type Finding, type Remark, type Resolution, statusOf } from '../../model/review/findings.ts';
import { outOfOrder, stepReached } from '../../model/review/steps.ts';
import { clip, listSome } from '../../model/text.ts';
import { appendResolution, findingsIn } from '../../store/findings.ts';
import { reviewsOf } from '../../store/reviews.ts';
import { entryAt, isWithin } from '../../system/files.ts';
import { currentUnit } from '../find-unit.ts';
import type { Session } from '../session.ts';
import { docketOf, docketToWrite } from './current.ts';
import type { Docket } from './docket.ts';
import { requireSteps, stepNamed } from './done.ts';
import { raise, roundOf } from './round.ts';

/** Of the review that is under way, or else of the last one. */
export async function listFindings(session: Session): Promise<Standing> {
  const { home, branch } = session.workspace;
  const docket = await docketOf(session, currentUnit(session));
  const last = docket.isUnderWay ? undefined : reviewsOf(home, branch, docket.review.unit).at(-1);
  return last ? { ...docket.standing, review: last, findings: findingsIn(home, last) } : docket.standing;
}

/** Under the step that the review has reached. `named` is the step that the caller takes that to be. */
export async function addFinding(
  session: Session,
  remark: Remark,
  named: string | undefined,
): Promise<Finding> {
  const expected = named === undefined ? undefined : stepNamed(named);
  const docket = await docketToWrite(session);
  requireSteps(docket);
  const step = stepReached(roundOf(docket));
  if (!step || (expected ?? step) !== step) {
    const cause = expected ? outOfOrder(expected, step) : 'all seven steps are done on this tree';
    throw new Refusal(`${cause} [out-of-order]`, docket.command('next'));
  }
  const file = remark.file === undefined ? undefined : pathFromRoot(session, remark.file);
  const [id = ''] = raise(docket, step, [{ ...remark, summary: within(remark.summary), file }]);
  return findingCalled(docket, id);
}

/** A fix must show in the tree. A dismissal has its reason, which the report shows. */
export async function resolveFinding(
  session: Session,
  id: string,
  { status, reason }: Pick<Resolution, 'status' | 'reason'>,
): Promise<Finding> {
  const docket = await docketToWrite(session);
  const { review, tree } = docket;
  const finding = findingCalled(docket, id);
  const before = statusOf(finding, tree);
  if (before !== 'open')
    throw new Refusal(`${finding.id} is already ${before} [already-resolved]`, docket.command('next'));
  if (status === 'fixed' && finding.tree === tree) {
    throw new Refusal(
      `${finding.id} is not fixed: nothing has changed since it was found [nothing-changed]`,
      `fix it first, or: ${docket.command(`findings resolve ${finding.id}`)} --dismiss "the reason"`,
    );
  }
  const resolution = { status, reason: reason && session.mask(within(reason)), round: review.rounds, tree };
  appendResolution(session.workspace.home, review, finding.id, resolution);
  return { ...finding, resolution };
}

/** `f2` and `2` are F2. */
function findingCalled(docket: Docket, typed: string): Finding {
  const { findings } = docket;
  const found = findings.find(({ id }) => id === typed.trim().replace(/^f?/i, 'F'));
  if (found) return found;
  const known =
    findings.length > 0
      ? `only ${listSome(
          findings.map(({ id }) => id),
          20,
        )}`
      : 'none at all';
  throw new Refusal(
    `this review has no finding ${clip(typed, 40)}: it has ${known} [unknown-finding]`,
    docket.command('findings list'),
  );
}

/** A path may be typed from the current folder or from the root, and may name a file that is missing. */
function pathFromRoot({ cwd, workspace: { root } }: Session, typed: string): string {
  const here = resolve(cwd, typed);
  return entryAt(here) && isWithin(root, here) ? relative(root, here) : typed;
}

function within(text: string): string {
  if (text.length <= LONGEST_REMARK) return text.trim();
  throw new Refusal(
    `that text has ${text.length} characters, over the limit of ${LONGEST_REMARK}`,
    'shorten it, then run this again',
  );
}
