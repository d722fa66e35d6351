import { basename, dirname, join } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { readStats, readText } from '../../os/files.ts';
import type { SettingsTable } from '../parse.ts';
import { isTable, parseToml } from '../parse.ts';
import { fromRoot } from '../paths.ts';
import type { Site } from '../runner.ts';
import { type Artifact, sourceFile } from './build.ts';
import type { RustTest, TestProgram } from './libtest.ts';

type TestIdentity = Omit<TestResult, 'status'>;

const DOCTEST = /^(.+?) - (.*?) ?\(line (\d+)\)$/;

export function readProgramResults(
  program: TestProgram,
  artifacts: readonly Artifact[],
  site: Site,
): { tests: TestResult[]; problem?: string } {
  const artifact = artifacts.find(({ executable, target }) =>
    program.isDoc
      ? target.name.replaceAll('-', '_') === program.subject.replaceAll('-', '_')
      : basename(executable ?? '') === basename(program.subject),
  );
  const folder = artifact ? dirname(artifact.manifest_path) : site.cwd;
  const root = artifact?.target.src_path ?? join(folder, basename(program.subject).replace(/-\w+$/, ''));
  const kind = artifact?.target.kind.includes('test') && !program.isDoc ? undefined : ('inline' as const);
  const whole = { id: fromRoot(site, root), file: fromRoot(site, root), kind };
  const details = String(program.output);

  if (program.announced === undefined && !program.isDoc && artifact && hasOwnHarness(artifact)) {
    return { tests: [program.failed ? failure(whole, details) : { ...whole, status: 'passed' }] };
  }

  const isWhole = program.announced === program.concluded;
  const tests = [...program.tests]
    .sort(([one], [other]) => one.localeCompare(other, 'en', { numeric: true }))
    .map(([name, test]) => {
      const identity = program.isDoc
        ? doctest(name, folder, site)
        : { id: `${whole.id}::${name}`, name, kind, file: fromRoot(site, moduleFile(root, name)) };
      return toTestResult(identity, test, isWhole, details);
    });
  if (program.failed && !tests.some((test) => test.status === 'failed')) {
    tests.push({ ...failure(whole, details), kind: 'unloaded' });
  }
  return {
    tests,
    problem: isWhole ? undefined : `the tests of ${whole.id} ended with no \`test result:\` line`,
  };
}

/** Such a program lists no tests, so it counts as one. */
function hasOwnHarness({ manifest_path, target }: Artifact): boolean {
  const manifest = parseToml(readText(manifest_path));
  const declared = target.kind.flatMap((kind) => cargoTargets(manifest, kind));
  return declared.some(
    ({ name, harness }) => harness === false && (target.kind.includes('lib') || name === target.name),
  );
}

/** The tables of one kind of target, such as `bin`, in a Cargo.toml. */
export function cargoTargets(manifest: SettingsTable, kind: string): SettingsTable[] {
  return [manifest[kind]].flat().filter(isTable);
}

function toTestResult(
  identity: TestIdentity,
  test: RustTest,
  isWhole: boolean,
  uncaptured: string,
): TestResult {
  if (test.status === 'failed') return failure(identity, String(test.output ?? uncaptured));
  if (test.status || isWhole) return { ...identity, status: test.status ?? 'passed' };
  return {
    ...identity,
    status: 'failed',
    message: 'the test program ended during this test',
    details: uncaptured,
  };
}

function failure(identity: TestIdentity, output: string): TestResult {
  const details = output.replace(/^note: run with `RUST_BACKTRACE.*/gm, '').trim();
  const [, file, line, said] =
    /panicked at (.+?):(\d+):\d+:\n(.*(?:\n +(?:left|right): .*)*)/.exec(details) ?? [];
  const stated = /^(?:[eE]rror(?!: test failed)|note: test did not|thread .*(?:overflowed|panicked)).*/m;
  const message = said?.replace(/\n +/g, ', ') ?? stated.exec(details)?.[0] ?? (details || 'failed');
  const isInItsFile = identity.line === undefined && file !== undefined && identity.file?.endsWith(file);
  return { ...identity, status: 'failed', message, details, ...(isInItsFile && { line: Number(line) }) };
}

/** The line stays out of the id. Several examples on one item are told apart by their order. */
function doctest(name: string, folder: string, site: Site): TestIdentity {
  const [, named = name, item, line] = DOCTEST.exec(name) ?? [];
  const file = sourceFile(named, folder, site) ?? named;
  return { id: `${file} - ${item || 'module'}`, kind: 'inline', file, line: Number(line) || undefined };
}

/** Follows a test's module path from the crate's root file for as long as the modules are files. */
function moduleFile(root: string, name: string): string {
  let [file, folder] = [root, dirname(root)];
  for (const module of name.split('::').slice(0, -1)) {
    folder = join(folder, module);
    const found = [`${folder}.rs`, join(folder, 'mod.rs')].find(readStats);
    if (!found) break;
    file = found;
  }
  return file;
}
