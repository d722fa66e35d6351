import {
  type CheckResult,
  type FinishedRun,
  idsWithStatus,
  reportedTests,
  type TestResult,
} from '../../core/check-result.ts';
import type { Weakening } from '../../core/gate-result.ts';
import type { RunContext } from '../context.ts';
import { describeFailure, isComplete, listFailures, unmatched } from '../verdict/failures.ts';

/** A loss, before it is tied to the edits that account for it. */
export type WeakenedTest = Pick<Weakening, 'id' | 'cause' | 'message' | 'file'> & {
  /** How the test failed. To accept that is not to accept another failure of it. */
  failure?: string;
};

export interface RunComparison {
  /** The name of the one test of a check that lists none. */
  name: string;
  /** The reference's tests that ran there. */
  before: readonly TestResult[];
  now: FinishedRun;
  /** The reference's test side on the new source. There is none when only source changed. */
  replay?: CheckResult;
  /** Whether `now` may run tests that it does not list, or leave some to another gate. */
  isPartial?: boolean;
}

export function testsThatRan(run: CheckResult): TestResult[] {
  return reportedTests(run).filter(({ status, kind }) => status !== 'skipped' && kind !== 'unloaded');
}

/** The tests of files that did not load in the reference, as when they were written before their code. */
export function testsThatLoadOnlyNow(reference: CheckResult, replay: CheckResult): TestResult[] {
  const unloaded = unloadedFiles(reference);
  return testsThatRan(replay).filter(({ file }) => file !== undefined && unloaded.has(file));
}

/** What held in the reference and does not now, each with its most telling cause. */
export function findWeakenedTests(comparison: RunComparison): WeakenedTest[] {
  const { before, now, replay, isPartial } = comparison;
  const skipped = idsWithStatus(now, 'skipped');
  const weakened = [
    ...before.filter(({ id }) => skipped.has(id)).map((test) => weakenedTest(test, 'skipped')),
    ...(replay ? failedInReplay(comparison, replay) : []),
    ...(replay && !isPartial ? [...removed(before, now), ...lostFromTotal(replay, now)] : []),
    ...missingFrom(replay ?? now, before).map((test) => weakenedTest(test, 'missing')),
  ];
  const seen = idsWithStatus(now, 'failed');
  return weakened.filter(({ id, cause }) => cause === 'silenced' || (!seen.has(id) && seen.add(id)));
}

/** The tests of `tests` that `others` lack, less those that only moved to another file or suite. */
export function withoutCounterpart(
  tests: readonly TestResult[],
  others: readonly TestResult[],
): TestResult[] {
  const [ids, otherIds] = [new Set(tests.map(({ id }) => id)), new Set(others.map(({ id }) => id))];
  const arrivals = others.filter(({ id }) => !ids.has(id));
  return unpaired(
    tests.filter(({ id }) => !otherIds.has(id)),
    arrivals,
    ownName,
  );
}

function failedInReplay({ name, before, now }: RunComparison, replay: CheckResult): WeakenedTest[] {
  if (replay.ending !== 'finished')
    return [{ id: name, cause: 'fails', message: 'they do not finish in time' }];
  const hadTests = before.length > 0 || replay.report.kind !== 'tests';
  const unloaded = new Set(reportedTests(replay).flatMap(({ id, kind }) => (kind === 'unloaded' ? id : [])));
  return unmatched(listFailures(replay, name), listFailures(now, name)).flatMap(
    ({ kind, id, message, file, details }): WeakenedTest[] => {
      if (kind === 'defect' && !hadTests) return [];
      // A file that no longer loads is told of through the tests that it held.
      const inside = unloaded.has(id)
        ? before.filter((test) => file !== undefined && test.file === file)
        : [];
      if (inside.length > 0) return inside.map((test) => ({ ...weakenedTest(test, 'fails'), message }));
      const failure = kind === 'test' ? describeFailure({ message, details }) : undefined;
      return [{ id, cause: kind === 'finding' ? 'silenced' : 'fails', message, file, failure }];
    },
  );
}

