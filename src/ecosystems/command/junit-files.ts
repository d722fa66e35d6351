import { statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import type { Report, TestResult } from '../../core/check-result.ts';
import { isWithin, listFolder, readStats } from '../../os/files.ts';
import type { Site } from '../runner.ts';
import { parseJunit, readReport } from './junit.ts';

const NEVER_SEARCHED = new Set(['.git', 'node_modules', '.venv', 'venv']);

/** Notes the reports that exist now, and gives a lister of those written from now on. */
export function watchFiles(cwd: string, pattern: string): () => string[] {
  const stale = new Set(filesMatching(cwd, pattern).map(readVersion));
  return () => filesMatching(cwd, pattern).filter((path) => !stale.has(readVersion(path)));
}

/** The same, with a reader of their tests. */
export function watchReports(site: Site, pattern: string): (exitCode: number) => Report {
  const listFresh = watchFiles(site.cwd, pattern);
  return (exitCode) => {
    const fresh = listFresh();
    let tests: TestResult[] = [];
    let problem = fresh.length === 0 ? `this run wrote no report at ${pattern}` : undefined;
    for (const path of fresh) {
      const listed = parseJunit(readReport(path) ?? '');
      if (listed)
        tests = tests.concat(listed.map((test) => ({ ...test, file: findReportedFile(test.file, site) })));
      else problem ??= `${relative(site.root, path)} is not a whole JUnit report`;
    }
    return { kind: 'tests', tests: exitCode === 0 ? withRetriesMerged(tests) : tests, problem };
  };
}

/** Gradle's retry plugin lists each try as a test, and lets the build pass if the last try did. */
export function withRetriesMerged(tests: readonly TestResult[]): TestResult[] {
  const failedTries = new Map<string, TestResult[]>();
  const merged = new Set<TestResult>();
  for (const test of tests) {
    const tries = failedTries.get(test.id) ?? [];
    if (test.status === 'failed') {
      tries.push(test);
      failedTries.set(test.id, tries);
    }
    const isRetry = test.status === 'passed' && tries.length > 0;
    merged.add(isRetry ? { ...test, ...tries[0], status: 'passed', retried: true } : test);
    if (isRetry) for (const failed of tries.splice(0)) merged.delete(failed);
  }
  return [...merged];
}

function readVersion(path: string): string {
  const { ino, size, ctimeNs } = statSync(path, { bigint: true });
  return [path, ino, size, ctimeNs].join(':');
}

/** A folder stands for the XML files in it. */
function filesMatching(cwd: string, pattern: string): string[] {
  const { base, glob } = picomatch.scan(pattern);
  const start = resolve(cwd, base);
  if (readStats(start)?.isFile()) return glob ? [] : [start];
  const matches = picomatch(glob || '*.xml', { dot: true });
  const depth = glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length;
  return filesUnder(start, depth)
    .filter((path) => matches(relative(start, path)))
    .sort();
}

function filesUnder(folder: string, depth: number): string[] {
  return listFolder(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isFile()) return [path];
    return entry.isDirectory() && depth > 1 && !NEVER_SEARCHED.has(entry.name)
      ? filesUnder(path, depth - 1)
      : [];
  });
}

/** The path from the root of a file that a tool names, if the tree has it. */
export function findReportedFile(file: string | undefined, { cwd, root }: Site): string | undefined {
  if (!file || file.includes('\0')) return undefined;
  const path = [resolve(cwd, file), resolve(root, file)].find(
    (path) => isWithin(root, path) && readStats(path),
  );
  return path && relative(root, path);
}
