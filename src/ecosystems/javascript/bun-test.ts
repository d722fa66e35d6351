import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { shellWord } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import { inNewFolder, makeFolder } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import { requireProgram } from '../builds.ts';
import type { TestCase } from '../command/junit.ts';
import { parseJunit } from '../command/junit.ts';
import { findReportedFile } from '../command/junit-files.ts';
import type { SuiteRules } from '../command/suite.ts';
import { runReportingSuite, summarize } from '../command/suite.ts';
import { findUp } from '../paths.ts';
import type { Exit, Job, Runner, RunnerResult, Site } from '../runner.ts';
import { requireInstalled, requireNodeModules } from './diagnose.ts';
import type { PackageJson } from './project.ts';
import { dependencyNames, packageIn } from './project.ts';
import { scriptCommands, suiteScript } from './scripts.ts';

const TEST_FILE = /[._](?:test|spec)\.[cm]?[jt]sx?$/;
/** A suite's style shows in its first files. */
const FILES_SAMPLED = 50;

export const bunTest: Runner = {
  detect(folder) {
    if (suiteScript(packageIn(folder)) !== undefined) return false;
    const tests = folder.paths.filter((path) => TEST_FILE.test(path)).slice(0, FILES_SAMPLED);
    const isOnlyRunner =
      folder.paths.some((path) => /^bun\.lockb?$/.test(path)) &&
      !dependencyNames(packageIn(folder)).some((name) =>
        /^(?:jest|vitest|mocha|ava|@playwright\/test)$/.test(name),
      );
    return tests.some((path) => isOnlyRunner || /["']bun:test["']/.test(folder.read(path) ?? ''));
  },
  // It finds the tests of every folder below its own.
  covers: (_, { name }) => name === 'bun_test',
  commandWords: ['bun'],
  program: (site) => findUp(site, 'node_modules/.bin/bun') ?? 'bun',
  install: () => 'npm install --global bun',
  preflight: requireNodeModules,
  run: (job) => runWithBun(job, (shim, env) => job.exec([shim, 'test', ...job.check.args], { env })),
};

export function startsBunTest(manifest: PackageJson): boolean {
  return scriptCommands(manifest, 'test').some(({ tool, args }) => tool === 'bun' && args[0] === 'test');
}

/** Has each `bun test` that `start` comes to run write a report. */
export async function runWithBun(
  job: Job,
  start: (shim: string, env: Environment) => Promise<Exit>,
): Promise<RunnerResult> {
  const bun = findProgram(requireProgram(bunTest, job), job.env.PATH, job.cwd) ?? 'bun';
  // With no node_modules, Bun would download what the tests import.
  requireNodeModules(job);
  const reports = makeFolder(join(job.tmp, 'reports'));
  const shim = inNewFolder(join(job.tmp, 'bin', 'bun'));
  writeFileSync(shim, shimScript(bun, reports), { mode: 0o755 });
  const rules: SuiteRules = {
    reports,
    parse: (text) => parseJunit(text, (test, source) => toBunTest(test, source, job)),
    // Before 1.4 a file that does not load is left out of the report.
    buildError: /^error: Cannot find (?:module|package)|^# Unhandled error between tests/,
    bailout: /^Bailed out after/,
  };
  return runReportingSuite(job, rules, async () => {
    const exit = await start(shim, { B3UBOT_FIRST_ON_PATH: dirname(shim) });
    requireInstalled(job, exit);
    return exit;
  });
}

/** A `bun` that the tests start in turn is left alone. */
function shimScript(bun: string, reports: string): string {
  return `#!/bin/sh
bun=${shellWord(bun)}
[ "$1" = test ] && [ -n "$B3UBOT_FIRST_ON_PATH" ] || exec "$bun" "$@"
unset B3UBOT_FIRST_ON_PATH
shift
for word; do
  shift
  case $word in --watch | --hot | -u | --update-snapshots | --reporter=* | --reporter-outfile=*) ;; *) set -- "$@" "$word" ;; esac
done
reports=${shellWord(reports)}
exec "$bun" test "$@" --reporter=junit --reporter-outfile="$reports/$(ls "$reports" | wc -l | tr -d ' ').xml"
`;
}

function toBunTest(
  test: TestResult,
  { attributes, suites: [path, ...groups] }: TestCase,
  site: Site,
): TestResult {
  const file = findReportedFile(test.file ?? path, site);
  const message = test.details ? summarize(test.details, /\n\s+at /) : test.message;
  return { ...test, id: `${file ?? path}::${[...groups, attributes.name].join(' > ')}`, file, message };
}
