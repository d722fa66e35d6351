import type { Adapter, AdapterRun, Exit, Folder, Job } from '../adapter.ts';
import { settingsOf } from './config-files.ts';
import { parseManifest } from './manifest.ts';
import { requireInstalled, requireNodeModules } from './missing.ts';
import { type Probe, plantProbe } from './probe.ts';
import { installCommand, manifestAt, programOf, requireTool } from './project.ts';
import { readResults } from './results.ts';
import { requireManager, runScript } from './run-script.ts';
import { endsWithRunner, type Runner, runnersIn, scriptFor, suiteScript } from './test-script.ts';

/** The adapter of a runner that is an npm package of the same name. */
export function packagedRunner(runner: Exclude<Runner, 'node_test'>): Adapter {
  const tool = { bin: runner, package: runner };
  return {
    detect: (folder) => ownsSuite(folder, runner) ?? settingsOf(folder, runner) !== undefined,
    program: (site) => programOf(site, tool),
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
export function ownsSuite(folder: Folder, runner: Runner): boolean | undefined {
  const manifest = parseManifest(folder.read('package.json'));
  const script = suiteScript(manifest);
  return script === undefined ? undefined : runnersIn(manifest, script)[0] === runner;
}

export function requireSuite(job: Job, runner: Runner): void {
  if (scriptFor(manifestAt(job.cwd), runner)) requireManager(job);
  requireNodeModules(job);
}

/** Runs the project's script for this runner or, with none, the runner itself. */
export async function runSuite(
  job: Job,
  runner: Runner,
  bare: (probe: Probe) => string[],
): Promise<AdapterRun> {
  const script = scriptFor(manifestAt(job.cwd), runner);
  if (script) return runProbedScript(job, script);
  const probe = plantProbe(job, [runner], { args: job.check.args, only: job.only });
  return conclude(job, [runner], probe, await job.exec(bare(probe), { env: probe.env }));
}

export async function runProbedScript(job: Job, script: string): Promise<AdapterRun> {
  const manifest = manifestAt(job.cwd);
  const runners = runnersIn(manifest, script);
  const probe = plantProbe(job, runners, { args: job.check.args, only: job.only });
  const exit = await runScript(job, script, [], probe.env);
  return conclude(job, runners, probe, exit, { hasLaterSteps: !endsWithRunner(manifest, script) });
}

export function conclude(
  job: Job,
  expected: readonly Runner[],
  probe: Probe,
  exit: Exit,
  { hasLaterSteps = false } = {},
): AdapterRun {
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
