import { basename } from 'node:path';
import { removeOutdated } from '../builds.ts';
import type { SuiteRules } from '../command/suite.ts';
import { runReportingSuite } from '../command/suite.ts';
import type { Recognized } from '../ecosystem.ts';
import { commandIn, leadsTo } from '../paths.ts';
import type { Runner } from '../runner.ts';
import { classReportParser, findBuildTool, MISSING_JDK, startBuildTool, TEST_SOURCE } from './reports.ts';

const RUNS_TESTS = /^(?:test|package|verify|integration-test)$/;
const TAKES_VALUE =
  /^(?:-(?:[DPfsTt]|pl|gs|rf)|--(?:define|activate-profiles|file|(?:global-)?settings|threads|toolchains|projects))$/;
const SKIPS_TESTS = /^-D(?:skipTests|maven\.test\.skip)(?:=true)?$/;
const NOISE =
  /^(?:-[BVqeXU]|-ntp|--(?:batch-mode|show-version|quiet|errors|no-transfer-progress|update-snapshots)|clean)$/;

export const maven: Runner = {
  detect: ({ paths }) => paths.includes('pom.xml') && paths.some((path) => TEST_SOURCE.test(path)),
  covers(outer, { name, path }) {
    const modules = [...(outer.read('pom.xml') ?? '').matchAll(/<(?:module|subproject)>\s*([^<\s]+)/g)];
    return (
      name === 'maven' &&
      leadsTo(
        modules.map(([, module = '']) => module),
        path,
      )
    );
  },
  commandWords: ['mvn', 'mvnw'],
  program: (site) => findBuildTool(site, 'mvnw', 'mvn'),
  install: () => 'install Maven, from https://maven.apache.org',

  async run(job) {
    const { args, cwd } = job.check;
    const program = startBuildTool(maven, job);
    await removeOutdated(job, /\/pom\.xml$/, ['target/classes', 'target/test-classes']);
    const goals = listGoals(args).length > 0 ? [] : ['test'];
    const rules: SuiteRules = {
      reports: '**/{surefire,failsafe}-reports/TEST-*.xml',
      parse: classReportParser(job),
      buildError:
        /^\[ERROR\] (?:\S+\.(?:java|kt|scala|groovy):|.*forked VM terminated|Failed to execute goal (?!\S*(?:surefire|failsafe)))/,
      bailout: /^\[INFO\] .* SKIPPED$/,
      missing: [
        MISSING_JDK,
        [
          /^\[(?:ERROR|FATAL)\].*(?:Could not (?:resolve|transfer)|could not be resolved|Non-resolvable|in offline mode)|^(?:wget|curl): |MavenWrapperMain/,
          commandIn(cwd, `${basename(maven.program(job)).replace('mvnw', './mvnw')} dependency:go-offline`),
        ],
      ],
    };
    return runReportingSuite(job, rules, () =>
      job.exec([...program, '--batch-mode', '--fail-at-end', ...goals, ...args]),
    );
  },
};

function listGoals(args: readonly string[]): string[] {
  return args.filter((arg, at) => !arg.startsWith('-') && !TAKES_VALUE.test(args[at - 1] ?? ''));
}

export function recognizeMaven(given: readonly string[]): Recognized | undefined {
  const args = given.filter((arg) => !NOISE.test(arg));
  const goals = listGoals(args);
  const isSuite =
    goals.some((goal) => RUNS_TESTS.test(goal)) &&
    goals.every((goal) => RUNS_TESTS.test(goal) || /compile$|:(?:check|report|javadoc)$/.test(goal));
  if (!isSuite || args.some((arg) => SKIPS_TESTS.test(arg))) return undefined;
  return { use: 'maven', args: goals.join() === 'test' ? args.filter((arg) => arg !== 'test') : args };
}
