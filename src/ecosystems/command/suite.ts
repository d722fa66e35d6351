import { writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { TestResult } from '../../core/check-result.ts';
import { withOpenFile } from '../../os/files.ts';
import { readChunks, readLines } from '../../os/lines.ts';
import type { Obstacle } from '../builds.ts';
import { stopAtMissing, Transcript } from '../builds.ts';
import type { Exit, Job, RunnerResult, Site } from '../runner.ts';
import { readReport } from './junit.ts';
import { findReportedFile, watchFiles } from './junit-files.ts';

/** How to read a runner that writes its results to files. */
export interface SuiteRules {
  /** A folder, or a glob from the check's folder. Only the files that this run writes count. */
  reports: string;
  /** The tests of one report, or `undefined` if it is not whole. Each `file` is from the root. */
  parse(text: string, path: string): TestResult[] | undefined;
  /** How it says that a tool or a dependency is not installed. */
  missing?: readonly Obstacle[];
  /** The line by which it says that some code did not build or load, so that its tests are not listed. */
  buildError?: RegExp;
  /** The line by which it says that it left tests out because of a failure. */
  bailout?: RegExp;
}

const ANY_ERROR = /\w*(?:error|exception)\b.*\w|fail(?:ed|ure)/i;
const PLACE = /([\w@./-]+\.\w+)(?::\[?|\(| on line )(\d+)/g;

/** Runs a suite by `start`, and reads the reports that it wrote. */
export async function runReportingSuite(
  job: Job,
  rules: SuiteRules,
  start: () => Promise<Exit>,
): Promise<RunnerResult> {
  const listFresh = watchFiles(job.cwd, rules.reports);
  const exit = await start();
  const reports = listFresh().map((path) => rules.parse(readReport(path) ?? '', path));
  const tests = reports.flatMap((listed) => listed ?? []).map(withFailingLine);
  const isWhole = reports.length > 0 && !reports.includes(undefined);
  const problem = isWhole ? undefined : 'the run ended without a whole report of its tests';
  if (exit.code === 0) return { exitCode: 0, report: { kind: 'tests', tests, problem } };

  const buildError = rules.buildError && findLine(exit, rules.buildError);
  if (!buildError && tests.some(({ status }) => status === 'failed')) {
    const bailed = rules.bailout && findLine(exit, rules.bailout) !== undefined;
    return { exitCode: exit.code, report: { kind: 'tests', tests, problem, bailed } };
  }
  stopAtMissing(exit, rules.missing ?? []);
  const failure = readBuildFailure(exit, buildError ?? findLine(exit, ANY_ERROR), job);
  return { exitCode: exit.code, report: { kind: 'tests', tests: [...tests, failure], bailed: true } };
}

export function findLine({ output }: Exit, sign: RegExp): string | undefined {
  for (const line of readLines(output)) {
    const plain = stripVTControlCharacters(line.slice(0, 2000));
    if (sign.test(plain)) return plain;
  }
  return undefined;
}

/** A failure that no test accounts for, with the output from the line that tells of it. */
function readBuildFailure({ code, output }: Exit, cause: string | undefined, site: Site): TestResult {
  const transcript = new Transcript();
  let hasBegun = cause === undefined;
  for (const line of readLines(output)) {
    hasBegun ||= stripVTControlCharacters(line.slice(0, 2000)) === cause;
    if (hasBegun) transcript.add(`${line}\n`);
  }
  const details = stripVTControlCharacters(String(transcript));
  const place = [...details.matchAll(PLACE)]
    .map(([, path, line]) => ({ file: findReportedFile(path, site), line: Number(line) }))
    .find(({ file }) => file !== undefined && !/(?:^|\/)(?:vendor|node_modules)\//.test(file));
  const message = cause?.trim() ?? `exited with ${code}`;
  return {
    id: site.check.cwd === '.' ? site.check.use : site.check.cwd,
    kind: 'unloaded',
    status: 'failed',
    message,
    details,
    ...place,
  };
}

/** Reports give the line where a test starts, if any. Its trace has the one where it failed. */
function withFailingLine(test: TestResult): TestResult {
  if (test.status !== 'failed' || !test.file) return test;
  const after = test.details?.split(`${basename(test.file)}:`)[1];
  return { ...test, line: Number.parseInt(after?.replace('line ', '') ?? '', 10) || test.line };
}

/** For the runners whose message is only a heading: the start of a failure's text, on one line. */
export function summarize(details: string, trace: RegExp): string {
  return (details.split(trace)[0] ?? '').replace(/\s+/g, ' ').trim();
}

/** Several commands as one: the code of the first that failed, and the output of all. */
export async function runEach<T>(
  items: readonly T[],
  start: (item: T, index: number) => Promise<Exit>,
): Promise<Exit> {
  const all = { code: 0, output: '' };
  for (const [index, item] of items.entries()) {
    const { code, output } = await start(item, index);
    all.code ||= code;
    all.output ||= `${output}-all`;
    withOpenFile(all.output, 'a', (file) => {
      for (const chunk of readChunks(output)) writeFileSync(file, chunk);
    });
  }
  return all;
}
