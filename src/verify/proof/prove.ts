import type { Check } from '../../core/check.ts';
import type { CheckResult, FinishedRun, TestResult } from '../../core/check-result.ts';
import { idsWithStatus, reportedTests } from '../../core/check-result.ts';
import type { Proof } from '../../core/gate-result.ts';
import { isTestFile, steersARunner } from '../../ecosystems/file-names.ts';
import type { ProofRequest, RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';
import { buildReplayTree } from '../guard/replay-tree.ts';
import { testsThatRan, withoutCounterpart } from '../guard/weakenings.ts';
import { fallsShort } from '../verdict/blocked.ts';
import type { TreeRun } from '../verdict/facts.ts';
import { runMutants } from './mutation.ts';

/**
 * A test proves something if it fails without the change, and also when the changed code is broken on purpose.
 * The first alone would credit a test that merely imports something new.
 */
export async function proveTests(
  context: RunContext,
  request: ProofRequest,
  check: Check,
  now: FinishedRun,
  runBase: () => Promise<TreeRun>,
): Promise<Proof | undefined> {
  const withoutChange = await buildReplayTree(context, {
    check,
    tests: context.tree,
    run: now,
    source: context.base,
  });
  const runWithoutChange = async (): Promise<CheckResult> =>
    withoutChange.tree === context.base
      ? (await runBase()).run
      : (
          await runInCopy(context.executor, withoutChange.tree, {
            check,
            purpose: 'proof',
            changed: context.changed,
          })
        ).run;

  // What the sandbox blocks fails with the change too, and so proves nothing.
  async function failsAnyway(before: CheckResult, only?: readonly TestResult[]): Promise<boolean> {
    if (!before.blocked || only?.length === 0) return false;
    const { executor, tree, changed } = context;
    const { run } = await runInCopy(executor, tree, { check, purpose: 'control', changed, only });
    const passing = idsWithStatus(run, 'passed');
    return only ? only.some(({ id }) => !passing.has(id)) : fallsShort(run, now);
  }
  if (now.report.kind !== 'tests') {
    const before = request.needsOne && (await runWithoutChange());
    return before && !(await failsAnyway(before)) ? proveWholeGate(check, before) : undefined;
  }

  const named = Object.fromEntries(
    request.named.map((name) => [name, reportedTests(now).filter((test) => isNamed(test, name))]),
  );
  const added = withoutCounterpart(testsThatRan(now), reportedTests((await runBase()).run));
  const before = await runWithoutChange();
  if (before.ending === 'unrunnable') return undefined;
  const [passed, failed] = [idsWithStatus(before, 'passed'), idsWithStatus(before, 'failed')];
  // An old test that was given a new assertion may be the proof too.
  const strengthened = request.needsOne ? testsThatRan(now).filter(({ id }) => failed.has(id)) : [];
  const tests = [...new Set([...added, ...Object.values(named).flat(), ...strengthened])].filter(
    ({ status }) => status === 'passed',
  );
  const candidates = tests.filter(({ id }) => !passed.has(id));
  if (await failsAnyway(before, candidates)) return undefined;

  const isProven = (among: readonly TestResult[], noticing: ReadonlySet<string>): boolean =>
    among.some(({ id }) => noticing.has(id) && !passed.has(id)) ||
    among.every(({ id, status }) => passed.has(id) || status !== 'passed');
  const testSide = new Set(
    withoutChange.edits.flatMap(({ path }) => (isTestFile(path) || steersARunner(path) ? path : [])),
  );
  const { noticing, isExhaustive, unnoticed, runs } = await runMutants(context, {
    ...{ check, now, tests: candidates },
    sources: context.changed.filter((path) => !testSide.has(path)),
    isEnough: request.isThorough
      ? undefined
      : (found) =>
          [...Object.values(named), ...(request.needsOne ? [candidates] : [])].every((among) =>
            isProven(among, found),
          ),
  });

  const ids = (keep: (id: string) => boolean): string[] => candidates.map(({ id }) => id).filter(keep);
  // Where no code could be broken, as in another language or a data file, a real failure without the change must do.
  const isCredited = (id: string): boolean => noticing.has(id) || (!isExhaustive && failed.has(id));
  return {
    fail_without: ids(isCredited),
    pass_either_way: tests.flatMap(({ id }) => (passed.has(id) ? id : [])),
    notice_nothing: ids((id) => !isCredited(id) && isExhaustive),
    untried: ids((id) => !isCredited(id) && !isExhaustive),
    unnoticed,
    named: Object.fromEntries(
      Object.entries(named).map(([name, found]) => [name, found.map(({ id, status }) => ({ id, status }))]),
    ),
    runs,
  };
}

/** A gate that lists no tests counts as one. */
function proveWholeGate({ name }: Check, before: CheckResult): Proof | undefined {
  if (before.ending === 'unrunnable') return undefined;
  const passes = before.ending === 'finished' && before.exitCode === 0;
  return { fail_without: passes ? [] : [name], pass_either_way: passes ? [name] : [], runs: 0 };
}

/** A plan may leave out a test's class, its suites and its parameters, or name a whole file. */
function isNamed({ id, file }: TestResult, name: string): boolean {
  const split = (text: string): string[] => text.replace(/^\.\//, '').split(/ ?:: ?| > /);
  const [wanted, parts] = [split(name), [file, ...split(id)]];
  const last = wanted.at(-1) ?? '';
  if (name === id || (wanted.length === 1 && last === file)) return true;
  const isOwnName = (part = ''): boolean =>
    part === last || part.startsWith(`${last}[`) || part.endsWith(`.${last}`);
  return (
    parts.some((part, at) => at > 0 && isOwnName(part)) &&
    wanted
      .slice(0, -1)
      .every((part) => parts.some((each) => each?.split('.').includes(part) || each === part))
  );
}
