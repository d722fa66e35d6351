import { relative, resolve } from 'node:path';
import * as z from 'zod/mini';
import { readReport } from '../command/junit.ts';
import { parseJson, withoutFlags } from '../parse.ts';
import type { Job, Runner, RunnerResult } from '../runner.ts';
import type { CheckerRun } from './checkers.ts';
import { bareCommand, combine, execLike, ownCommands, readCommands } from './checkers.ts';
import { reaches } from './nested-packages.ts';
import { findSettings, installCommand, locateTool, packageIn, requireTool } from './project.ts';
import type { ScriptCommand } from './scripts.ts';

const TOOL = { bin: 'oxlint', package: 'oxlint' };

const reportSchema = z.object({
  diagnostics: z.array(
    z.object({
      message: z.string(),
      code: z.optional(z.string()),
      severity: z.string(),
      filename: z.string(),
      labels: z.array(z.object({ span: z.object({ line: z.optional(z.number()) }) })),
    }),
  ),
});

export const oxlint: Runner = {
  detect: (folder) =>
    ownCommands(packageIn(folder), 'oxlint').length > 0 || findSettings(folder, 'oxlint') !== undefined,
  covers: reaches('oxlint'),
  needsNoSettings: true,
  program: (site) => locateTool(site, TOOL),
  install: (site) => installCommand(site, TOOL.package),
  run: (job) => lintAll(job, []),
  fix: (job) => lintAll(job, ['--fix']),
};

async function lintAll(job: Job, flags: readonly string[]): Promise<RunnerResult> {
  const own = readCommands(job, 'oxlint');
  const runs: CheckerRun[] = [];
  for (const command of own.length > 0 ? own : [bareCommand('oxlint', [])])
    runs.push(await lint(job, command, flags));
  return combine(job, runs);
}

async function lint(job: Job, command: ScriptCommand, flags: readonly string[]): Promise<CheckerRun> {
  const args = withoutFlags(
    [...command.args, ...job.check.args],
    /^--(?:fix\S*|silent)$/,
    /^(?:-f|--format)$/,
  );
  const exit = await execLike(job, command, [...requireTool(job, TOOL), '--format=json', ...flags, ...args]);
  const all = parseJson(readReport(exit.output)?.replace(/^[^{]*/, ''), reportSchema)?.diagnostics;
  if (!all) return { exit, findings: undefined };

  const errors = all.filter(({ severity }) => severity === 'error');
  // The config can make warnings fail it, as the flags do.
  const warningsCount =
    exit.code !== 0 && (errors.length === 0 || args.some((arg) => /^--(?:deny|max)-warnings/.test(arg)));
  const findings = (warningsCount ? all : errors).map(({ filename, labels, code = 'oxlint', message }) => ({
    file: relative(job.root, resolve(job.cwd, filename)),
    line: labels[0]?.span.line,
    rule: code,
    message,
  }));
  return { exit, findings };
}
