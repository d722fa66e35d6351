import { basename, delimiter } from 'node:path';
import type { Report } from '../../core/check-result.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import { readBlocks } from '../../os/lines.ts';
import { findProgram } from '../../os/programs.ts';
import { readFindingLines, staticRun } from '../findings.ts';
import { collect, firstAnswer } from '../index.ts';
import type { Exit, Job, Runner, RunnerResult, Site } from '../runner.ts';
import { watchReports } from './junit-files.ts';

const firstWord = ({ check }: Site): string => check.run?.[0] ?? '';

export const command: Runner = {
  program: (site) => findProgram(firstWord(site), projectPath(site), site.cwd) ?? firstWord(site),
  install: (site) => `install ${firstWord(site)}, or correct \`run:\` in b3ubot.yaml`,
  run: (job) => runOwnCommand(job, [...(job.check.run ?? []), ...job.check.args], job.cwd),
};

/** Runs a command that the project chose itself, of which nothing is known but what it leaves. */
export async function runOwnCommand(job: Job, argv: readonly string[], cwd: string): Promise<RunnerResult> {
  const readReports = job.check.report === undefined ? undefined : watchReports(job, job.check.report);
  const exit = await job.exec(argv, { cwd, env: prepareEnvironment(job) });
  requireStarted(job, argv, exit);
  return { exitCode: exit.code, report: readReports?.(exit.code) ?? readFindings(exit, job, cwd) };
}

/** `PATH`, with the project's own programs first. */
function projectPath(site: Site): string {
  return [...collect(({ commands }) => commands?.programFolders?.(site)), site.env.PATH].join(delimiter);
}

function prepareEnvironment(job: Job): Environment {
  const parts = collect<Environment>(({ commands }) => commands?.prepareEnvironment?.(job));
  return Object.assign({}, ...parts, {
    PATH: projectPath(job),
  });
}

function readFindings(exit: Exit, job: Job, cwd: string): Report {
  if (exit.code === 0 || job.check.tier !== 'T0') return { kind: 'exit' };
  return staticRun(exit, readFindingLines(exit, job, cwd, job.check.name)).report;
}

/** As dash, bash, env and make put it. */
const NOT_FOUND =
  /([^\s:'‘’]+)['’]?: (?:(?:command )?not found|No such file or directory|Permission denied)$/m;
/** A shell's own words, with the script and its line. */
const SHELL_COMPLAINT = /^(\S+): (?:line )?\d+: ([\w.+-]+): (?:command )?not found$/;
const LAST_WORDS = 5;

/** Throws if a command of the project's own failed for want of a program, which no edit would mend. */
function requireStarted(job: Job, argv: readonly string[], { code, output }: Exit): void {
  if (code === 0) return;
  let end = '';
  for (const block of readBlocks(output)) end = (end + block).slice(-4000);
  const lines = end.trimEnd().split('\n');
  // make has an exit code of its own, and prints its recipe's.
  const neverStarted = code === 126 || code === 127 || /^make.*\] Error 12[67]$/m.test(end);
  const fault = neverStarted
    ? unstartedIn(lines)
    : lines
        .slice(-LAST_WORDS)
        .map((line) => missingIn(line, job, argv))
        .find(Boolean);
  if (fault) throw fault;
}

function unstartedIn(lines: readonly string[]): EnvironmentError | undefined {
  const complaint = lines.findLast((line) => NOT_FOUND.test(line)) ?? '';
  const program = NOT_FOUND.exec(complaint)?.[1];
  if (program === undefined) return undefined;
  return complaint.endsWith('denied')
    ? new EnvironmentError(`${program} is not executable`, `chmod +x ${shellWord(program)}`)
    : notFound(program);
}

/** With any other exit code it takes more: a typo or a deletion in the change reads much the same. */
function missingIn(line: string, job: Job, argv: readonly string[]): EnvironmentError | undefined {
  const [, script = '', program] = SHELL_COMPLAINT.exec(line) ?? [];
  if (program && !job.changed.some((path) => basename(path) === basename(script))) return notFound(program);

  return firstAnswer(({ commands }) => commands?.findMissingTool?.(line, job, argv));
}

function notFound(program: string): EnvironmentError {
  return new EnvironmentError(`${program} was not found`, `install ${program}, or put it on PATH`);
}
