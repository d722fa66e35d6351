import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { withRetriesMerged } from '../command/junit-files.ts';
import type { SuiteRules } from '../command/suite.ts';
import { runReportingSuite } from '../command/suite.ts';
import type { Recognized } from '../ecosystem.ts';
import { withoutFlags } from '../parse.ts';
import { commandIn } from '../paths.ts';
import type { Runner } from '../runner.ts';
import { classReportParser, findBuildTool, MISSING_JDK, startBuildTool, TEST_SOURCE } from './reports.ts';

export const GRADLE_BUILDS = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];
const RUNS_TESTS = /(?:^|:)(?:test\w*|\w+Tests?|check|build)$/;
const TAKES_VALUE = /^(?:-[xpPD]|--(?:exclude-task|project-dir|tests|max-workers))$/;
const NOISE =
  /^(?:-[isSq]|--(?:(?:no-)?(?:daemon|scan)|(?:full-)?stacktrace|info|quiet|continue|refresh-dependencies)|clean)$/;

/** Gradle would skip the tests that it thinks up to date, and write no report. */
const ALWAYS_TEST = `allprojects {
  tasks.withType(AbstractTestTask) {
    outputs.upToDateWhen { false }
    outputs.cacheIf { false }
  }
}
`;

export const gradle: Runner = {
  // Where both describe one build, the suite runs once.
  detect: ({ paths }) =>
    GRADLE_BUILDS.some((name) => paths.includes(name)) &&
    !paths.includes('pom.xml') &&
    paths.some((path) => TEST_SOURCE.test(path)),
  covers: (_, { name, folder }) =>
    name === 'gradle' && !folder.paths.some((path) => /^settings\.gradle/.test(path)),
  ownArguments: ({ paths }) =>
    paths.some((path) => /(?:^|\/)src\/commonTest\//.test(path)) ? ['allTests'] : [],
  commandWords: ['gradle', 'gradlew'],
  program: (site) => findBuildTool(site, 'gradlew', 'gradle'),
  install: () => 'install Gradle, from https://gradle.org/install',

  async run(job) {
    const { args, cwd } = job.check;
    const script = join(job.cache, 'always-test.gradle');
    writeFileSync(script, ALWAYS_TEST);
    const flags = ['--no-daemon', '--console=plain', '--continue', '--init-script', script];
    const argv = [
      ...startBuildTool(gradle, job),
      ...flags,
      ...(listTasks(args).length > 0 ? [] : ['test']),
      ...args,
    ];
    const rules: SuiteRules = {
      reports: '**/test-results/**/TEST-*.xml',
      parse: classReportParser(job),
      buildError:
        /\.(?:java|groovy|scala):\d+: error|^e: |^Execution failed for task '(?![^']*[:a-z][tT]ests?')|finished with non-zero exit value/,
      missing: [
        MISSING_JDK,
        [
          /^\s*> Could not (?:resolve|download|GET)|No cached version|^Plugin \[.* was not found|at org\.gradle\.wrapper\.(?:Download|Install)/,
          commandIn(cwd, `${basename(gradle.program(job)).replace('gradlew', './gradlew')} testClasses`),
        ],
        [/GradleWrapperMain$|Unable to access jarfile .*gradle-wrapper/, commandIn(cwd, 'gradle wrapper')],
      ],
    };
    const { exitCode, report } = await runReportingSuite(job, rules, () => job.exec(argv));
    const mayHaveRetried = exitCode === 0 && report.kind === 'tests';
    return {
      exitCode,
      report: mayHaveRetried ? { ...report, tests: withRetriesMerged(report.tests) } : report,
    };
  },
};

function listTasks(args: readonly string[]): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
}

export function recognizeGradle(given: readonly string[]): Recognized | undefined {
  const args = withoutFlags(given, NOISE, /^--(?:console|warning-mode)$/);
  const tasks = listTasks(args);
  const skipsTests = args.some(
    (arg, at) => /^(?:-x|--exclude-task)$/.test(args[at - 1] ?? '') && /^:?(?:test|check)$/.test(arg),
  );
  const isSuite =
    tasks.some((task) => RUNS_TESTS.test(task)) &&
    tasks.every((task) => RUNS_TESTS.test(task) || /(?:Check|Report|assemble|javadoc)$/.test(task));
  if (
    !isSuite ||
    skipsTests ||
    tasks.some((task) => /connected|Classes$|(?:^|:)(?:assemble|compile)\w+Test$/.test(task))
  )
    return undefined;
  return { use: 'gradle', args: args.join() === 'test' ? [] : args };
}
