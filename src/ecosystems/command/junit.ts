import { readFileSync, statSync } from 'node:fs';
import type { TestResult } from '../../core/check-result.ts';
import { EnvironmentError, tolerating } from '../../core/errors.ts';
import { LIMITS, sizeText } from '../../core/limits.ts';
import { firstLine } from '../../core/text.ts';
import { scanXml, type XmlElement } from './xml.ts';

/** A runner's report as text, or `undefined` if it wrote none. */
export function readReport(path: string): string | undefined {
  const size = tolerating(['ENOENT'], () => statSync(path).size);
  if (size === undefined) return undefined;
  if (size > LIMITS.reportBytes) {
    throw new EnvironmentError(
      `the test report is larger than ${sizeText(LIMITS.reportBytes)}`,
      'keep what the tests print out of the report, or split the check in b3ubot.yaml',
    );
  }
  return new TextDecoder().decode(readFileSync(path));
}

/** Reports that a script prints have them. In CDATA they are legal, and stay. */
const BARE_AMPERSAND = /<!\[CDATA\[[\s\S]*?(?:\]\]>|$)|&(?!#?\w+;)/g;
const SUITE = /^testsuites?$/;
/** How Surefire, and Gradle with `mergeReruns`, list the failed tries of a test that then passed. */
const FAILED_TRY = ['flakyFailure', 'flakyError'];

/** What a report says of a test, for a runner that has its own way to name one. */
export interface TestCase {
  attributes: Readonly<Record<string, string | undefined>>;
  /** The names of the suites around it, the outermost first. */
  suites: string[];
}

/**
 * The tests of a JUnit report, or `undefined` if the text is not a whole one. An id is `classname::name`,
 * or the name alone where the class adds nothing. `file` is as the report gives it.
 */
export function parseJunit(
  xml: string,
  adapt: (test: TestResult, source: TestCase) => TestResult = (test) => test,
): TestResult[] | undefined {
  const tests: TestResult[] = [];
  let isJunit = false;
  const isWhole = scanXml(
    xml.replace(BARE_AMPERSAND, (found) => (found === '&' ? '&amp;' : found)),
    (element, parents) => {
      const parent = parents.at(-1);
      if (!parent) isJunit ||= SUITE.test(element.name);
      if (!parent || !SUITE.test(parent.name)) return false;
      const suite = parent.attributes.name ?? 'suite';
      const suites = parents.flatMap(
        ({ name, attributes }) => (name === 'testsuite' && attributes.name) || [],
      );
      if (element.name === 'testcase')
        tests.push(adapt(toResult(element, suite), { attributes: element.attributes, suites }));
      if (element.name === 'error') tests.push({ id: suite, kind: 'unloaded', ...failure(element) });
      return true;
    },
  );
  return isWhole && isJunit ? tests : undefined;
}

function toResult({ attributes, children }: XmlElement, suite: string): TestResult {
  const { name = '', classname: group = suite, file, line, status = '' } = attributes;
  const child = (...names: string[]): XmlElement | undefined =>
    children.find((each) => names.includes(each.name));
  const id = group === '' || group === name ? name : `${group}::${name}`;
  const known = { id, file, line: Number(line) || undefined };
  const trouble = child('failure') ?? child('error');
  const skip = child('skipped');

  // node:test gives a failing `todo` both a failure and a skip.
  const isExcused = skip?.attributes.type === 'todo';
  if ((trouble && !isExcused) || status.startsWith('fail'))
    return { ...known, ...failure(trouble, child('system-out')) };
  if (skip || /^(disabled|notrun|skipped)$/.test(status))
    return { ...known, status: 'skipped', message: skip?.attributes.message };
  const failedTry = child(...FAILED_TRY);
  return { ...known, ...(failedTry && { ...failure(failedTry), retried: true }), status: 'passed' };
}

function failure(note?: XmlElement, output?: XmlElement): Pick<TestResult, 'status' | 'message' | 'details'> {
  const details = note?.text.trim() || output?.text.trim() || undefined;
  return { status: 'failed', message: firstLine(note?.attributes.message || details || 'failed'), details };
}
