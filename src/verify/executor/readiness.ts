import { basename, join } from 'node:path';
import type { Check } from '../../core/check.ts';
import { EnvironmentError } from '../../core/errors.ts';
import type { Job, RunnerResult } from '../../ecosystems/runner.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { findProgram } from '../../os/programs.ts';
import { requireAllowed } from './allowlist.ts';
import type { Executor } from './executor.ts';
import { createSite } from './executor.ts';
import { runCheck } from './run-check.ts';

export interface Readiness {
  /** Where the check's program is, if it is anywhere. */
  program?: string;
  obstacle?: { cause: string; remedy: string };
}

/** What would keep a check from running. The check itself does not run. */
export async function probeReadiness(executor: Executor, check: Check): Promise<Readiness> {
  const adapter = RUNNERS[check.use];
  const site = createSite(executor, check);
  const wanted = adapter.program(site);
  const program = findProgram(wanted, site.env.PATH, site.cwd);

  async function run(job: Job): Promise<RunnerResult> {
    if (check.run) requireAllowed([...check.run, ...check.args], job.cwd, job, executor.allow);
    if (program || check.use === 'script') await adapter.preflight?.(job);
    if (!program) throw new EnvironmentError(`${basename(wanted)} is not installed`, adapter.install(job));
    return { exitCode: 0, report: { kind: 'exit' } };
  }

  const { tmp } = executor;
  const request = { ...site, changed: [], cache: tmp, begin: () => join(tmp, 'readiness.log') };
  const seen = await runCheck({ ...adapter, run }, request, executor);
  return {
    program,
    obstacle: seen.ending === 'unrunnable' ? { cause: seen.cause, remedy: seen.remedy } : undefined,
  };
}
