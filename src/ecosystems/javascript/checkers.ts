import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { shellWord } from '../../core/text.ts';
import type { Exit, Job, RunnerResult, Site } from '../runner.ts';
import { requireInstalled } from './diagnose.ts';
import type { PackageJson } from './project.ts';
import { readManifest } from './project.ts';
import { type ScriptCommand, scriptCommands } from './scripts.ts';

const CHECKING_SCRIPT = /^(?:lint|type-?check|check|types|tsc|eslint|biome)/;
const WRITING_SCRIPT = /fix|format|write|watch|staged|clean|^dev|^start/;
const NOT_A_CHECK = /^(?:--init|--version|-v|--clean|--print-config|--inspect-config|init|migrate)$/;

/** How the project itself runs a static checker: the commands of the script best named for it. */
export function ownCommands(manifest: PackageJson, tool: string): ScriptCommand[] {
  const rank = (name: string): number =>
    (WRITING_SCRIPT.test(name) ? 4 : 0) + (CHECKING_SCRIPT.test(name) ? 0 : 2) + (name.includes(':') ? 1 : 0);
  const isCheck = (command: ScriptCommand): boolean =>
    command.tool === tool && !command.args.some((arg) => NOT_A_CHECK.test(arg));
  return (
    Object.keys(manifest.scripts)
      .sort((a, b) => rank(a) - rank(b))
      .map((name) => scriptCommands(manifest, name).filter(isCheck).map(withoutSubstitutions))
      .find((commands) => commands.length > 0) ?? []
  );
}

/** The commands of a check: the one that CI gave it, or else the project's own. */
export function readCommands({ check, cwd }: Site, tool: string): ScriptCommand[] {
  return check.ci?.direct ? [bareCommand(tool, [])] : ownCommands(readManifest(cwd), tool);
}

/** The files that `$(…)` would list are not known, so the whole folder stands in for them. */
function withoutSubstitutions(command: ScriptCommand): ScriptCommand {
  return { ...command, args: [...command.args, command.hasSubstitution ? '.' : ''].filter(Boolean) };
}

export function bareCommand(tool: string, args: string[]): ScriptCommand {
  return { tool, args, globs: [], env: {} };
}

/** Runs `argv` with the command's variables, and has a shell expand the globs that its script would. */
export function execLike(job: Job, { env, globs }: ScriptCommand, argv: readonly string[]): Promise<Exit> {
  if (globs.length === 0) return job.exec(argv, { env, splitStdout: true });
  const script = join(job.tmp, 'expand.sh');
  const words = argv.map((word) =>
    globs.includes(word) ? word.replace(/[^\w*?[\]/.-]/g, '\\$&') : shellWord(word),
  );
  writeFileSync(script, `exec ${words.join(' ')}\n`);
  return job.exec(['sh', script], { env, splitStdout: true });
}

export interface CheckerRun {
  exit: Exit;
  /** `undefined` when the tool gave no report. */
  findings: LintFinding[] | undefined;
}

/** A failure with no finding to explain it is known by its exit code alone, so it cannot pass for inherited. */
export function combine(job: Job, runs: readonly CheckerRun[]): RunnerResult {
  const exitCode = runs.find(({ exit }) => exit.code !== 0)?.exit.code ?? 0;
  const unexplained = runs.filter(
    ({ exit, findings }) => !findings || (exit.code !== 0 && findings.length === 0),
  );
  for (const { exit } of runs) requireInstalled(job, exit);
  if (unexplained.length > 0) return { exitCode, report: { kind: 'exit' } };
  return { exitCode, report: { kind: 'findings', findings: runs.flatMap((run) => run.findings ?? []) } };
}
