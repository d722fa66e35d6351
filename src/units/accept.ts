import { UsageError } from '../core/errors.ts';
import { listWeakenings, type Pass } from '../core/gate-result.ts';
import type { Result } from '../core/result.ts';
import { ADOPTED_ID } from '../core/unit.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Session } from '../session/session.ts';
import { readLatestPass } from '../store/verifications.ts';
import { commandLine } from '../verify/advice.ts';
import { check } from '../verify/check.ts';
import { Acceptances, countWeakenings, showTestChanges } from '../verify/guard/acceptances.ts';
import { writeReason } from '../verify/guard/reasons.ts';
import { currentUnit } from './find-unit.ts';
import { resolveTarget } from './target.ts';

/** Accepts the test changes that the last pass called weakened. If the tree has changed since, it is judged first. */
export async function accept(session: Session, reason?: string): Promise<Result> {
  const { workspace, options } = session;
  const unit = currentUnit(session);
  const id = unit?.id ?? ADOPTED_ID;
  const snapshot = await takeSnapshot(workspace);
  const latest = readLatestPass(workspace.home, workspace.branch);
  const isCurrent =
    // A reason may be for the unit that has just closed.
    latest !== undefined &&
    (latest.unit === id || (!unit && reason !== undefined)) &&
    latest.pass.tree === snapshot.tree &&
    options.base === undefined &&
    !options.staged;
  const passes: Pass[] = isCurrent
    ? [latest.pass]
    : (await check(session, await resolveTarget(session, unit, { snapshot }))).passes;

  // A reason may come after the acceptance.
  const earlier = reason ? passes.flatMap(({ gates }) => gates.flatMap(({ accepted = [] }) => accepted)) : [];
  const weakenings = [...passes.flatMap(listWeakenings), ...earlier];
  const isVerifiable = !options.staged && (!unit?.step || unit.state === 'VERIFYING');
  const again = commandLine(isVerifiable ? 'verify' : 'check', unit, options);
  if (weakenings.length === 0)
    throw new UsageError('no test was weakened, so there is nothing to accept', again);
  if (isCurrent) await showTestChanges(session, weakenings, snapshot.tree);
  new Acceptances(session, []).add(id, 'accept', weakenings);
  const file = reason && writeReason(workspace, session.mask(reason), weakenings);
  return {
    outcome: 'green',
    unit,
    message: `accepted ${countWeakenings(weakenings)}${file ? `. Commit ${file}, and CI will show your reason` : ''}`,
    next: file && earlier.length === weakenings.length ? `git add ${file}` : again,
  };
}
