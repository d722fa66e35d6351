import { mkdtempSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { packagePath } from '../../os/files.ts';
import { readReport } from '../command/junit.ts';
import { withoutFlags } from '../parse.ts';
import type { Location } from '../paths.ts';
import { findUp } from '../paths.ts';
import type { Exit, Job, Runner } from '../runner.ts';
import { bareCommand, type CheckerRun, combine, execLike, ownCommands, readCommands } from './checkers.ts';
import { reaches } from './nested-packages.ts';
import {
  dependencyNames,
  installCommand,
  isMonorepo,
  isPlugAndPlay,
  locateTool,
  packageIn,
  requireTool,
} from './project.ts';
import type { ScriptCommand } from './scripts.ts';

const TOOL = { bin: 'tsc', package: 'typescript' };
/** These check files that tsc cannot read. */
const OTHER_CHECKERS = ['vue-tsc', 'svelte-check', 'astro', 'nuxt', '@glint/core'];
const DROPPED_SWITCHES = /^(?:-b|-w|-f|-i|--(?:build|watch|force|verbose|preserveWatchOutput))$/;
const DROPPED_OPTIONS = /^(?:-p|--project|--tsBuildInfoFile)$/;
const DIAGNOSTIC = /^(?:(\S.*)\((\d+),\d+\): )?error (TS\d+): (.*)/gm;

export const tsc: Runner = {
  detect(folder) {
    const manifest = packageIn(folder);
    if (ownCommands(manifest, 'tsc').length > 0) return true;
    const dependencies = dependencyNames(manifest);
    // The tsconfig.json at the top of a monorepo is often only there to be extended.

    if (isMonorepo(folder) || OTHER_CHECKERS.some((name) => dependencies.includes(name))) return false;
    return dependencies.includes('typescript') && folder.paths.includes('tsconfig.json');
  },
  covers: reaches('tsc'),
  program: (site) => locateTool(site, TOOL),
  install: (site) => installCommand(site, TOOL.package),
  async run(job) {
    const { listProjects } = await import('./tsc-projects.ts');
    const own = namedProjects(job.check.args).length > 0 ? [] : readCommands(job, 'tsc');
    const runs: CheckerRun[] = [];
    for (const command of own.length > 0 ? own : [bareCommand('tsc', [])]) {
      const args = [...command.args, ...job.check.args];
      const named = namedProjects(args);
      const flags = withoutFlags(args, DROPPED_SWITCHES, DROPPED_OPTIONS).filter(
        (arg) => !named.includes(arg),
      );
      if (flags.some((arg) => /\.[cm]?[jt]sx?$/.test(arg) && !flags.includes('--outFile'))) {
        runs.push(await check(job, command, requireTool(job, TOOL), flags));
        continue;
      }
      const projects = listProjects(named.length > 0 ? named : ['.'], job.cwd);
      const library = findUp(job, 'node_modules/typescript/lib/typescript.js');
      if (!library && !isPlugAndPlay(job) && projects.some(({ hasReferences }) => hasReferences)) {
        runs.push(
          await buildInCopy(
            job,
            command,
            projects.map(({ config }) => config),
          ),
        );
        continue;
      }
      for (const project of projects) {
        const program =
          library && project.hasReferences
            ? ['node', packagePath('assets/node/typecheck.cjs'), library]
            : requireTool(job, TOOL);
        runs.push(await check(job, command, program, ['--project', project.config, ...flags]));
      }
    }
    return combine(job, runs);
  },
};

function namedProjects(args: readonly string[]): string[] {
  if (args[0] === '-b' || args[0] === '--build')
    return args.filter((arg) => !/^-|^(?:true|false)$/.test(arg));
  return args.filter((_, index) => args[index - 1] === '-p' || args[index - 1] === '--project');
}

async function check(
  job: Job,
  command: ScriptCommand,
  program: string[],
  args: string[],
): Promise<CheckerRun> {
  // A composite project writes its build info whatever else it is told.
  const buildInfo = ['--incremental', '--tsBuildInfoFile', join(mkdtempSync(join(job.tmp, 'tsc-')), 'info')];
  const writeNothing = ['--noEmit', '--emitDeclarationOnly', 'false', ...buildInfo];
  const exit = await execLike(job, command, [...program, ...args, ...writeNothing, '--pretty', 'false']);
  return readDiagnostics(job, exit);
}

/** From 7 on, TypeScript has no library, and its program reads references only as built. So they are built anew. */
async function buildInCopy(
  job: Job,
  { env }: ScriptCommand,
  configs: readonly string[],
): Promise<CheckerRun> {
  const { copySources } = await import('./tsc-projects.ts');
  const root = mkdtempSync(join(job.tmp, 'sources-'));
  const inCopy = (path: string): string => join(root, relative(job.root, path));
  copySources(job.root, root);
  const cwd = inCopy(job.cwd);
  const argv = [...requireTool(job, TOOL), '--build', ...configs.map(inCopy), '--force', '--pretty', 'false'];
  return readDiagnostics({ root, cwd }, await job.exec(argv, { cwd, env, splitStdout: true }));
}

function readDiagnostics(job: Location, exit: Exit): CheckerRun {
  const findings = [...(readReport(exit.output) ?? '').matchAll(DIAGNOSTIC)].map(
    ([, path, line, rule = '', message = '']): LintFinding => ({
      file: path && relative(job.root, resolve(job.cwd, path)),
      line: line ? Number(line) : undefined,
      rule,
      message: message.replaceAll(`${job.root}/`, ''),
    }),
  );
  return { exit, findings };
}
