import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { LintFinding, Report } from '../../core/check-result.ts';
import type { Environment } from '../../os/exec.ts';
import { isWithin, readStats } from '../../os/files.ts';
import { readBlocks } from '../../os/lines.ts';
import type { AdapterRun, Exit, Job, Site } from '../adapter.ts';
import { scriptPath } from '../javascript/project.ts';
import { requireStarted } from '../missing-program.ts';
import { freshBytecode } from '../python/bytecode.ts';
import { pythonEnvironment } from '../python/environment.ts';
import { watchReports } from './junit-files.ts';

const FINDING = /^([^\s:][^:\n]{0,250}):(\d+)(?::\d+)?: +(\S.*)/gm;
const MOST_FINDINGS = 10_000;

/** Runs a command that the project chose itself, of which nothing is known but what it leaves. */
export async function runOwnCommand(job: Job, argv: readonly string[], cwd: string): Promise<AdapterRun> {
  const readReports = job.check.report === undefined ? undefined : watchReports(job, job.check.report);
  const exit = await job.exec(argv, { cwd, env: environmentOf(job) });
  requireStarted(job, argv, exit);
  return { exitCode: exit.code, report: readReports?.(exit.code) ?? reportOf(exit, job, cwd) };
}

/** `PATH`, with the project's own programs first. */
export function projectPath(site: Site): string {
  return scriptPath({ ...site, env: { ...site.env, ...pythonEnvironment(site) } });
}

function environmentOf(job: Job): Environment {
  return { ...pythonEnvironment(job), ...freshBytecode(job), PATH: projectPath(job) };
}

function reportOf({ code, output }: Exit, job: Job, cwd: string): Report {
  if (code === 0 || job.check.tier !== 'T0') return { kind: 'exit' };
  const findings: LintFinding[] = [];
  for (const block of readBlocks(output)) {
    for (const [, path = '', line, message = ''] of stripVTControlCharacters(block).matchAll(FINDING)) {
      const file = resolve(cwd, path);
      if (!isWithin(job.root, file) || path.includes('\0') || !readStats(file)?.isFile()) continue;
      findings.push({ file: relative(job.root, file), line: Number(line), rule: job.check.name, message });
    }
    // A list that is cut short could hide a new finding among old ones.
    if (findings.length > MOST_FINDINGS) return { kind: 'exit' };
  }
  return findings.length > 0 ? { kind: 'findings', findings } : { kind: 'exit' };
}
