import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod/mini';
import { LIMITS, sizeText } from '../../model/limits.ts';
import type { TestResult } from '../../model/observation.ts';
import { Fault } from '../../model/problem.ts';
import { firstLine } from '../../model/text.ts';
import { tolerating } from '../../system/errors.ts';

/** A runner's report as text, or `undefined` if it wrote none. */
export function readReport(path: string): string | undefined {
  const size = tolerating(['ENOENT'], () => statSync(path).size);
  if (size === undefined) return undefined;
  if (size > LIMITS.reportBytes) {
    throw new Fault(
      `the test report is larger than ${sizeText(LIMITS.reportBytes)}`,
      'keep what the tests print out of the report, or split the check in b3ubot.yaml',
    );
  }
  return new TextDecoder().decode(readFileSync(path));
}

const text = z.optional(z.string());

/** An element with neither attributes nor children comes as its text alone. */
function elements<Shape extends z.core.$ZodShape>(
  shape: Shape,
): z.ZodMiniType<z.output<z.ZodMiniObject<Shape>>[]> {
  const expand = z.transform((node) => (typeof node === 'string' ? { '#text': node } : node));
  return z._default(z.array(z.pipe(expand, z.object(shape))), []);
}

const notes = elements({ '@message': text, '@type': text, '#text': text });

const casesSchema = elements({
  '@name': text,
  '@classname': text,
  '@file': text,
  '@line': text,
  '@status': text,
  failure: notes,
  error: notes,
  skipped: notes,
  'system-out': notes,
});
type Case = z.infer<typeof casesSchema>[number];

interface Suite {
  '@name'?: string;
  testcase: Case[];
  testsuite: Suite[];
  testsuites: Suite[];
  error: z.infer<typeof notes>;
}

const suitesSchema: z.ZodMiniType<Suite[]> = z.lazy(() =>
  elements({
    '@name': text,
    testcase: casesSchema,
    testsuite: suitesSchema,
    testsuites: suitesSchema,
    error: notes,
  }),
);

/**
 * The tests of a JUnit report, or `undefined` if the text is not a whole one. An id is `classname::name`,
 * or the name alone where the class adds nothing. `file` is as the report gives it.
 */
export async function parseJunit(xml: string): Promise<TestResult[] | undefined> {
  const { XMLParser } = await import('fast-xml-parser');
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    parseTagValue: false,
    htmlEntities: true,
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  try {
    const suites = suitesSchema.parse([parser.parse(xml, true)]);
    const isJunit = suites.some((root) => root.testsuite.length + root.testsuites.length > 0);
    return isJunit ? suites.flatMap(testsIn) : undefined;
  } catch {
    return undefined;
  }
}

function testsIn(suite: Suite): TestResult[] {
  const name = suite['@name'] ?? 'suite';
  return [
    ...suite.error.map((error): TestResult => ({ id: name, kind: 'unloaded', ...failure(error) })),
    ...suite.testcase.map((test) => resultOf(test, name)),
    ...[...suite.testsuites, ...suite.testsuite].flatMap(testsIn),
  ];
}

function resultOf(test: Case, suite: string): TestResult {
  const name = test['@name'] ?? '';
  const group = test['@classname'] ?? suite;
  const id = group === '' || group === name ? name : `${group}::${name}`;
  const known = { id, file: test['@file'], line: Number(test['@line']) || undefined };
  const [trouble] = [...test.failure, ...test.error];
  const [skip] = test.skipped;
  const status = test['@status'] ?? '';

  // node:test gives a failing `todo` both a failure and a skip.
  const isExcused = skip?.['@type'] === 'todo';
  if ((trouble && !isExcused) || status.startsWith('fail')) {
    return { ...known, ...failure({ '#text': test['system-out'][0]?.['#text'], ...trouble }) };
  }
  if (!skip && !/^(disabled|notrun|skipped)$/.test(status)) return { ...known, status: 'passed' };
  return { ...known, status: 'skipped', message: skip?.['@message'] };
}

function failure(note: z.infer<typeof notes>[number]): Pick<TestResult, 'status' | 'message' | 'details'> {
  const details = note['#text'];
  return { status: 'failed', message: firstLine(note['@message'] || details || 'failed'), details };
}
