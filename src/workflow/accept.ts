import { lossesOf, type Pass } from '../model/gate-result.ts';
import { Refusal } from '../model/problem.ts';
import { count } from '../model/text.ts';
import { ADOPTED_ID } from '../model/unit.ts';
import { readLatestPass } from '../store/latest-pass.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { commandLine } from './advice.ts';
import { check } from './check.ts';
import { currentUnit } from './find-unit.ts';
import { Acceptances, showTestChanges } from './pass/test-changes.ts';
import type { Result } from './result.ts';
import type { Session } from './session.ts';

/** Accepts the test changes that the last pass called weakened. If the tree has changed since, it is judged first. */
export async function accept(session: Session): Promise<Result> {
  const { workspace, options } = session;
  const unit = currentUnit(session);
  const id = unit?.id ?? ADOPTED_ID;
  const snapshot = await takeSnapshot(workspace);
  const latest = readLatestPass(workspace.home, workspace.branch);
  const isCurrent = latest?.unit === id && latest.pass.tree === snapshot.tree && options.base === undefined;
  const passes: Pass[] = isCurrent ? [latest.pass] : (await check(session, { snapshot })).passes;

  const losses = passes.flatMap(lossesOf);
  const isVerifiable = !unit?.step || unit.state === 'VERIFYING';
  const again = commandLine(isVerifiable ? 'verify' : 'check', unit, options);
  if (losses.length === 0) throw new Refusal('no test was weakened, so there is nothing to accept', again);
  if (isCurrent) await showTestChanges(session, losses, snapshot.tree);
  new Acceptances(session, []).add(id, 'accept', losses);
  return { outcome: 'green', unit, message: `accepted ${count(losses.length, 'test change')}`, next: again };
}
