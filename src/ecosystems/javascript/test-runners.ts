import { delimiter, posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { listFolder } from '../../os/files.ts';
import type { Exit, Folder, Job, Runner, RunnerResult } from '../runner.ts';
import { runWithBun, startsBunTest } from './bun-test.ts';
import { requireInstalled, requireNodeModules } from './diagnose.ts';
import { onlyFansOut, reaches } from './nested-packages.ts';
import { type Probe, plantProbe, readResults } from './probe.ts';
import {
  binFolders,
  findSettings,
  installCommand,
  locateTool,
  packageIn,
  readManifest,
  requireTool,
} from './project.ts';
import { installManager, managerProgram, requireManager, runScript } from './run-script.ts';
import {
  endsWithRunner,
  hasTestScript,
  hiddenRunners,
  runnersIn,
  scriptFor,
  suiteScript,
  type TestRunnerName,
} from './scripts.ts';

const TEST_SCRIPT = { name: 'test', file: 'package.json' };

/** Behind a `test` script, its suite is `npm_test`. */
export const ava: Runner = {
  ...packagedRunner('ava'),
  detect: (folder) =>
    !hasTestScript(packageIn(folder)) &&
    (ownsSuite(folder, 'ava') ?? findSettings(folder, 'ava') !== undefined),
  runsTestsAlone: false,
};

export const jest: Runner = { ...packagedRunner('jest'), partOf: ({ file }) => file };

export const mocha: Runner = packagedRunner('mocha');

export const vitest: Runner = { ...packagedRunner('vitest'), partOf: ({ file }) => file };

export const nodeTest: Runner = {
  detect: (folder) => ownsSuite(folder, 'node_test') ?? false,
  covers: reaches('node_test'),
  commandWords: ['--test'],
  task: TEST_SCRIPT,
  program: () => 'node',
  install: () => 'install Node.js',
  preflight: (job) => requireSuite(job, 'node_test'),
  runsTestsAlone: true,
  partOf: ({ file }) => file,
  run: (job) => runSuite(job, 'node_test', ({ shim }) => [shim, '--test']),
};

/** Makes tape refuse a `.only`, which would erase every other test from its report. */
const NO_ONLY = { NODE_TAPE_NO_ONLY_TEST: 'true' };

export const npmTest: Runner = {
  detect(folder) {
    const manifest = packageIn(folder);
    return hasTestScript(manifest) && runnersIn(manifest, 'test').every((runner) => runner === 'ava');
  },
  covers: reaches('npm_test'),
  onlyDelegates: onlyFansOut,
  task: TEST_SCRIPT,
  runsAnyScript: true,
  program: managerProgram,
  install: installManager,
  preflight: requireNodeModules,
  async run(job) {
    const manifest = readManifest(job.cwd);
    if (manifest.scripts.test === undefined) {
      throw new EnvironmentError(
        'there is no package.json with a `test` script',
        'add one, or name another check',
      );
    }
    if (!hasTestScript(manifest)) {
      return {
        exitCode: 1,
        report: { kind: 'tests', tests: [], problem: 'the `test` script runs no tests' },
      };
    }
    if (runnersIn(manifest, 'test').length > 0) return runProbedScript(job, 'test');

    if (startsBunTest(manifest))
      return runWithBun(job, (_, env) => runScript(job, 'test', job.check.args, env));

    const hidden = hiddenRunners(manifest);
    const probe = hidden.length > 0 ? plantProbe(job, hidden, {}) : undefined;
    const exit = await runScript(job, 'test', job.check.args, { ...NO_ONLY, ...probe?.env });
    if (probe && listFolder(probe.results).length > 0)
      return conclude(job, hidden.slice(0, 1), probe, exit, { hasLaterSteps: true });

    requireInstalled(job, exit);
    const { readTap } = await import('./tap.ts');
    return { exitCode: exit.code, report: readTap(exit.output, job) };
  },
};

/** A runner that is an npm package of the same name. */
function packagedRunner(runner: Exclude<TestRunnerName, 'node_test'>): Runner {
  const tool = { bin: runner, package: runner };
  return {
    detect: (folder) => ownsSuite(folder, runner) ?? findSettings(folder, runner) !== undefined,
    covers: reaches(runner),
    task: TEST_SCRIPT,
    program: (site) => locateTool(site, tool),
    install: (site) => installCommand(site, runner),
    preflight: (job) => requireSuite(job, runner),
    runsTestsAlone: true,
    async run(job) {
      const argv = requireTool(job, tool);
      return runSuite(job, runner, () => argv);
    },
  };
}

/** A script runs once, so its first runner answers for all of it. With no script this is `undefined`. */
function ownsSuite(folder: Folder, runner: TestRunnerName): boolean | undefined {
  const manifest = packageIn(folder);
  const script = suiteScript(manifest);
  if (script === undefined) return undefined;
  const runners = runnersIn(manifest, script);
  return (runners.find((each) => each !== 'ava') ?? runners[0]) === runner;
}

function requireSuite(job: Job, runner: TestRunnerName): void {
  if (!job.check.ci?.direct && scriptFor(readManifest(job.cwd), runner)) requireManager(job);
  requireNodeModules(job);
}

/** Runs the project's script for this runner or, with none, the runner itself. */
async function runSuite(
  job: Job,
  runner: TestRunnerName,
  bare: (probe: Probe) => string[],
): Promise<RunnerResult> {
  if (job.check.ci?.direct) return runDirectly(job, runner, bare);
  const script = scriptFor(readManifest(job.cwd), runner);
  if (script) return runProbedScript(job, script);
  const probe = plantProbe(job, [runner], { args: job.check.args, only: job.only });
  return conclude(job, [runner], probe, await job.exec(bare(probe), { env: probe.env }));
}

/** The arguments stand on the command line, where the probe sorts out those that a script would have given. */
async function runDirectly(
  job: Job,
  runner: TestRunnerName,
  bare: (probe: Probe) => string[],
): Promise<RunnerResult> {
  const PATH = [...binFolders(job), job.env.PATH].join(delimiter);
  const probe = plantProbe({ ...job, env: { ...job.env, PATH } }, [runner], { only: job.only });
  return conclude(
    job,
    [runner],
    probe,
    await job.exec([...bare(probe), ...job.check.args], { env: probe.env }),
  );
}

/** The package script through which a detected suite runs, if it does. */
export function findSuiteScript({ use, cwd }: Check, tree: Folder): string | undefined {
  if (use === 'npm_test') return 'test';
  const runner = (['jest', 'vitest', 'mocha', 'node_test', 'ava'] as const).find((name) => name === use);
  return (
    runner && scriptFor(packageIn({ paths: [], read: (path) => tree.read(posix.join(cwd, path)) }), runner)
  );
}

async function runProbedScript(job: Job, script: string): Promise<RunnerResult> {
  const manifest = readManifest(job.cwd);
  const runners = runnersIn(manifest, script);
  const probe = plantProbe(job, runners, { args: job.check.args, only: job.only });
  const exit = await runScript(job, script, [], probe.env);
  return conclude(job, runners, probe, exit, { hasLaterSteps: !endsWithRunner(manifest, script) });
}

function conclude(
  job: Job,
  expected: readonly TestRunnerName[],
  probe: Probe,
  exit: Exit,
  { hasLaterSteps = false } = {},
): RunnerResult {
  requireInstalled(job, exit);
  const runs = readResults(probe.results, job.root);
  const tests = runs.flatMap((run) => run.tests);
  const failed = tests.some((test) => test.status === 'failed');
  const brokeChain = failed && exit.code !== 0 && (hasLaterSteps || runs.length < expected.length);
  const bailed = brokeChain || runs.some((run) => run.bailed);

  const name = expected[0] === 'node_test' ? 'node --test' : expected[0];
  let problem: string | undefined;
  if (runs.length === 0) problem = `the script ended before ${name} ran`;
  else if (runs.some((run) => !run.finished))
    problem = `${name} stopped before it had reported on ${tests.length > 0 ? 'every' : 'any'} test`;
  return { exitCode: exit.code, report: { kind: 'tests', tests, problem, bailed: bailed || undefined } };
}
