import { basename, dirname, join, resolve } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { isWithin, listFolder, readText } from '../../os/files.ts';
import { findUp, fromRoot } from '../paths.ts';
import type { Site } from '../runner.ts';
import type { GoPackage, GoTest } from './events.ts';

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
