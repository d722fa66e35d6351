import type { Check } from '../../core/check.ts';
import {
  type CheckResult,
  type FinishedRun,
  idsWithStatus,
  reportedTests,
  type TestResult,
} from '../../core/check-result.ts';
import { listSome } from '../../core/text.ts';
import { isTestFile, steersARunner } from '../../ecosystems/file-names.ts';
import type { RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';
import { listFailures } from '../verdict/failures.ts';
import { buildReplayTree, type ReplayInput, type ReplayTree, runReplay } from './replay-tree.ts';
import type { WeakenedTest } from './weakenings.ts';

interface Replayed {
  parts: ReplayInput;
  /** Whether the check itself was defined otherwise in the reference. */
  wasRedefined: boolean;
  replayTree: ReplayTree;
  before: readonly TestResult[];
  now: FinishedRun;
  replay: CheckResult;
  weakened: WeakenedTest[];
}

type Confirmed = { weakened: WeakenedTest[]; notes: string[] } | { cause: string; remedy: string };

const TOO_LITTLE_COVERAGE = /coverage.*(?:not (?:met|meet|reached)|fail-under)/i;

/** Sets aside what a replay showed for a reason other than the change's edits to the test side. */
export async function confirmWeakenings(context: RunContext, replayed: Replayed): Promise<Confirmed> {
  const { parts, weakened } = replayed;
  const { check } = parts;
  const others = weakened.filter(({ id }) => id !== check.name);
  if (others.length === weakened.length)
    return confirmTests(context, { ...replayed, weakened: withoutBystanders(replayed) });
  if (await lacksOnlyTheNewTests(context, replayed))
    return confirmTests(context, { ...replayed, weakened: others });

  if (!isRedAsAWhole(await runControl(context, check), check)) return { weakened, notes: [] };
  const remedy = 'make the check independent of its folder, or commit the test changes on their own';
  return { cause: 'the replay cannot be set up: the check fails in any copy of the tree', remedy };
}

/** A test file that no longer compiles takes its whole package with it. The unedited rest still runs, and is no loss. */
function withoutBystanders({ replayTree, now, replay, weakened }: Replayed): WeakenedTest[] {
  const edited = new Set(replayTree.edits.map(({ path }) => path));
  const broken = new Set(
    reportedTests(replay).flatMap(({ kind, file }) => (kind === 'unloaded' && file ? file : [])),
  );
  if (!weakened.some(({ cause, file = '' }) => cause === 'fails' && broken.has(file))) return weakened;
  const held = new Set(
    passing(reportedTests(now).filter(({ file }) => file !== undefined && !edited.has(file))),
  );
  return weakened.filter(({ id, cause }) => cause !== 'missing' || !held.has(id));
}

/** Old tests cannot cover new code. So a coverage threshold is asked of the new tests, under the old settings. */
async function lacksOnlyTheNewTests(
  context: RunContext,
  { parts, wasRedefined, replay }: Replayed,
): Promise<boolean> {
  const tests = reportedTests(replay);
  if (tests.length === 0 || !TOO_LITTLE_COVERAGE.test(replay.excerpt)) return false;
  const settings = await buildReplayTree(context, {
    ...parts,
    isLeftAlone: (change) =>
      (isTestFile(change.path) && !steersARunner(change.path)) || parts.isLeftAlone?.(change) === true,
  });
  if (settings.edits.length === 0 && !wasRedefined) return true;
  return !isRedAsAWhole(await runReplay(context, parts.check, settings), parts.check);
}

async function confirmTests(context: RunContext, replayed: Replayed): Promise<Confirmed> {
  const { parts, replayTree, before, now, replay, weakened } = replayed;
  const { check } = parts;
  const doubted = new Set(weakened.flatMap(({ id, cause }) => (cause === 'skipped' ? [] : id)));
  const edited = new Set(replayTree.edits.map(({ path }) => path));
  const suspects = reportedTests(now).filter(({ id, status }) => status === 'passed' && doubted.has(id));

  // A test that nobody edited may have failed for being in a copy. The working tree in a copy is the control.
  const untouched = suspects.filter(({ file }) => !edited.has(file ?? ''));
  const bound = await failingInAnyCopy(context, check, untouched);

  // One that passed before and passes now may have failed by chance.
  const failed = idsWithStatus(replay, 'failed');
  const wereSound = new Set(difference(passing(before), bound));
  const unlucky = suspects.filter(({ id }) => failed.has(id) && wereSound.has(id));
  const cleared = new Set([...bound, ...(await passingAtSecondTry(context, check, replayTree, unlucky))]);
  const note = `not replayed, since they pass only in the workspace itself: ${listSome(bound, 3)}`;
  return { weakened: weakened.filter(({ id }) => !cleared.has(id)), notes: bound.length > 0 ? [note] : [] };
}

/** Alone, and then with the others: a new test file may be what makes an old test pass. */
async function failingInAnyCopy(
  context: RunContext,
  check: Check,
  tests: readonly TestResult[],
): Promise<string[]> {
  const ids = tests.map(({ id }) => id);
  const among = (run: CheckResult): string[] => difference(ids, passing(reportedTests(run)));
  if (tests.length === 0 || among(await runControl(context, check, tests)).length === 0) return [];
  return among(await runControl(context, check));
}

/** Alone, and then with the others: a test may pass by itself and still fail after its neighbour. */
async function passingAtSecondTry(
  context: RunContext,
  check: Check,
  replayTree: ReplayTree,
  tests: readonly TestResult[],
): Promise<string[]> {
  const ids = new Set(tests.map(({ id }) => id));
  const among = (run: CheckResult): string[] => passing(reportedTests(run)).filter((id) => ids.has(id));
  if (tests.length === 0 || among(await runReplay(context, check, replayTree, tests)).length === 0) return [];
  return among(await runReplay(context, check, replayTree));
}

async function runControl(
  { executor, tree, changed }: RunContext,
  check: Check,
  only?: readonly TestResult[],
): Promise<CheckResult> {
  return (await runInCopy(executor, tree, { check, purpose: 'control', changed, only })).run;
}

function passing(tests: readonly TestResult[]): string[] {
  return tests.flatMap(({ id, status }) => (status === 'passed' ? id : []));
}

function difference(ids: readonly string[], others: readonly string[]): string[] {
  const dropped = new Set(others);
  return ids.filter((id) => !dropped.has(id));
}

function isRedAsAWhole(run: CheckResult, { name }: Check): boolean {
  return run.ending !== 'finished' || listFailures(run, name).some(({ id }) => id === name);
}
