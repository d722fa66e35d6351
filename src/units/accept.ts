import { UsageError } from '../core/errors.ts';
import { listWeakenings, type Pass } from '../core/gate-result.ts';
import type { Result } from '../core/result.ts';
import { count } from '../core/text.ts';
import { ADOPTED_ID } from '../core/unit.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Session } from '../session/session.ts';
import { readLatestPass } from '../store/verifications.ts';
import { commandLine } from '../verify/advice.ts';
import { check } from '../verify/check.ts';
import { Acceptances, showTestChanges } from '../verify/guard/acceptances.ts';
import { currentUnit } from './find-unit.ts';
import { resolveTarget } from './target.ts';

/** Accepts the test changes that the last pass called weakened. If the tree has changed since, it is judged first. */
export async function accept(session: Session): Promise<Result> {
  const { workspace, options } = session;
  const unit = currentUnit(session);
  const id = unit?.id ?? ADOPTED_ID;
  const snapshot = await takeSnapshot(workspace);
  const latest = readLatestPass(workspace.home, workspace.branch);
  const isCurrent =
    latest?.unit === id &&
    latest.pass.tree === snapshot.tree &&
    options.base === undefined &&
    !options.staged;
  const passes: Pass[] = isCurrent
    ? [latest.pass]
    : (await check(session, await resolveTarget(session, unit, { snapshot }))).passes;

  const weakenings = passes.flatMap(listWeakenings);
  const isVerifiable = !options.staged && (!unit?.step || unit.state === 'VERIFYING');
  const again = commandLine(isVerifiable ? 'verify' : 'check', unit, options);
  if (weakenings.length === 0)
    throw new UsageError('no test was weakened, so there is nothing to accept', again);
  if (isCurrent) await showTestChanges(session, weakenings, snapshot.tree);
  new Acceptances(session, []).add(id, 'accept', weakenings);
  return {
    outcome: 'green',
    unit,
    message: `accepted ${count(weakenings.length, 'test change')}`,
    next: again,
  };
}
