import { relative, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod/mini';
import type { LintFinding } from '../../core/check-result.ts';
import { readReport } from '../command/junit.ts';
import { parseJson, withoutFlags } from '../parse.ts';
import type { Job, Runner, RunnerResult } from '../runner.ts';
import { bareCommand, type CheckerRun, combine, execLike, ownCommands, readCommands } from './checkers.ts';
import { reaches } from './nested-packages.ts';
import { findSettings, installCommand, locateTool, packageIn, requireTool } from './project.ts';
import type { ScriptCommand } from './scripts.ts';

const TOOL = { bin: 'biome', package: '@biomejs/biome' };
const DROPPED_SWITCHES = /^--(?:write|fix|unsafe|apply|apply-unsafe|suppress|staged|changed|watch)$/;
const DROPPED_OPTIONS = /^--(?:reporter|reporter-file|max-diagnostics|since|reason)$/;

/** Biome's JSON has had two shapes. The older has `description`, `path.file` and a span in bytes. */
const diagnosticSchema = z.object({
  severity: z.string(),
  category: z.nullish(z.string()),
  message: z.catch(z.optional(z.string()), undefined),
  description: z.optional(z.string()),
  location: z.nullish(
    z.object({
      path: z.catch(z.optional(z.union([z.string(), z.object({ file: z.string() })])), undefined),
      start: z.nullish(z.object({ line: z.number() })),
      span: z.nullish(z.array(z.number())),
      sourceCode: z.nullish(z.string()),
    }),
  ),
});
const reportSchema = z.object({ diagnostics: z.array(diagnosticSchema) });

export const biome: Runner = {
  detect: (folder) =>
    findSettings(folder, 'biome') !== undefined || ownCommands(packageIn(folder), 'biome').length > 0,
  covers: reaches('biome'),
  program: (site) => locateTool(site, TOOL),
  install: (site) => installCommand(site, TOOL.package),
  run: (job) => lintAll(job, false),
  fix: (job) => lintAll(job, true),
};

async function lintAll(job: Job, writes: boolean): Promise<RunnerResult> {
  const own = readCommands(job, 'biome');
  const runs: CheckerRun[] = [];
  for (const command of own.length > 0 ? own : [bareCommand('biome', ['lint'])])
    runs.push(await lint(job, command, writes));
  return combine(job, runs);
}

async function lint(job: Job, command: ScriptCommand, writes: boolean): Promise<CheckerRun> {
  const args = withoutFlags([...command.args, ...job.check.args], DROPPED_SWITCHES, DROPPED_OPTIONS);
  // `ci` is `check` that never writes.
  const words = writes ? [...args.map((arg) => (arg === 'ci' ? 'check' : arg)), '--write'] : args;
  const reporting = ['--reporter=json', '--max-diagnostics=10000'];
  const exit = await execLike(job, command, [...requireTool(job, TOOL), ...words, ...reporting]);
  const failing = ['fatal', 'error', ...(args.includes('--error-on-warnings') ? ['warning'] : [])];
  // `biome ci` colours even its JSON.
  const report = stripVTControlCharacters(readReport(exit.output) ?? '');
  const diagnostics = parseJson(report, reportSchema)?.diagnostics;
  const findings = diagnostics?.filter(({ severity }) => failing.includes(severity));
  return { exit, findings: findings?.map((diagnostic) => toFinding(diagnostic, job)) };
}

function toFinding(
  { category, message, description, location }: z.infer<typeof diagnosticSchema>,
  job: Job,
): LintFinding {
  const path = typeof location?.path === 'object' ? location.path.file : location?.path;
  const before = location?.span && Buffer.from(location.sourceCode ?? '').subarray(0, location.span[0]);
  return {
    file: path && relative(job.root, resolve(job.cwd, path)),
    line: location?.start?.line || before?.toString().split('\n').length,
    rule: category ?? 'biome',
    message: category === 'format' ? 'the file is not formatted' : (description ?? message ?? ''),
  };
}
