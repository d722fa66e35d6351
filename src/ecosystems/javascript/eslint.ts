import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import type { LintFinding } from '../../core/check-result.ts';
import { readReport } from '../command/junit.ts';
import { parseJson, withoutFlags } from '../parse.ts';
import type { Job, Runner, RunnerResult } from '../runner.ts';
import { bareCommand, type CheckerRun, combine, execLike, ownCommands, readCommands } from './checkers.ts';
import { reaches } from './nested-packages.ts';
import {
  dependencyNames,
  findSettings,
  installCommand,
  locateTool,
  packageIn,
  requireTool,
} from './project.ts';
import type { ScriptCommand } from './scripts.ts';

const TOOL = { bin: 'eslint', package: 'eslint' };
const DROPPED_SWITCHES = /^--(?:fix|fix-dry-run|cache|prune-suppressions|suppress-all)$/;
const DROPPED_OPTIONS = /^(?:-f|-o|--format|--output-file|--fix-type|--cache-location|--cache-strategy)$/;
const ERROR = 2;

const messageSchema = z.object({
  ruleId: z.nullish(z.string()),
  severity: z.number(),
  message: z.string(),
  line: z.nullish(z.number()),
});
const reportSchema = z.array(z.object({ filePath: z.string(), messages: z.array(messageSchema) }));

export const eslint: Runner = {
  detect(folder) {
    const manifest = packageIn(folder);
    if (ownCommands(manifest, 'eslint').length > 0) return true;
    // A `lint` script that runs something else, such as `next lint`, reads the config in its own way.
    const isOnlyLinter = manifest.scripts.lint === undefined && dependencyNames(manifest).includes('eslint');
    return isOnlyLinter && findSettings(folder, 'eslint') !== undefined;
  },
  covers: reaches('eslint'),
  program: (site) => locateTool(site, TOOL),
  install: (site) => installCommand(site, TOOL.package),
  run: (job) => lintAll(job, []),
  fix: (job) => lintAll(job, ['--fix']),
};

async function lintAll(job: Job, flags: readonly string[]): Promise<RunnerResult> {
  const own = readCommands(job, 'eslint');
  const namesPaths = job.check.args.some((arg, index) => index === 0 && !arg.startsWith('-'));
  const commands = own.length > 0 ? own : [bareCommand('eslint', namesPaths ? [] : ['.'])];
  const runs: CheckerRun[] = [];
  for (const command of commands)
    runs.push(await lint(job, command, join(job.tmp, `eslint-${runs.length}.json`), flags));
  return combine(job, runs);
}

async function lint(
  job: Job,
  command: ScriptCommand,
  report: string,
  flags: readonly string[],
): Promise<CheckerRun> {
  const args = withoutFlags([...command.args, ...job.check.args], DROPPED_SWITCHES, DROPPED_OPTIONS);
  // Without `--cache`, eslint deletes the cache that it finds.
  const reporting = ['--format=json', `--output-file=${report}`, `--cache-location=${report}.cache`];
  const exit = await execLike(job, command, [...requireTool(job, TOOL), ...reporting, ...flags, ...args]);
  const files = parseJson(readReport(report), reportSchema);
  if (!files) return { exit, findings: undefined };

  const all = files.flatMap(({ filePath, messages }) =>
    messages.map((message) => ({ ...message, filePath })),
  );
  const errors = all.filter(({ severity }) => severity === ERROR);
  const mostWarnings = Number(/--max-warnings[= ](\d+)/.exec(args.join(' '))?.[1] ?? Infinity);
  const findings = (all.length - errors.length > mostWarnings ? all : errors).map(
    ({ filePath, line, ruleId, message }): LintFinding => ({
      file: relative(job.root, filePath),
      line: line ?? undefined,
      rule: ruleId ?? 'eslint',
      message,
    }),
  );
  return { exit, findings };
}
