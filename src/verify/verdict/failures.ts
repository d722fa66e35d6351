import {
  type CheckResult,
  type FinishedRun,
  type LintFinding,
  reportedTests,
} from '../../core/check-result.ts';
import type { ReportedFailure } from '../../core/gate-result.ts';
import { count } from '../../core/text.ts';

/** One thing that is wrong in a run. A `defect` is wrong with the run as a whole, so nothing waives it. */
export interface Failure extends ReportedFailure {
  kind: 'test' | 'finding' | 'exit' | 'defect';
  /** What makes it the same as a red of another run, from the surest sign to the weakest. */
  signs: readonly string[];
}

/** `name` stands for the one test of a check that lists none. */
export function listFailures(run: FinishedRun, name: string): Failure[] {
  const { report, exitCode } = run;
  if (report.kind === 'exit' && exitCode !== 0) {
    return [{ kind: 'exit', id: name, message: `exited with ${exitCode}`, signs: ['exit'] }];
  }
  const defect = defectOf(run);
  const defects: Failure[] = defect ? [{ kind: 'defect', id: name, message: defect, signs: [] }] : [];
  return [...itemsOf(run), ...defects];
}

/** Whether the run says something about every test that there is. */
export function isComplete(run: FinishedRun): boolean {
  return defectOf(run) === undefined && !(run.report.kind === 'tests' && run.report.bailed);
}

export function ranNothing({ report }: FinishedRun): boolean {
  return (
    report.kind === 'tests' && !report.problem && report.tests.every(({ status }) => status === 'skipped')
  );
}

/** Whether a run shows this red to be gone. One that never came to the test does not. */
export function clears(run: CheckResult, failure: Failure): boolean {
  if (run.ending !== 'finished') return false;
  if (failure.kind === 'test')
    return reportedTests(run).some(({ id, status }) => id === failure.id && status === 'passed');
  return run.exitCode === 0 && isComplete(run);
}

/** The reds that `others` have no counterpart for. Each of those answers for one red only. */
export function unmatched(failures: readonly Failure[], others: readonly Failure[]): Failure[] {
  const matched = new Set<Failure>();
  for (let rank = 0; rank < 3; rank++) {
    const waiting = new Map<string | undefined, Failure[]>();
    for (const other of others.filter((each) => !matched.has(each) && each.signs[rank] !== undefined)) {
      waiting.get(other.signs[rank])?.push(other) ?? waiting.set(other.signs[rank], [other]);
    }
    for (const failure of failures.filter((each) => !matched.has(each))) {
      const counterpart = waiting.get(failure.signs[rank])?.pop();
      if (counterpart) matched.add(failure).add(counterpart);
    }
  }
  return failures.filter((failure) => !matched.has(failure));
}

function defectOf(run: FinishedRun): string | undefined {
  const { report, exitCode } = run;
  if (report.kind === 'exit' || report.kind === 'vacuous') return undefined;
  if (report.kind === 'tests' && report.problem) return report.problem;
  if (ranNothing(run)) {
    const skipped = reportedTests(run).length;
    return skipped === 0 ? 'no tests ran' : `no tests ran: all were skipped (${count(skipped, 'test')})`;
  }
  return exitCode !== 0 && itemsOf(run).length === 0
    ? `exited with ${exitCode}, and named no failure`
    : undefined;
}

function itemsOf(run: FinishedRun): Failure[] {
  if (run.report.kind === 'findings') return run.report.findings.map(findingToFailure);
  return reportedTests(run)
    .filter(({ status }) => status === 'failed')
    .map(({ id, message, file, line, details }) => {
      return { kind: 'test', id, message: message || 'failed', file, line, details, signs: [id] };
    });
}

function findingToFailure({ file, line, rule, message, source }: LintFinding): Failure {
  const what = `${rule} ${message.replace(/\blines? \d+/gi, 'line')}`;
  const signs = [`${file} ${what} ${source}`, `${file} ${what}`, ...(source ? [`${what} ${source}`] : [])];
  return { kind: 'finding', id: file ? `${file}: ${rule}` : rule, message, file, line, signs };
}
