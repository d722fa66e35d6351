import { join } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { readStats, readText } from '../../os/files.ts';
import { requireProgram } from '../builds.ts';
import type { TestCase } from '../command/junit.ts';
import { parseJunit } from '../command/junit.ts';
import { findReportedFile } from '../command/junit-files.ts';
import type { SuiteRules } from '../command/suite.ts';
import { runReportingSuite, summarize } from '../command/suite.ts';
import { commandIn, findUp, foldersUp } from '../paths.ts';
import type { Runner, Site } from '../runner.ts';

const CONFIGS = ['phpunit.xml', 'phpunit.xml.dist', 'phpunit.dist.xml'];
const OWN_COPY = 'vendor/bin/phpunit';
const DECLARED = /"(?:phpunit\/phpunit|orchestra\/testbench)"\s*:/;
const STOPS_EARLY = /stopOn(?:Failure|Error|Defect)="true"|--stop-on-/;
/** PHPUnit 9 reports a test that asserts nothing as an error, though it passes unless `failOnRisky` is set. */
const RISKY =
  /<error type="PHPUnit\\Framework\\(?:RiskyTest|Output|UnintentionallyCoveredCode|MissingCoversAnnotation)\w*">[^<]*<\/error>/g;

function isDeclared(site: Site): boolean {
  return foldersUp(site).some((folder) => DECLARED.test(readText(join(folder, 'composer.json')) ?? ''));
}

export const phpunit: Runner = {
  detect({ paths, read }) {
    // Pest has the same settings, and tests that PHPUnit refuses.
    if (/"pestphp\/pest"\s*:/.test(read('composer.json') ?? '')) return false;
    return (
      CONFIGS.some((name) => paths.includes(name)) ||
      paths.some((path) => /^tests?\/.*Test\.php$/.test(path) && /TestCase/.test(read(path) ?? ''))
    );
  },
  /** One on `PATH` serves only a project that asks for no version of its own. */
  program: (site) => findUp(site, OWN_COPY) ?? (isDeclared(site) ? join(site.cwd, OWN_COPY) : 'phpunit'),
  install: (site) =>
    commandIn(
      site.check.cwd,
      isDeclared(site) ? 'composer install' : 'composer require --dev phpunit/phpunit',
    ),

  async run(job) {
    const { args, cwd } = job.check;
    const program = requireProgram(phpunit, job);
    const config = CONFIGS.map((name) => readText(join(job.cwd, name))).find(Boolean);
    const needsPath = !config?.includes('<testsuite') && args.every((arg) => arg.startsWith('-'));
    const folder = needsPath
      ? ['tests', 'test'].filter((name) => readStats(join(job.cwd, name))).slice(0, 1)
      : [];
    const reports = join(job.tmp, 'junit.xml');
    const rules: SuiteRules = {
      reports,
      parse: (text) => parseJunit(text.replace(RISKY, ''), (test, source) => toPhpTest(test, source, job)),
      bailout: STOPS_EARLY.test(`${config} ${args}`) ? /^Tests: / : undefined,
      missing: [
        [
          /(?:Failed opening|Cannot open|Could not read).*vendor\/autoload\.php/,
          commandIn(cwd, 'composer install'),
        ],
        [
          /env: .php.: No such file|PHPUnit requires|dependencies require a PHP version/,
          'install the PHP, and the extensions, that composer.json asks for',
        ],
      ],
    };
    return runReportingSuite(job, rules, () =>
      job.exec([program, '--do-not-cache-result', '--log-junit', reports, ...args, ...folder]),
    );
  },
};

function toPhpTest(test: TestResult, { attributes }: TestCase, site: Site): TestResult {
  const id = attributes.class ? `${attributes.class}::${attributes.name}` : test.id;
  // A failure's text starts with the name of its test.
  const message = test.details ? summarize(test.details.replace(/^.*::.*\n/, ''), /\n\n\//) : test.message;
  return { ...test, id, file: findReportedFile(test.file, site), message };
}
