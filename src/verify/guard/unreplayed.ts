import type { Check } from '../../core/check.ts';
import type { Block, CheckResult, FinishedRun, TestResult } from '../../core/check-result.ts';
import { idsWithStatus, reportedTests } from '../../core/check-result.ts';
import type { Purpose } from '../../session/events.ts';
import type { RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';
import { unexplainedBlock } from '../verdict/blocked.ts';
import { listFailures } from '../verdict/failures.ts';
import type { ReplayTree } from './replay-tree.ts';
import { runReplay } from './replay-tree.ts';

interface Replayed {
  check: Check;
  replayTree: ReplayTree;
  now: FinishedRun;
  replay: CheckResult;
}

/** What kept a replay from showing whether the old tests hold, if the sandbox did. */
export async function findReplayBlock(context: RunContext, replayed: Replayed): Promise<Block | undefined> {
  const { check, replayTree, now, replay } = replayed;
  if (replay.ending === 'unrunnable' || !replay.confined) return replay.blocked;
  const isRed = (run: CheckResult): boolean =>
    run.ending !== 'finished' || listFailures(run, check.name).some(({ id }) => id === check.name);
  if (isRed(replay) && !isRed(now))
    return replay.blocked ?? tryOutsideSandbox(context, check, undefined, isRed);

  const doubted = doubtedTests(replayed);
  if (replay.blocked && doubted.length > 0) {
    // The sign may have come from another test, which expects its connection to fail.
    const { blocked } = await runReplay(context, check, replayTree, doubted);
    if (blocked) return blocked;
  }
  const witnesses = findWitnesses(replayed, doubted);
  if (witnesses.length === 0) return undefined;
  return tryOutsideSandbox(context, check, witnesses, (run) => {
    const passed = idsWithStatus(run, 'passed');
    return !witnesses.every(({ id }) => passed.has(id));
  });
}

/** The old tests that did not pass, and that the working tree's run does not account for. */
function doubtedTests({ replayTree, now, replay }: Replayed): TestResult[] {
  const edited = new Set(replayTree.edits.map(({ path }) => path));
  const statusNow = new Map(reportedTests(now).map(({ id, status }) => [id, status]));
  return reportedTests(replay).filter(
    ({ id, status, file = '' }) =>
      status !== 'passed' && (status !== statusNow.get(id) || (status === 'skipped' && edited.has(file))),
  );
}

/** The tests that pass now, and that the sandbox may have kept from passing, or from being listed, in the replay. */
function findWitnesses({ now, replay }: Replayed, doubted: readonly TestResult[]): TestResult[] {
  const listed = new Set(reportedTests(replay).map(({ id }) => id));
  const ids = new Set(doubted.map(({ id }) => id));
  const unloaded = new Set(doubted.flatMap(({ kind, file }) => (kind === 'unloaded' ? [file] : [])));
  return reportedTests(now).filter(
    ({ id, status, file }) =>
      status === 'passed' && (ids.has(id) || unloaded.has(file) || (replay.blocked && !listed.has(id))),
  );
}

/** The working tree's own code, in a copy: if it fails confined and passes free, the sandbox is the cause. */
async function tryOutsideSandbox(
  { executor, tree, changed }: RunContext,
  check: Check,
  only: readonly TestResult[] | undefined,
  fails: (run: CheckResult) => boolean,
): Promise<Block | undefined> {
  // Under `on`, the working tree has passed in the sandbox already.
  if (executor.sandbox.mode === 'on') return undefined;
  const runFor = async (purpose: Purpose): Promise<CheckResult> =>
    (await runInCopy(executor, tree, { check, purpose, changed, only })).run;
  const confined = await runFor('control');
  if (!fails(confined) || fails(await runFor('rerun'))) return undefined;
  return confined.blocked ?? unexplainedBlock(executor.sandbox);
}
