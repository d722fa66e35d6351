import { join } from 'node:path';
import { INSTALL_A_COMPILER, type Obstacle, stopAtObstacle } from '../builds.ts';
import { commandIn } from '../paths.ts';
import type { Folder, Job, Runner, RunnerResult, Site } from '../runner.ts';
import { declarePackages, GO_SOURCE, hasPlainFlags, packageOf } from './packages.ts';
import { readGoRun, readPackageResults, unloaded } from './results.ts';

export const INSTALL_GO = 'install the Go that go.mod asks for, from https://go.dev/dl';
const PACKAGE_PATTERN = /^\.\.?(?:\/[^.]*)?$|\.\.\.$/;

export const goTest: Runner = {
  detect: hasOwnTests,
  commandWords: ['go', 'gotestsum'],
  program: () => 'go',
  install: () => INSTALL_GO,
  runsTestsAlone: true,
  partOf: packageOf,
  statMatters: GO_SOURCE,

  async run(job: Job): Promise<RunnerResult> {
    const { args } = job.check;
    const owning = await declarePackages(job, [...defaultPackages(args), ...args.filter(isPackagePattern)]);
    const { code, output } = await job.exec([
      'go',
      'test',
      '-json',
      '-count=1',
      ...owning,
      ...selection(job),
    ]);
    const obstacles = code === 0 ? [] : goObstacles(job);
    const { packages, messages } = readGoRun(output, (line) => stopAtObstacle(line, obstacles));

    const results = [...packages].map(([importPath, run]) => readPackageResults(importPath, run, job));
    const tests = results.flatMap((result) => result.tests);
    if (code !== 0 && packages.size === 0 && !String(messages).includes('matched no packages')) {
      tests.push(unloaded(job.check.cwd, String(messages), job));
    }
    const problem = results.find((result) => result.problem)?.problem;
    const bailed = code !== 0 && args.some((arg) => /^--?failfast/.test(arg));
    return { exitCode: code, report: { kind: 'tests', tests, problem, bailed } };
  },
};

function hasOwnTests({ paths }: Folder): boolean {
  const otherModules = paths.filter((path) => path.endsWith('/go.mod')).map((path) => path.slice(0, -6));
  const isOwn = (path: string): boolean =>
    !/(?:^|\/)(?:vendor\/|testdata\/|[._])/.test(path) &&
    !otherModules.some((other) => path.startsWith(other));
  return paths.includes('go.mod') && paths.some((path) => path.endsWith('_test.go') && isOwn(path));
}

/** The packages, the check's own flags, and a filter that overrides theirs. What follows `-args` stays last. */
function selection({ check, only, parts, root }: Job): string[] {
  const folders = parts ?? (only?.every(({ file }) => file) ? [...new Set(only.map(packageOf))] : []);
  const isNarrowed = folders.length > 0 && hasPlainFlags(check.args);
  const args = isNarrowed ? check.args.filter((arg) => !isPackagePattern(arg)) : check.args;
  const packages = isNarrowed ? folders.map((folder) => join(root, folder)) : defaultPackages(args);
  const canFilter = only?.length && only.every((test) => test.kind !== 'unloaded');
  const names = new Set(only?.map((test) => test.name?.replace(/\/.*/, '')));
  const filter = canFilter ? [`-run=^(${[...names].join('|')})$`] : [];
  const end = args.includes('-args') ? args.indexOf('-args') : args.length;
  return [...packages, ...args.slice(0, end), ...filter, ...args.slice(end)];
}

export function goObstacles(site: Site): Obstacle[] {
  const type = (command: string): string => commandIn(site.check.cwd, command);
  return [
    [/requires go >= |^go: download go\d|^compile: version .* does not match/, INSTALL_GO],
    [/missing go\.sum entry|updates to go\.mod needed/, type('go mod tidy')],
    [/inconsistent vendoring/, type('go mod vendor')],
    [
      /module lookup disabled|\b(?:Get|reading) "?https?:|dial tcp|unknown revision|git ls-remote|checksum mismatch/,
      type('go mod download'),
    ],
    [/replacement directory .* does not exist/, 'put the module there, or correct `replace` in go.mod'],
    [/C compiler .* not found/, INSTALL_A_COMPILER],
    // Go turns cgo off where it finds no compiler, and some builds of Go never turn it on.
    [/requires cgo/, `set CGO_ENABLED=1, and if you have none, ${INSTALL_A_COMPILER}`],
    [/pkg-config search path|"pkg-config": executable file/, 'install pkg-config and the library it names'],
    [/go\.mod file not found|does not contain (?:main )?module/, 'set `cwd:` to the folder with go.mod'],
    [/build cache is required/, 'set HOME or GOCACHE'],
  ];
}

export function defaultPackages(args: readonly string[]): string[] {
  return args.some(isPackagePattern) ? [] : ['./...'];
}

function isPackagePattern(arg: string): boolean {
  return !arg.startsWith('-') && PACKAGE_PATTERN.test(arg);
}