function removed(before: readonly TestResult[], now: FinishedRun): WeakenedTest[] {
  if (!isComplete(now)) return [];
  const after = testsThatRan(now);
  const [went, came] = [withoutCounterpart(before, after), withoutCounterpart(after, before)];
  if (went.length <= came.length) return [];
  // Where a file gained as many as it lost, those were renamed, and the others are the ones to look at.
  const grew = new Map<string | undefined, number>();
  for (const { file } of came) grew.set(file, (grew.get(file) ?? 0) + 1);
  for (const { file } of went) grew.set(file, (grew.get(file) ?? 0) - 1);
  return went.filter(({ file }) => (grew.get(file) ?? 0) < 0).map((test) => weakenedTest(test, 'removed'));
}

/** A suite that lists no tests may still say how many it ran, which shows a narrowed selection too. */
function lostFromTotal(replay: CheckResult, now: FinishedRun): WeakenedTest[] {
  const [had = 0, has = had] = [replay, now].map((run) =>
    run.ending === 'finished' && run.report.kind === 'exit' ? run.report.total : undefined,
  );
  return has < had ? [{ id: `${had - has} of ${had} tests`, cause: 'removed' }] : [];
}

function missingFrom(run: CheckResult, before: readonly TestResult[]): TestResult[] {
  // A run that stopped short has a failure to say so, and cannot tell which tests are gone.
  if (run.ending !== 'finished' || !isComplete(run)) return [];
  const unloaded = unloadedFiles(run);
  const after = testsThatRan(run);
  const [ids, afterIds] = [new Set(before.map(({ id }) => id)), new Set(after.map(({ id }) => id))];
  const listed = new Set(reportedTests(run).map(({ id }) => id));
  const gone = before.filter(({ id, file }) => !afterIds.has(id) && !unloaded.has(file));
  const arrivals = after.filter(({ id, status }) => !ids.has(id) && status === 'passed');
  // An inline test moves with its source, and a name that is made from the source changes with it.
  const mayBeRenamed = ({ id, status }: TestResult): boolean => status === 'passed' && !listed.has(id);
  const home = (test: TestResult): string =>
    test.kind === 'inline' ? ownName(test) : (test.file ?? test.id);
  return [
    ...gone.filter((test) => !mayBeRenamed(test)),
    ...unpaired(gone.filter(mayBeRenamed), arrivals, home),
  ];
}

function unloadedFiles(run: CheckResult): Set<string | undefined> {
  return new Set(reportedTests(run).flatMap(({ kind, file }) => (kind === 'unloaded' ? [file] : [])));
}

function unpaired(
  tests: readonly TestResult[],
  others: readonly TestResult[],
  keyOf: (test: TestResult) => string,
): TestResult[] {
  const spare = new Map<string, number>();
  for (const other of others) spare.set(keyOf(other), (spare.get(keyOf(other)) ?? 0) + 1);
  return tests.filter((test) => {
    const left = spare.get(keyOf(test)) ?? 0;
    spare.set(keyOf(test), left - 1);
    return left <= 0;
  });
}

/** A doctest's name starts with its module or its file. */
function ownName({ id, kind }: TestResult): string {
  return id.split(kind === 'inline' ? /::|\.| - / : /::| > /).at(-1) ?? id;
}

function weakenedTest({ id, file }: TestResult, cause: Weakening['cause']): WeakenedTest {
  return { id, cause, file };
}

/**
 * One list of what was lost since the base and since each held tree. What a person had lost before any
 * provider was called is marked as theirs, even in a file that a provider went on to edit.
 */
export function mergeWeakenings(
  { base, held }: Pick<RunContext, 'base' | 'held'>,
  found: readonly Weakening[],
): Weakening[] {
  const personWentFirst = held[0]?.providersFiles.length === 0;
  const lostLater = new Set(found.flatMap(({ id, since }) => (since === base ? [] : id)));
  const first = new Map<string, Weakening>();
  for (const weakening of found) if (!first.has(weakening.id)) first.set(weakening.id, weakening);

  // The same test lost through other files is another loss: to accept the one is not to accept the other.
  const isNews = ({ id, since, edits }: Weakening): boolean => {
    const told = first.get(id);
    return told?.since === since || edits.some((path) => !told?.edits.includes(path));
  };
  return found
    .filter(isNews)
    .map((weakening) =>
      personWentFirst && !lostLater.has(weakening.id) ? { ...weakening, by_person: true } : weakening,
    );
}
