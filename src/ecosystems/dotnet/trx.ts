import type { TestResult } from '../../core/check-result.ts';
import { findReportedFile } from '../command/junit-files.ts';
import type { XmlElement } from '../command/xml.ts';
import { scanXml } from '../command/xml.ts';
import type { Site } from '../runner.ts';

const SKIPPED = /^(?:NotExecuted|Inconclusive|Pending|NotRunnable)$/;
const FRAME = / in (.+):line (\d+)/g;

/** The tests of a TRX report, the one kind that the SDK writes with no further package. */
export function parseTrx(xml: string, site: Site): TestResult[] | undefined {
  const results: XmlElement[] = [];
  const classes = new Map<string | undefined, string>();
  let isFinished = false;
  const isWhole = scanXml(xml, (element, parents) => {
    const { name, attributes } = element;
    if (name === 'UnitTestResult') results.push(element);
    if (name === 'TestMethod')
      classes.set(parents.at(-1)?.attributes.id, attributes.className?.replace(/,.*/, '') ?? '');
    isFinished ||= name === 'ResultSummary';
    return name === 'UnitTestResult';
  });
  if (!isWhole || !isFinished) return undefined;
  // Tests are listed as they finish.
  return results
    .map((result) => toResult(result, classes.get(result.attributes.testId) ?? '', site))
    .sort((a, b) => Number(a.id > b.id) - Number(a.id < b.id));
}

function toResult(result: XmlElement, className: string, site: Site): TestResult {
  const { testName = '', outcome = '' } = result.attributes;
  // xUnit's names start with the class, and those of NUnit and MSTest do not.
  const id = `${className}::${testName.replace(`${className}.`, '')}`;
  if (outcome === 'Passed') return { id, status: 'passed' };
  const [message, trace] = ['Message', 'StackTrace'].map((name) =>
    findText(result, ['Output', 'ErrorInfo', name]),
  );
  if (SKIPPED.test(outcome)) return { id, status: 'skipped', message };
  const place = [...(trace ?? '').matchAll(FRAME)]
    .map(([, path, line]) => ({ file: findReportedFile(path, site), line: Number(line) }))
    .findLast(({ file }) => file);
  return {
    id,
    status: 'failed',
    message: message?.replace(/\s+/g, ' ') ?? outcome,
    details: [message, trace].join('\n').trim(),
    ...place,
  };
}

function findText(element: XmlElement | undefined, [name, ...rest]: readonly string[]): string | undefined {
  return name === undefined
    ? element?.text.trim()
    : findText(
        element?.children.find((child) => child.name === name),
        rest,
      );
}
