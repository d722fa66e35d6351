import { join, relative, resolve } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { replaceFile } from '../../os/atomic-write.ts';
import { listFolder, readStats, readText, remove } from '../../os/files.ts';
import { readReport } from '../command/junit.ts';
import { staticRun } from '../findings.ts';
import { toList } from '../parse.ts';
import { leadsTo } from '../paths.ts';
import type { Folder, Job, Runner, Site } from '../runner.ts';
import { dropStaleBytecode, findInterpreter, pythonEnvironment } from './environment.ts';
import { installCommand } from './install.ts';
import { findShadowingFile, requireTool, runTool } from './run-tool.ts';
import { findSection } from './settings.ts';
import { ownCalls, targetsAmong } from './task-calls.ts';

/** Text, because `--output=json` came only with mypy 1.11. */
const FLAGS = ['--no-pretty', '--no-color-output', '--show-error-codes', '--show-absolute-path'];
const ERROR = /^(.+?)(?::(\d+))?(?::\d+)*: error: (.+?)(?: {2}\[([\w-]+)\])?$/gm;
/** It is printed as a finding is, but no edit is known to mend it. */
const CRASH = /^(?:.+: )?error: INTERNAL ERROR\b/m;

export const mypy: Runner = {
  statMatters: /\.pyi?$/,
  detect: (folder) =>
    ['mypy.ini', '.mypy.ini'].some((name) => folder.paths.includes(name)) ||
    findSection(folder.read, CONFIGS, 'mypy') !== undefined,
  ownArguments: ownMypyArguments,
  covers(outer, { name, path }) {
    const { files, packages } = findSection(outer.read, CONFIGS, 'mypy') ?? {};
    const targets = [...toList(files), ...toList(packages)];
    return name === 'mypy' && (targets.length === 0 || leadsTo(targets, path));
  },
  needsNoSettings: true,
  program: findInterpreter,
  install: (site) => installCommand(site, 'mypy'),
  preflight: (job) => requireTool(job, 'mypy'),

  async run(job) {
    const impostor = findShadowingFile('mypy', job);
    if (impostor) return { exitCode: 1, report: { kind: 'findings', findings: [impostor] } };

    const args = [...mypyArguments(job), ...FLAGS, `--cache-dir=${prepareCache(job)}`];
    const exit = await runTool(job, 'mypy', args, {
      env: { ...pythonEnvironment(job), ...dropStaleBytecode(job) },
    });
    const output = readReport(exit.output) ?? '';
    if (CRASH.test(output))
      throw new EnvironmentError('mypy itself crashed', 'run mypy with --show-traceback to see why');
    const errors = [...output.matchAll(ERROR)];
    const findings = errors.flatMap(([, path = '', line, message = '', rule = 'error']): LintFinding[] => {
      const file = resolve(job.cwd, path);
      return readStats(file)
        ? [{ file: relative(job.root, file), line: Number(line) || undefined, rule, message }]
        : [];
    });
    return staticRun(exit, findings);
  },
};

/** mypy takes an edit of the same size in the same second for no edit, so such a one drops its cache. */
function prepareCache(job: Job): string {
  const cache = join(job.cache, 'mypy');
  const note = join(job.cache, 'mypy-changed');
  const lastRun = readStats(note)?.mtimeMs ?? 0;
  const isOverlooked = (file: string): boolean => {
    const entry = readStats(join(job.root, file));
    return (
      entry !== undefined && entry.ctimeMs >= lastRun && Math.floor(entry.mtimeMs / 1000) <= lastRun / 1000
    );
  };
  const edited = [...job.changed, ...(readText(note) ?? '').split('\0')].filter((file) =>
    /\.pyi?$/.test(file),
  );
  if (edited.some(isOverlooked)) remove(cache);
  replaceFile(note, job.changed.join('\0'));
  return cache;
}

const CONFIGS = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'];

/** Those that take no value and change only what is reported. */
const PLAIN_FLAG =
  /^--(strict|ignore-missing|(dis)?allow-|warn-|check-|explicit-|namespace-|no-(implicit|strict|warn))[\w-]*$/;

/** From the first call of mypy, among the project's tasks, that says what to check. */
function ownMypyArguments(folder: Folder): string[] {
  if (configNamesTargets(folder.read)) return [];
  const call = ownCalls(folder, 'mypy').find(({ targets }) => targets.length > 0);
  return call ? [...call.words.filter((word) => PLAIN_FLAG.test(word)), ...call.targets] : [];
}

/** The check's own arguments, with what to check added where neither they nor mypy's config say. */
export function mypyArguments({ cwd, check: { args } }: Site): string[] {
  const isCheckable = (path: string): boolean =>
    readStats(join(cwd, path, /\.pyi?$/.test(path) ? '' : '/')) !== undefined;
  const hasTargets =
    targetsAmong(args, isCheckable).length > 0 || configNamesTargets((name) => readText(join(cwd, name)));
  return hasTargets ? args : [...args, ...usualTargets(cwd)];
}

function configNamesTargets(read: Folder['read']): boolean {
  const settings = findSection(read, CONFIGS, 'mypy') ?? {};
  return ['files', 'packages', 'modules'].some((key) => key in settings);
}

function usualTargets(cwd: string): string[] {
  if (readStats(join(cwd, 'src'))) return ['src'];
  const packages = listFolder(cwd)
    .filter((entry) => entry.isDirectory() && !/^(tests?|docs?|examples?|benchmarks?)$/.test(entry.name))
    .map(({ name }) => name)
    .filter((name) => readStats(join(cwd, name, '__init__.py')));
  const modules = listFolder(cwd)
    .map(({ name }) => name)
    .filter((name) => /^(?!setup\.|noxfile\.|conftest\.)\w+\.py$/.test(name));
  return packages.length > 0 ? [...packages, ...modules] : ['.'];
}
