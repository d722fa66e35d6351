import { join, relative, resolve } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { replaceFile } from '../../os/atomic-write.ts';
import { readStats, readText, remove } from '../../os/files.ts';
import type { Adapter, Job } from '../adapter.ts';
import { readReport } from '../command/junit.ts';
import { freshBytecode } from './bytecode.ts';
import { interpreterOf, pythonEnvironment } from './environment.ts';
import { installCommand } from './install.ts';
import { mypyArguments, ownMypyArguments } from './mypy-arguments.ts';
import { mentions } from './project.ts';
import { impostorOf, requireTool, runTool, staticRun } from './tool.ts';

/** Text, because `--output=json` came only with mypy 1.11. */
const FLAGS = ['--no-pretty', '--no-color-output', '--show-error-codes', '--show-absolute-path'];
const ERROR = /^(.+?)(?::(\d+))?(?::\d+)*: error: (.+?)(?: {2}\[([\w-]+)\])?$/gm;

export const mypy: Adapter = {
  detect: (folder) =>
    ['mypy.ini', '.mypy.ini'].some((name) => folder.paths.includes(name)) ||
    mentions(folder, ['pyproject.toml', 'setup.cfg'], /^\s*\[\[?(tool\.)?mypy[\].]/m),
  ownArguments: ownMypyArguments,
  program: interpreterOf,
  install: (site) => installCommand(site, 'mypy'),
  preflight: (job) => requireTool(job, 'mypy'),

  async run(job) {
    const impostor = impostorOf('mypy', job);
    if (impostor) return { exitCode: 1, report: { kind: 'findings', findings: [impostor] } };

    const args = [...mypyArguments(job), ...FLAGS, `--cache-dir=${trustworthyCache(job)}`];
    const exit = await runTool(job, 'mypy', args, {
      env: { ...pythonEnvironment(job), ...freshBytecode(job) },
    });
    const errors = [...(readReport(exit.output) ?? '').matchAll(ERROR)];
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
function trustworthyCache(job: Job): string {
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
