import { basename, join } from 'node:path';
import type { Check } from '../model/check.ts';
import { Fault } from '../model/problem.ts';
import { findProgram } from '../system/programs.ts';
import type { Job, Run } from './adapter.ts';
import { requireAllowed } from './allowlist.ts';
import type { Lab } from './lab.ts';
import { observe } from './observe.ts';
import { ADAPTERS } from './registry.ts';
import { siteOf } from './site.ts';

export interface Readiness {
  /** Where the check's program is, if it is anywhere. */
  program?: string;
  obstacle?: { cause: string; remedy: string };
}

/** What would keep a check from running. The check itself does not run. */
export async function readinessOf(lab: Lab, check: Check): Promise<Readiness> {
  const adapter = ADAPTERS[check.use];
  const site = siteOf(lab, check);
  const wanted = adapter.program(site);
  const program = findProgram(wanted, site.env.PATH, site.cwd);

  async function run(job: Job): Promise<Run> {
    if (check.run) requireAllowed([...check.run, ...check.args], job.cwd, job, lab.bench.allow);
    if (program || check.use === 'script') await adapter.preflight?.(job);
    if (!program) throw new Fault(`${basename(wanted)} is not installed`, adapter.install(job));
    return { exitCode: 0, report: { kind: 'exit' } };
  }

  const { tmp } = lab.bench;
  const assignment = { ...site, changed: [], cache: tmp, log: join(tmp, 'readiness.log') };
  const seen = await observe({ ...adapter, run }, assignment, lab.bench);
  return {
    program,
    obstacle: seen.ending === 'unrunnable' ? { cause: seen.cause, remedy: seen.remedy } : undefined,
  };
}
