import { relative, resolve } from 'node:path';
import { Parser, type Result } from 'tap-parser';
import type { Report, TestResult } from '../../core/check-result.ts';
import { readBlocks } from '../../os/lines.ts';
import type { Location } from '../paths.ts';

const VERSION = /^TAP version \d+$/i;
const PLAN = /^1\.\.\d+(?:\s+#.*)?$/;
const POINT = /^(?:not )?ok \d+\b/;
/** What belongs to TAP. The rest is whatever the tests printed. */
const TAP_LINE = /^(?:TAP version|(?:not )?ok\b|1\.\.\d|#|Bail out!| {2}).*/gim;
const FRAME = /(?:file:\/\/)?([^\s(]+):(\d+):\d+/g;
const LONGEST_LINE = 2000;
const MOST_TESTS = 200_000;

interface TapReading {
  tests: TestResult[];
  problem?: string;
  bailed?: boolean;
}

/** The TAP in a script's output, which may hold several streams among other text. */
export function readTap(output: string, place: Location): Report {
  const reading: TapReading = { tests: [] };
  let parser: Parser | undefined;
  let planned = false;
  let certain = false;
  const close = (): void => {
    parser?.end();
    if (parser && !planned && !reading.bailed) reading.problem = 'the TAP output ends with no plan';
    [parser, planned] = [undefined, false];
  };

  for (const line of tapLines(output)) {
    const isPlan = PLAN.test(line);
    const opens =
      VERSION.test(line) || (planned && (isPlan || /^(?:not )?ok 1\b/.test(line)) && !!parser?.count);
    if (opens) close();
    if (opens || isPlan || POINT.test(line)) parser ??= listen(new Parser(), [], reading, place);
    planned ||= isPlan;
    certain ||= isPlan || VERSION.test(line);
    parser?.write(`${line.slice(0, LONGEST_LINE)}\n`);
    if (reading.tests.length > MOST_TESTS) return { kind: 'exit' };
  }
  close();
  const failed = reading.tests.some((test) => test.status === 'failed');
  return certain || failed ? { kind: 'tests', ...reading } : { kind: 'exit' };
}

function* tapLines(output: string): Generator<string> {
  for (const block of readBlocks(output)) yield* block.match(TAP_LINE) ?? [];
}

function listen(parser: Parser, suites: readonly string[], reading: TapReading, place: Location): Parser {
  // tape names a test in a comment, and then numbers its assertions.
  let heading: string[] = [];
  let failuresBefore = 0;
  let failures = 0;
  let closesSubtests = false;
  parser.on('comment', (comment: string) => {
    if (comment.startsWith('# Subtest')) return;
    const [, skip, title = ''] = /^#\s*(SKIP )?(.*)/.exec(comment) ?? [];
    heading = [title];
    if (skip) reading.tests.push({ id: [...suites, title].join(' > '), status: 'skipped' });
  });
  parser.on('child', (child: Parser) => {
    heading = [];
    failuresBefore = failures;
    listen(child, [...suites, child.name], reading, place);
    child.on('complete', () => {
      closesSubtests = child.count > 0;
      failures += child.fail;
    });
  });
  parser.on('assert', (result: Result) => {
    const saysMore = !closesSubtests || (!result.ok && failures === failuresBefore);
    if (saysMore) reading.tests.push(toTest(result, [...suites, ...heading], place));
    closesSubtests = false;
  });
  parser.on('bailout', (reason: string) => {
    if (reading.tests.some((test) => test.status === 'failed')) reading.bailed = true;
    else reading.problem = `the tests bailed out: ${reason}`;
  });
  parser.on('complete', ({ count, plan }) => {
    if (plan.end === null || reading.bailed || count === plan.end) return;
    reading.problem = `the TAP output plans ${plan.end} tests and holds ${count}`;
  });
  return parser;
}

function toTest(
  { ok, name, skip, todo, diag }: Result,
  suites: readonly string[],
  place: Location,
): TestResult {
  const id = [...suites, name || 'unnamed'].join(' > ');
  if (skip || todo) return { id, status: 'skipped' };
  if (ok) return { id, status: 'passed' };

  const facts = Object.entries(diag ?? {}).map(([key, value]) => [key, asText(value)] as const);
  const { message, error, expected, actual, at, location } = Object.fromEntries(facts);
  const values = expected === undefined ? undefined : `expected ${expected}, got ${actual}`;
  const frames = [...(at ?? location ?? '').matchAll(FRAME)];
  const [, path, line] = frames.find(([frame]) => !/node_modules|^node:/.test(frame)) ?? [];
  return {
    id,
    status: 'failed',
    file: path && relative(place.root, locate(path, place)),
    line: line ? Number(line) : undefined,
    message: message || error || values || name,
    details: facts.map(([key, value]) => `${key}: ${value}`).join('\n'),
  };
}

/** tape writes a path from its own folder, yet with a slash in front. */
function locate(path: string, { root, cwd }: Location): string {
  return path.startsWith(`${root}/`) ? path : resolve(cwd, path.replace(/^\//, ''));
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}
