import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Finding, Report } from '../../model/observation.ts';
import { Fault } from '../../model/problem.ts';
import { shellWord } from '../../model/text.ts';
import { entryAt, isWithin } from '../../system/files.ts';
import { readBlocks } from '../../system/lines.ts';
import type { Environment } from '../../system/process.ts';
import type { Exit, Job, Run, Site } from '../adapter.ts';
import { scriptPath } from './javascript/project.ts';
import { watchReports } from './junit-files.ts';
import { freshBytecode } from './python/bytecode.ts';
import { pythonEnvironment } from './python/environment.ts';

/** As dash, bash, env and make put it. */
const NOT_FOUND =
  /([^\s:'‘’]+)['’]?: (?:(?:command )?not found|No such file or directory|Permission denied)$/m;
const FINDING = /^([^\s:][^:\n]{0,250}):(\d+)(?::\d+)?: +(\S.*)/gm;
const MOST_FINDINGS = 10_000;

/** Runs a command that the project chose itself, of which nothing is known but what it leaves. */
export async function runOwnCommand(job: Job, argv: readonly string[], cwd: string): Promise<Run> {
  const readReports = job.check.report === undefined ? undefined : watchReports(job, job.check.report);
  const exit = await job.exec(argv, { cwd, env: environmentOf(job) });
  requireStarted(exit);
  return { exitCode: exit.code, report: (await readReports?.()) ?? reportOf(exit, job, cwd) };
}

/** `PATH`, with the project's own programs first. */
export function projectPath(site: Site): string {
  return scriptPath({ ...site, env: { ...site.env, ...pythonEnvironment(site) } });
}

function environmentOf(job: Job): Environment {
  return { ...pythonEnvironment(job), ...freshBytecode(job), PATH: projectPath(job) };
}

function requireStarted({ code, output }: Exit): void {
  if (code === 0) return;
  let end = '';
  for (const block of readBlocks(output)) end = (end + block).slice(-4000);
  // make has an exit code of its own, and prints its recipe's.
  if (code !== 126 && code !== 127 && !/^make.*\] Error 12[67]$/m.test(end)) return;
  const complaint = end.split('\n').findLast((line) => NOT_FOUND.test(line)) ?? '';
  const program = NOT_FOUND.exec(complaint)?.[1];
  if (program === undefined) return;
  if (complaint.endsWith('denied'))
    throw new Fault(`${program} is not executable`, `chmod +x ${shellWord(program)}`);
  throw new Fault(`${program} was not found`, `install ${program}, or put it on PATH`);
}

function reportOf({ code, output }: Exit, job: Job, cwd: string): Report {
  if (code === 0 || job.check.tier !== 'T0') return { kind: 'exit' };
  const findings: Finding[] = [];
  for (const block of readBlocks(output)) {
    for (const [, path = '', line, message = ''] of stripVTControlCharacters(block).matchAll(FINDING)) {
      const file = resolve(cwd, path);
      if (!isWithin(job.root, file) || path.includes('\0') || !entryAt(file)?.isFile()) continue;
      findings.push({ file: relative(job.root, file), line: Number(line), rule: job.check.name, message });
    }
    // A list that is cut short could hide a new finding among old ones.
    if (findings.length > MOST_FINDINGS) return { kind: 'exit' };
  }
  return findings.length > 0 ? { kind: 'findings', findings } : { kind: 'exit' };
}
