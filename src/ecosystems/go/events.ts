import * as z from 'zod/mini';
import type { TestResult } from '../../core/check-result.ts';
import { readLines } from '../../os/lines.ts';
import { Transcript } from '../builds.ts';
import { parseJson } from '../parse.ts';

const text = z.optional(z.string());
const eventSchema = z.object({
  Action: z.string(),
  Package: text,
  Test: text,
  Output: text,
  ImportPath: text,
  FailedBuild: text,
});
type GoEvent = z.infer<typeof eventSchema>;
type GoStatus = TestResult['status'];

export interface GoTest {
  /** Absent if the test started and never ended. */
  status?: GoStatus;
  exited?: boolean;
  output?: Transcript;
}

export interface GoPackage {
  tests: Map<string, GoTest>;
  /** Absent if the test program left without a word. */
  status?: GoStatus;
  /** The `testing` package printed its closing PASS or FAIL. */
  concluded: boolean;
  /** What was printed outside any test. */
  output: Transcript;
  buildErrors?: Transcript;
}

interface GoRun {
  packages: Map<string, GoPackage>;
  /** What the go command said by itself. */
  messages: Transcript;
}

const ENDINGS: Record<string, GoStatus> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const FRAMING = /^\s*(?:=== [A-Z]+ |--- (?:PASS|FAIL|SKIP): |(?:PASS|FAIL)\n$|FAIL\t)/;

/** Reads `go test -json`. `onBuildLine` gets what the go command and the compiler print, never a test's words. */
export function readGoRun(output: string, onBuildLine: (line: string) => void): GoRun {
  const packages = new Map<string, GoPackage>();
  const builds = new Map<string, Transcript>();
  const messages = new Transcript();
  const build = (name: string): Transcript => getOrAdd(builds, name, () => new Transcript());
  const packageNamed = (name: string): GoPackage =>
    getOrAdd(packages, name, () => ({ tests: new Map(), concluded: false, output: new Transcript() }));

  for (const line of readLines(output)) {
    const event = line.startsWith('{"') ? parseJson(line, eventSchema) : undefined;
    if (event?.Package) {
      const current = packageNamed(event.Package);
      if (event.FailedBuild) current.buildErrors = build(event.FailedBuild);
      record(event, current);
    } else {
      const said = event ? (event.Output ?? '') : `${line}\n`;
      onBuildLine(said);
      (event?.ImportPath ? build(event.ImportPath) : messages).add(said);
    }
    // Before Go 1.24 the compiler's errors are plain text, and so is this line.
    const broken = /^FAIL\t(\S+) \[\w+ failed\]/.exec(event?.Output ?? line)?.[1];
    if (broken && !event?.Test) packageNamed(broken).buildErrors ??= messages;
  }
  return { packages, messages };
}

function record({ Action, Package, Test, Output }: GoEvent, current: GoPackage): void {
  const ending = ENDINGS[Action];
  if (Output === 'PASS\n' || Output === 'FAIL\n') current.concluded = true;
  const said = Output === undefined || FRAMING.test(Output) ? '' : Output;
  if (Test === undefined) {
    current.output.add(said);
    current.status = ending ?? current.status;
    return;
  }

  const test = getOrAdd(current.tests, Test, (): GoTest => ({}));
  // When a test ends the process with status 0, the package's own result is given to that test.
  if (said.startsWith(`ok  \t${Package}\t`)) test.exited = true;
  if (test.exited) return;
  if (said) {
    test.output ??= new Transcript();
    test.output.add(said);
  }
  if (ending && test.status !== 'failed') test.status = ending;
  if (test.status === 'passed') test.output = undefined;
}

function getOrAdd<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}
