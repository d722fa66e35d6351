import { delimiter, join } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { NotInstalledError } from '../../core/errors.ts';
import { filesUnder, listFolder, makeFolder, packagePath, readStats, readText } from '../../os/files.ts';
import { requireProgram, stopAtMissing } from '../builds.ts';
import type { TestCase } from '../command/junit.ts';
import { parseJunit } from '../command/junit.ts';
import { findReportedFile } from '../command/junit-files.ts';
import type { SuiteRules } from '../command/suite.ts';
import { findLine, runReportingSuite, summarize } from '../command/suite.ts';
import { commandIn, findUp } from '../paths.ts';
import type { Folder, Job, Runner, RunnerResult, Site } from '../runner.ts';

const INSTALL_RUBY = 'install Ruby, from https://www.ruby-lang.org';
const SPEC_FILE = /^spec\/.*_spec\.rb$/;
const TEST_FILE =
  /^(?:test|spec)\/(?!.*\b(?:fixtures|dummy)\/|.*helper\.rb$)(?:.*\/)?(?:(?:test|spec)_[^/]*|[^/]*_(?:test|spec))\.rb$/;
const USES_MINITEST = /require[ (]+['"](?:m(?:in|ax)itest|rails\/test_help)|\bMini[tT]est::(?:Test|Spec)\b/;
/** A task by another name is not the one that `rake test` runs. */
const TEST_TASK = /TestTask\.(?:new|create)(?![ (]*(?::|['"])(?!test\b))|^\s*task[ (]+(?::test\b|test:)/m;
const LOAD_FILES =
  'ARGV.shift(ARGV.shift.to_i).each { |file| require "./#{file}" }; require "minitest/autorun"';
/** A suite's style shows in its first files. */
const FILES_SAMPLED = 20;

const inBundle = (site: Site): boolean => findUp(site, 'Gemfile') !== undefined;

export const rspec: Runner = {
  detect: (folder) =>
    folder.paths.some((path) => SPEC_FILE.test(path)) &&
    (folder.paths.includes('.rspec') || !usesMinitest(folder, 'spec')),
  program: (site) => (inBundle(site) ? 'bundle' : 'rspec'),
  install: (site) => (inBundle(site) ? 'gem install bundler' : 'gem install rspec'),
  preflight: requireBundle,
  run: (job) => runRuby(job, rspec, ['rspec', '--no-fail-fast', ...job.check.args]),
};

export const minitest: Runner = {
  detect: (folder) =>
    usesMinitest(folder, 'test') || (usesMinitest(folder, 'spec') && !folder.paths.includes('.rspec')),
  commandWords: ['rake', 'rails'],
  program: (site) => (inBundle(site) ? 'bundle' : 'ruby'),
  install: (site) => (inBundle(site) ? 'gem install bundler' : INSTALL_RUBY),
  preflight: requireBundle,
  run: (job) => runRuby(job, minitest, [...chooseMinitestCommand(job), ...job.check.args]),
};

function usesMinitest({ paths, read }: Folder, folder: string): boolean {
  const own = paths.filter((path) => path.startsWith(`${folder}/`) && path.endsWith('.rb'));
  const tests = own.filter((path) => TEST_FILE.test(path));
  const helpers = own.filter((path) => path.endsWith('helper.rb'));
  return (
    tests.length > 0 &&
    [...helpers, ...tests.slice(0, FILES_SAMPLED)].some((path) => USES_MINITEST.test(read(path) ?? ''))
  );
}

function chooseMinitestCommand({ cwd, check }: Site): string[] {
  if (readStats(join(cwd, 'config/application.rb'))) return ['ruby', 'bin/rails', 'test'];
  if (check.ci?.direct || TEST_TASK.test(readText(join(cwd, 'Rakefile')) ?? '')) return ['rake', 'test'];
  const folder = readStats(join(cwd, 'test')) ? 'test' : 'spec';
  const files = [...filesUnder(cwd, folder)].filter((path) => TEST_FILE.test(path)).sort();
  return ['ruby', '-Ilib', `-I${folder}`, '-e', LOAD_FILES, String(files.length), ...files];
}

async function requireBundle(job: Job): Promise<void> {
  if (!inBundle(job)) return;
  const exit = await job.exec(['bundle', 'check', '--dry-run']);
  if (exit.code === 0) return;
  // A Gemfile that does not load is the change's fault, and fails the run itself.
  if (findLine(exit, /There was an error (?:parsing|while loading)/)) return;
  stopAtMissing(exit, [[/^Your Ruby version is/, 'install the Ruby that the Gemfile asks for']]);
  throw new NotInstalledError(
    "the project's gems are not installed",
    commandIn(job.check.cwd, 'bundle install'),
  );
}

async function runRuby(job: Job, runner: Runner, command: readonly string[]): Promise<RunnerResult> {
  requireProgram(runner, job);
  await requireBundle(job);
  const reports = makeFolder(join(job.tmp, 'reports'));
  const env = {
    B3UBOT_RESULTS: reports,
    RUBYLIB: [packagePath('assets/ruby'), job.env.RUBYLIB].filter(Boolean).join(delimiter),
    RUBYOPT: `-rb3ubot_junit ${job.env.RUBYOPT ?? ''}`,
  };
  const rules: SuiteRules = {
    reports,
    parse: (text) => parseJunit(text, (test, source) => toRubyTest(test, source, job)),
    buildError: /^An error occurred (?:while loading|in an? `)|\((?:Load|Syntax)Error\)$/,
    bailout: /^Interrupted\. Exiting/,
    missing: [
      [
        /^bundler: command not found|is not (?:part of|currently included in) the bundle/,
        commandIn(job.check.cwd, `bundle add ${command[0] === 'ruby' ? job.check.use : command[0]}`),
      ],
      [
        /cannot load such file -- minitest(?:\/autorun)? /,
        inBundle(job) ? 'bundle add minitest' : 'gem install minitest',
      ],
    ],
  };
  let isTestUnit = false;
  const run = await runReportingSuite(job, rules, async () => {
    const exit = await job.exec([...(inBundle(job) ? ['bundle', 'exec'] : []), ...command], { env });
    isTestUnit =
      listFolder(reports).length === 0 && findLine(exit, /^[1-9]\d* tests, .* omissions/) !== undefined;
    return exit;
  });
  // `rake test` may turn out to run test-unit, which writes no report.
  return isTestUnit ? { ...run, report: { kind: 'exit' } } : run;
}

function toRubyTest(test: TestResult, { attributes }: TestCase, site: Site): TestResult {
  const file = findReportedFile(test.file, site);
  const title = (attributes.name ?? '').replace(/:0x[\da-f]+/g, '');
  const message = test.details ? summarize(test.details, /\n\n\S+:\d+|\n\s+\S+:\d+:in /) : test.message;
  return { ...test, id: file ? `${file}::${title}` : title, file, message };
}
