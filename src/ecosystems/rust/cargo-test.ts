import { dirname, join } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { readStats, readText } from '../../os/files.ts';
import { anyBackdated, sourcesUnder } from '../builds.ts';
import { isTable, parseToml, toList } from '../parse.ts';
import { leadsTo } from '../paths.ts';
import type { Exit, Folder, Job, NestedCheck, Runner, RunnerResult } from '../runner.ts';
import { type Artifact, type CargoBuild, INSTALL_RUST, readBuild } from './build.ts';
import { readPrograms } from './libtest.ts';
import { readProgramResults } from './results.ts';

/** The output is parsed, so neither a flag nor a cargo config may reshape it. */
const PLAIN_OUTPUT = { CARGO_TERM_COLOR: 'never', CARGO_TERM_QUIET: 'false', CARGO_TERM_VERBOSE: 'false' };
const RESHAPES_OUTPUT = /^(?:-q|--quiet|-v+|--verbose)$/;
const CHOOSES_PACKAGES = /^(?:-p|--package|--workspace|--all$|--manifest-path)/;
const CHOOSES_BUILD_FOLDER = /^--(?:profile|target|target-dir|manifest-path)(?:=|$)/;

export const cargoTest: Runner = {
  detect: hasTests,
  covers: (outer, nested) => nested.name === 'cargo_test' && isMember(outer, nested),
  commandWords: ['cargo'],
  program: () => 'cargo',
  install: () => INSTALL_RUST,
  runsTestsAlone: true,

  async run(job: Job): Promise<RunnerResult> {
    const { flags, testFlags } = chooseArguments(job);
    const { code, artifacts, failures } = await buildAfresh(job, ['test', '--no-run'], flags);
    if (code !== 0) return { exitCode: code, report: { kind: 'tests', tests: failures, bailed: true } };

    const filter = job.only?.every(isFilterable) ? ['--exact', ...job.only.map(({ name = '' }) => name)] : [];
    const harnessFlags = [...new Set(filter)].filter((flag) => !testFlags.includes(flag));
    const exit = await cargo(job, ['test', '--no-fail-fast', ...flags, '--', ...testFlags, ...harnessFlags]);
    const results = readPrograms(exit.output).map((program) => readProgramResults(program, artifacts, job));
    const tests = results.flatMap((result) => result.tests);
    const problem = results.find((result) => result.problem)?.problem;
    return { exitCode: exit.code, report: { kind: 'tests', tests, problem } };
  },
};

export function isMember(outer: Folder, { path, folder }: NestedCheck): boolean {
  const [workspace, own] = [outer, folder].map(({ read }) => parseToml(read('Cargo.toml')).workspace);
  return isTable(workspace) && own === undefined && !leadsTo(toList(workspace.exclude), path);
}

function hasTests({ paths, read }: Folder): boolean {
  const holdsTests = (path: string): boolean =>
    /(?:^|\/)tests\//.test(path) ||
    /#\[(?:\w+::)*test\b|^\s*\/\/[/!] ?```(?:rust)?\s*$/m.test(read(path) ?? '');
  return paths.includes('Cargo.toml') && paths.some((path) => path.endsWith('.rs') && holdsTests(path));
}

/** A doctest's own name holds its line, so it has none here. */
function isFilterable({ name }: TestResult): boolean {
  return name !== undefined && !name.includes(' ');
}

function chooseArguments({ check, cwd }: Job): { flags: string[]; testFlags: string[] } {
  const args = check.args.filter((arg) => !RESHAPES_OUTPUT.test(arg) && arg !== '--no-fail-fast');
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const flags = args.slice(0, end);
  // By itself cargo leaves out the members of a workspace whose root is a package too.
  const { workspace } = parseToml(readText(join(cwd, 'Cargo.toml')));
  const hasMembers = isTable(workspace) && !('default-members' in workspace);
  if (hasMembers && !flags.some((flag) => CHOOSES_PACKAGES.test(flag))) flags.unshift('--workspace');
  return { flags, testFlags: args.slice(end + 1) };
}

/** Builds, and again if cargo reused what it made from source that has been replaced since. */
export async function buildAfresh(
  job: Job,
  command: readonly string[],
  flags: readonly string[],
): Promise<CargoBuild> {
  const targets = flags.map((flag) => (flag === '--doc' ? '--lib' : flag));
  const build = async (): Promise<CargoBuild> =>
    readBuild(await cargo(job, [...command, '--message-format=json', ...targets]), job);

  const first = await build();
  const stale = stalePackages(first.artifacts);
  if (stale.length === 0) return first;
  const where = flags.filter(
    (flag, at) =>
      /^(?:--release|-r|--offline|--frozen)$/.test(flag) ||
      CHOOSES_BUILD_FOLDER.test(flag) ||
      (CHOOSES_BUILD_FOLDER.test(flags[at - 1] ?? '') && !flags[at - 1]?.includes('=')),
  );
  const cleaned = await cargo(job, ['clean', ...where, ...stale.flatMap((id) => ['--package', id])]);
  return cleaned.code === 0 ? build() : readBuild(cleaned, job);
}

function stalePackages(artifacts: readonly Artifact[]): string[] {
  const builds = new Map<string, { folder: string; times: number[] }>();
  for (const { package_id, manifest_path, filenames } of artifacts.filter(({ fresh }) => fresh)) {
    const { times = [] } = builds.get(package_id) ?? {};
    times.push(...filenames.flatMap((file) => readStats(file)?.mtimeMs ?? []));
    builds.set(package_id, { folder: dirname(manifest_path), times });
  }
  return [...builds]
    .filter(([, { folder, times }]) => anyBackdated(sourcesUnder(folder), times))
    .map(([id]) => id);
}

/** A copy builds in a folder of its own: in the workspace's it would find, and spoil, the other tree's binaries. */
function cargo(job: Job, args: readonly string[]): Promise<Exit> {
  const target = join(job.cache, 'target');
  const folders =
    job.root === job.workspace ? undefined : { CARGO_TARGET_DIR: target, CARGO_BUILD_BUILD_DIR: target };
  return job.exec(['cargo', ...args], { env: { ...PLAIN_OUTPUT, ...folders } });
}
