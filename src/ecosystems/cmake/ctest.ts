import { join } from 'node:path';
import type { Report, TestResult } from '../../core/check-result.ts';
import { Transcript } from '../builds.ts';
import { parseJunit, readReport } from '../command/junit.ts';
import type { Folder, Job, Runner, RunnerResult } from '../runner.ts';
import { build, INSTALL_CMAKE, readBuildFailure } from './build.ts';

const FOR_CMAKE = /^(?:-[DG].|--preset=|--toolchain=)/;
/** CTest also writes `skipped` for a test whose program, files or fixture are missing. */
const MEANT_TO_SKIP = /^(?:SKIP_|Disabled)/;
const NO_TESTS =
  'CTest found no tests; if a CMake option turns them on, add `args: [-DOPTION=ON]` to the check';

export const ctest: Runner = {
  detect: enablesTesting,
  covers: () => true,
  program: () => 'cmake',
  install: () => INSTALL_CMAKE,
  runsTestsAlone: true,

  async run(job: Job): Promise<RunnerResult> {
    const args = joinValues(job.check.args);
    const folder = join(job.cache, 'build');
    const failed = await build(
      job,
      folder,
      args.filter((arg) => FOR_CMAKE.test(arg)),
    );
    if (failed) {
      return {
        exitCode: failed.code,
        report: { kind: 'tests', tests: [readBuildFailure(failed, job)], bailed: true },
      };
    }

    const junit = join(job.tmp, 'junit.xml');
    const { code } = await job.exec([
      ...['ctest', '--test-dir', folder, '--output-junit', junit, '--output-on-failure', '--no-tests=error'],
      ...args.filter((arg) => !FOR_CMAKE.test(arg)),
      ...filterFor(job.only),
    ]);
    const bailed = code !== 0 && args.includes('--stop-on-failure');
    return { exitCode: code, report: readCtestReport(junit, bailed) };
  },
};

/** A folder that only its parent can configure has no `project()`. */
function enablesTesting({ paths, read }: Folder): boolean {
  const says = (path: string, command: RegExp): boolean => command.test(read(path) ?? '');
  if (!says('CMakeLists.txt', /^\s*project\s*\(/im)) return false;
  const enabling = /^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\s*\))/im;
  return paths.some((path) => /^(?:CMakeLists\.txt|cmake\/.*\.cmake)$/.test(path) && says(path, enabling));
}

/** `-D`, `X=1` becomes `-DX=1`, so that each of CMake's options is one word. */
function joinValues(args: readonly string[]): string[] {
  const joined = args
    .join('\0')
    .replace(/(^|\0)(-[DG])\0/g, '$1$2')
    .replace(/(--preset|--toolchain)\0/g, '$1=');
  return args.length === 0 ? [] : joined.split('\0');
}

function filterFor(only: Job['only']): string[] {
  if (!only?.length || only.some((test) => test.kind === 'unloaded')) return [];
  const names = only.map(({ id, name = id }) => name.replace(/[\\^$.*+?()[\]|]/g, '\\$&'));
  return ['-R', `^(${names.join('|')})$`];
}

function readCtestReport(junit: string, bailed: boolean): Report {
  const tests = parseJunit(readReport(junit) ?? '');
  if (!tests)
    return { kind: 'tests', tests: [], problem: 'CTest wrote no report (it needs version 3.21 or later)' };
  return {
    kind: 'tests',
    tests: tests.map(explain),
    bailed,
    problem: tests.length === 0 ? NO_TESTS : undefined,
  };
}

function explain(test: TestResult): TestResult {
  if (test.status === 'skipped' && test.message && !MEANT_TO_SKIP.test(test.message)) {
    return { ...test, status: 'failed', message: `not run: ${test.message}` };
  }
  if (test.status !== 'failed' || !test.details) return test;
  const details = new Transcript();
  details.add(test.details);
  const complaint = /^.*(?:assert|fail|error|expect).*/im.exec(test.details)?.[0];
  return { ...test, message: complaint ?? test.message, details: String(details) };
}
