import { basename, dirname, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import type { TestResult } from '../../core/check-result.ts';
import { isWithin, listFolder, readText } from '../../os/files.ts';
import { readLines } from '../../os/lines.ts';
import { Transcript } from '../builds.ts';
import { parseJson } from '../parse.ts';
import { findUp, fromRoot } from '../paths.ts';
import type { Site } from '../runner.ts';

type TestLocation = Pick<TestResult, 'file' | 'line'>;

interface PackageResults {
  tests: TestResult[];
  problem?: string;
}

const PANIC = /^(?:panic|fatal error): .*/m;
const COMPLAINT = /want|got|expect|error|fail|should|mismatch/i;

export function readPackageResults(importPath: string, run: GoPackage, site: Site): PackageResults {
  const path = findPackageFolder(importPath, site);
  const folder = path === undefined ? importPath : fromRoot(site, path);
  if (run.buildErrors) return { tests: [unloaded(folder, String(run.buildErrors), site)] };

  const declared = path === undefined ? new Map<string, TestLocation>() : readDeclaredTests(path, site);
  const known = (name: string): Pick<TestResult, 'id' | 'name'> & TestLocation => ({
    id: folder === '.' ? name : `${folder}::${name}`,
    name,
    ...declared.get(name.replace(/\/.*/, '')),
  });
  const tests = [...run.tests]
    .filter(([name, test]) => test.status !== undefined || !name.startsWith('Benchmark'))
    .map(([name, test]) => toTestResult(known(name), test, run));

  if (run.status === 'failed' && !tests.some((test) => test.status === 'failed')) {
    tests.push(unloaded(folder, String(run.output), site));
  } else if (run.status === 'passed' && !run.concluded && tests.length === 0 && declared.delete('TestMain')) {
    const message = 'TestMain left before it ran the tests';
    return { tests: [...declared.keys()].map((name) => ({ ...known(name), status: 'skipped', message })) };
  } else if (run.status !== 'skipped' && !run.concluded) {
    return { tests, problem: `the test program of ${importPath} ended before all its tests had run` };
  }
  return { tests };
}

export function unloaded(folder: string, details: string, site: Site): TestResult {
  const [, name, line, error] = /^(?:vet: )?(\S*(?:\.go|go\.mod)):(\d+)(?::\d+)?: (.*)/m.exec(details) ?? [];
  const path = name && resolve(site.cwd, name);
  const place = path && isWithin(site.root, path) ? { file: fromRoot(site, path), line: Number(line) } : {};
  const message =
    PANIC.exec(details)?.[0] ?? error ?? (details.replace(/^#.*/gm, '') || 'the package failed');
  return { id: folder, kind: 'unloaded', status: 'failed', message, details, ...place };
}

function toTestResult(
  known: Pick<TestResult, 'id' | 'name'> & TestLocation,
  test: GoTest,
  run: GoPackage,
): TestResult {
  if (test.status === 'passed') return { ...known, status: 'passed' };
  const details = String(test.output ?? '');
  const logged = [...details.matchAll(/^\s*(\S+\.go):(\d+): ?(.*)/gm)];
  const [, file, line, said] =
    logged.find(([, , , words = '']) => COMPLAINT.test(words)) ?? logged.at(-1) ?? [];
  if (test.status === 'skipped') return { ...known, status: 'skipped', message: logged.at(-1)?.[3] };

  const failedPart = [...run.tests].find(
    ([name, { status }]) => status === 'failed' && name.startsWith(`${known.name}/`),
  );
  const message =
    PANIC.exec(details)?.[0] ??
    (test.status === undefined ? 'the test program ended during this test' : undefined) ??
    (failedPart && `${failedPart[0]} failed`) ??
    /^\s+Error:\s+(.*(?:\n\s+(?:expected|actual) *:.*)*)/m.exec(details)?.[1]?.replace(/\s+/g, ' ') ??
    (said || details.replace(/\s+/g, ' ') || 'failed');
  const isInItsFile = file !== undefined && basename(file) === basename(known.file ?? '');
  return { ...known, status: 'failed', message, details, ...(isInItsFile && { line: Number(line) }) };
}

function findPackageFolder(importPath: string, site: Site): string | undefined {
  const manifest = findUp(site, 'go.mod');
  const module = manifest && /^\s*module\s+"?([^\s"]+)/m.exec(readText(manifest) ?? '')?.[1];
  if (!manifest || !module || !`${importPath}/`.startsWith(`${module}/`)) return undefined;
  return join(dirname(manifest), importPath.slice(module.length));
}

/** The events name no file, so the tests are looked up in the package's source. */
function readDeclaredTests(folder: string, site: Site): Map<string, TestLocation> {
  const declared = new Map<string, TestLocation>();
  for (const { name } of listFolder(folder).filter((entry) => entry.name.endsWith('_test.go'))) {
    const path = join(folder, name);
    for (const [at, line] of (readText(path) ?? '').split('\n').entries()) {
      const test = /^func ((?:Test|Example|Fuzz)[^\s(]*)\(/.exec(line)?.[1];
      if (test) declared.set(test, { file: fromRoot(site, path), line: at + 1 });
    }
  }
  return declared;
}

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
