import type { Check } from '../../model/check.ts';
import { type FinishedRun, type Observation, type TestResult, testsOf } from '../../model/observation.ts';
import { listSome } from '../../model/text.ts';
import type { Hearing } from '../hearing.ts';
import { redsOf } from '../judge/reds.ts';
import { runInCopy } from '../lab.ts';
import { isTestFile, steersARunner } from './file-names.ts';
import type { Lapse } from './lapses.ts';
import { type Ingredients, type Mix, mixTrees, replayOf } from './mix.ts';

interface Replayed {
  parts: Ingredients;
  /** Whether the check itself was defined otherwise in the reference. */
  wasRedefined: boolean;
  mix: Mix;
  before: readonly TestResult[];
  now: FinishedRun;
  replay: Observation;
  lapses: Lapse[];
}

type Confirmed = { lapses: Lapse[]; notes: string[] } | { cause: string; remedy: string };

const TOO_LITTLE_COVERAGE = /coverage.*(?:not (?:met|meet|reached)|fail-under)/i;

/** Sets aside what a replay showed for a reason other than the change's edits to the test side. */
export async function confirm(hearing: Hearing, replayed: Replayed): Promise<Confirmed> {
  const { parts, lapses } = replayed;
  const { check } = parts;
  const others = lapses.filter(({ id }) => id !== check.name);
  if (others.length === lapses.length)
    return confirmTests(hearing, { ...replayed, lapses: withoutBystanders(replayed) });
  if (await lacksOnlyTheNewTests(hearing, replayed))
    return confirmTests(hearing, { ...replayed, lapses: others });

  if (!isRedAsAWhole(await controlOf(hearing, check), check)) return { lapses, notes: [] };
  const remedy = 'make the check independent of its folder, or commit the test changes on their own';
  return { cause: 'the replay cannot be set up: the check fails in any copy of the tree', remedy };
}

/** A test file that no longer compiles takes its whole package with it. The unedited rest still runs, and is no loss. */
function withoutBystanders({ mix, now, replay, lapses }: Replayed): Lapse[] {
  const edited = new Set(mix.edits.map(({ path }) => path));
  const broken = new Set(
    testsOf(replay).flatMap(({ kind, file }) => (kind === 'unloaded' && file ? file : [])),
  );
  if (!lapses.some(({ cause, file = '' }) => cause === 'fails' && broken.has(file))) return lapses;
  const held = new Set(passing(testsOf(now).filter(({ file }) => file !== undefined && !edited.has(file))));
  return lapses.filter(({ id, cause }) => cause !== 'missing' || !held.has(id));
}

/** Old tests cannot cover new code. So a coverage threshold is asked of the new tests, under the old settings. */
async function lacksOnlyTheNewTests(
  hearing: Hearing,
  { parts, wasRedefined, replay }: Replayed,
): Promise<boolean> {
  const tests = testsOf(replay);
  if (tests.length === 0 || !TOO_LITTLE_COVERAGE.test(replay.excerpt)) return false;
  const settings = await mixTrees(hearing, {
    ...parts,
    isLeftAlone: (change) =>
      (isTestFile(change.path) && !steersARunner(change.path)) || parts.isLeftAlone?.(change) === true,
  });
  if (settings.edits.length === 0 && !wasRedefined) return true;
  return !isRedAsAWhole(await replayOf(hearing, parts.check, settings), parts.check);
}

async function confirmTests(hearing: Hearing, replayed: Replayed): Promise<Confirmed> {
  const { parts, mix, before, now, replay, lapses } = replayed;
  const { check } = parts;
  const doubted = new Set(lapses.flatMap(({ id, cause }) => (cause === 'skipped' ? [] : id)));
  const edited = new Set(mix.edits.map(({ path }) => path));
  const suspects = testsOf(now).filter(({ id, status }) => status === 'passed' && doubted.has(id));

  // A test that nobody edited may have failed for being in a copy. The working tree in a copy is the control.
  const untouched = suspects.filter(({ file }) => !edited.has(file ?? ''));
  const bound = await failingInAnyCopy(hearing, check, untouched);

  // One that passed before and passes now may have failed by chance.
  const failed = new Set(testsOf(replay).flatMap(({ id, status }) => (status === 'failed' ? id : [])));
  const wereSound = new Set(difference(passing(before), bound));
  const unlucky = suspects.filter(({ id }) => failed.has(id) && wereSound.has(id));
  const cleared = new Set([...bound, ...(await passingAtSecondTry(hearing, check, mix, unlucky))]);
  const note = `not replayed, since they pass only in the workspace itself: ${listSome(bound, 3)}`;
  return { lapses: lapses.filter(({ id }) => !cleared.has(id)), notes: bound.length > 0 ? [note] : [] };
}

/** Alone, and then with the others: a new test file may be what makes an old test pass. */
async function failingInAnyCopy(
  hearing: Hearing,
  check: Check,
  tests: readonly TestResult[],
): Promise<string[]> {
  const ids = tests.map(({ id }) => id);
  const among = (run: Observation): string[] => difference(ids, passing(testsOf(run)));
  if (tests.length === 0 || among(await controlOf(hearing, check, tests)).length === 0) return [];
  return among(await controlOf(hearing, check));
}

/** Alone, and then with the others: a test may pass by itself and still fail after its neighbour. */
async function passingAtSecondTry(
  hearing: Hearing,
  check: Check,
  mix: Mix,
  tests: readonly TestResult[],
): Promise<string[]> {
  const ids = new Set(tests.map(({ id }) => id));
  const among = (run: Observation): string[] => passing(testsOf(run)).filter((id) => ids.has(id));
  if (tests.length === 0 || among(await replayOf(hearing, check, mix, tests)).length === 0) return [];
  return among(await replayOf(hearing, check, mix));
}

async function controlOf(
  { lab, tree, changed }: Hearing,
  check: Check,
  only?: readonly TestResult[],
): Promise<Observation> {
  return (await runInCopy(lab, tree, { check, purpose: 'control', changed, only })).run;
}

function passing(tests: readonly TestResult[]): string[] {
  return tests.flatMap(({ id, status }) => (status === 'passed' ? id : []));
}

function difference(ids: readonly string[], others: readonly string[]): string[] {
  const dropped = new Set(others);
  return ids.filter((id) => !dropped.has(id));
}

function isRedAsAWhole(run: Observation, { name }: Check): boolean {
  return run.ending !== 'finished' || redsOf(run, name).some(({ id }) => id === name);
}
