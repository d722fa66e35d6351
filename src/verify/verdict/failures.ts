import {
  type CheckResult,
  type FinishedRun,
  idsWithStatus,
  type LintFinding,
  reportedTests,
  type TestResult,
} from '../../core/check-result.ts';
import type { ReportedFailure } from '../../core/gate-result.ts';
import { count } from '../../core/text.ts';

/** One thing that is wrong in a run. A `defect` is wrong with the run as a whole, so nothing waives it. */
export interface Failure extends ReportedFailure {
  kind: 'test' | 'finding' | 'exit' | 'defect';
  /** What makes it the same as a failure of another run, from the surest sign to the weakest. */
  signs: readonly string[];
}

/** `name` stands for the one test of a check that lists none. */
export function listFailures(run: FinishedRun, name: string): Failure[] {
  const { report, exitCode } = run;
  if (report.kind === 'exit' && exitCode !== 0) {
    return [{ kind: 'exit', id: name, message: `exited with ${exitCode}`, signs: ['exit'] }];
  }
  const defect = findDefect(run);
  const defects: Failure[] = defect ? [{ kind: 'defect', id: name, message: defect, signs: [] }] : [];
  return [...reportedFailures(run), ...defects];
}

/** Whether the run says something about every test that there is. */
export function isComplete(run: FinishedRun): boolean {
  return findDefect(run) === undefined && !(run.report.kind === 'tests' && run.report.bailed);
}

export function ranNothing({ report }: FinishedRun): boolean {
  return (
    report.kind === 'tests' && !report.problem && report.tests.every(({ status }) => status === 'skipped')
  );
}

/** Tells the failures that a run shows to be gone. One that never came to a test does not clear it. */
export function clearedBy(run: CheckResult): (failure: Failure) => boolean {
  const passed = idsWithStatus(run, 'passed');
  const isGreen = run.ending === 'finished' && run.exitCode === 0 && isComplete(run);
  return ({ kind, id }) => (kind === 'test' ? passed.has(id) : isGreen);
}

/** The failures that `others` have no counterpart for. Each of those answers for one only. */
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

function findDefect(run: FinishedRun): string | undefined {
  const { report, exitCode } = run;
  if (report.kind === 'exit' || report.kind === 'vacuous') return undefined;
  if (report.kind === 'tests' && report.problem) return report.problem;
  if (ranNothing(run)) {
    const skipped = reportedTests(run).length;
    return skipped === 0 ? 'no tests ran' : `no tests ran: all were skipped (${count(skipped, 'test')})`;
  }
  return exitCode !== 0 && reportedFailures(run).length === 0
    ? `exited with ${exitCode}, and named no failure`
    : undefined;
}

function reportedFailures(run: FinishedRun): Failure[] {
  if (run.report.kind === 'findings') return run.report.findings.map(findingToFailure);
  return reportedTests(run)
    .filter(({ status }) => status === 'failed')
    .map(testToFailure);
}

export function testToFailure({ id, message, file, line, details }: TestResult): Failure {
  return { kind: 'test', id, message: message || 'failed', file, line, details, signs: [id] };
}

function findingToFailure({ file, line, rule, message, source }: LintFinding): Failure {
  const what = `${rule} ${message.replace(/\blines? \d+/gi, 'line')}`;
  const signs = [`${file} ${what} ${source}`, `${file} ${what}`, ...(source ? [`${what} ${source}`] : [])];
  return { kind: 'finding', id: file ? `${file}: ${rule}` : rule, message, file, line, signs };
}

/** The lines of a trace that give values. Many runners keep those out of the message. */
const VALUE_LINE =
  /^[ \t]*(?:E {2,}|[+-] |(?:left|right|expected|received|actual|got|want)\b[\w ]{0,20}:|\S{1,200} [!=]==? ).*/gim;

/** What differs between two runs of the same code, or between two copies of it. */
const INCIDENTAL = new RegExp(
  [
    /(?<![\w.])(?:file:\/\/)?(?:\/[^\s/'"`,()[\]<>]+){2,}\/?/, // an absolute path
    /\b0x[\da-f]{6,}|@[\da-f]{6,8}\b|\bid='\d+'/, // an address
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /\b(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?|\bdatetime\(\d[\d, ]*|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b/, // a moment
    /\b\d+(?:\.\d+)? ?(?:[mnµu]?s|secs?|(?:milli)?seconds)\b|\b(?:duration\w*|time|elapsed|took)\W{1,3}\d+(?:[.:]\d+)?/,
    /(?<=\.[a-z]{1,4}|localhost|\d\.\d{1,3}|\]):\d+(?::\d+)?|\b(?:line|pid|port|process|thread|goroutine)\W{1,2}\d+|(?<=' )\(\d+\)/,
    /\btmp[\w-]{6,}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

export function describeFailure({
  message = '',
  details = '',
}: Pick<TestResult, 'message' | 'details'>): string {
  return [message, ...(details.match(VALUE_LINE) ?? [])].join('\n');
}

export function withoutIncidentals(text: string): string {
  return text.replace(INCIDENTAL, '_').replace(/\s+/g, ' ').trim();
}

/** `now` has the failure from each run of one tree. Words on which those disagree are chance, and do not count. */
export function isSameFailure(before: string, now: readonly string[]): boolean {
  if (now.includes(before)) return true;
  const [old, texts] = [withoutIncidentals(before), new Set(now.map(withoutIncidentals))];
  if (texts.has(old) || texts.size < 2) return texts.has(old);
  const collectWords = (text: string): Set<string> => new Set(text.match(/-?[\w.]+/g));
  const [first = [], ...others] = [...texts].map(collectWords);
  const oldWords = collectWords(old);
  return [...first].every((word) => oldWords.has(word) || others.some((words) => !words.has(word)));
}
