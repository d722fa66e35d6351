import { join, relative } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { NotInstalledError } from '../../core/errors.ts';
import { readStats } from '../../os/files.ts';
import { readBlocks } from '../../os/lines.ts';
import { findProgram } from '../../os/programs.ts';
import type { CommandOptions, Exit, Job } from '../runner.ts';
import { findInterpreter, findVirtualenv } from './environment.ts';
import { installCommand } from './install.ts';

/** The project's file that `python -m tool` would run in place of the tool. */
export function findShadowingFile(tool: string, job: Job): LintFinding | undefined {
  const path = [`${tool}.py`, `${tool}/__init__.py`].map((name) => join(job.cwd, name)).find(readStats);
  if (path === undefined) return undefined;
  const file = relative(job.root, path);
  return { file, rule: 'shadowed', message: `${file} would run in place of ${tool}: rename or remove it` };
}

/** Runs `python -m tool`, or the program of that name where a project with no virtualenv has only that. */
export async function runTool(
  job: Job,
  tool: string,
  args: string[],
  options: CommandOptions,
): Promise<Exit> {
  const exit = await job.exec([findInterpreter(job), '-m', tool, ...args], options);
  const [opening = ''] = readBlocks(exit.output);
  if (exit.code !== 1 || !opening.trimEnd().endsWith(`: No module named ${tool}`)) return exit;

  requireOwnProgram(job, tool);
  return job.exec([tool, ...args], options);
}

/** Throws where `runTool` would find nothing to run. */
export async function requireTool(job: Job, tool: string): Promise<void> {
  const lookUp = `import importlib.util, sys; sys.exit(not importlib.util.find_spec("${tool}"))`;
  const { code } = await job.exec([findInterpreter(job), '-B', '-c', lookUp], { cwd: job.tmp });
  if (code !== 0) requireOwnProgram(job, tool);
}

function requireOwnProgram(job: Job, tool: string): void {
  if (!findVirtualenv(job) && findProgram(tool, job.env.PATH, job.cwd)) return;
  const shown = findInterpreter(job).replace(`${job.workspace}/`, '');
  throw new NotInstalledError(`${tool} is not installed for ${shown}`, installCommand(job, tool));
}
