import { relative } from 'node:path';
import * as z from 'zod/mini';
import { findProgram } from '../../os/programs.ts';
import { requireProgram } from '../builds.ts';
import { readReport } from '../command/junit.ts';
import { staticRun } from '../findings.ts';
import { parseJson } from '../parse.ts';
import { findUp } from '../paths.ts';
import type { Runner } from '../runner.ts';
import { findMissingDistribution } from './diagnose.ts';
import { pythonEnvironment } from './environment.ts';
import { installCommand } from './install.ts';
import { findSection } from './settings.ts';

/** These only tell an editor where things are. */
const EDITOR_SETTINGS = /^(?:venv(?:Path)?|extraPaths|stubPath|python(?:Version|Platform)|\$schema)$/;
const UNRESOLVED = /^Import "([\w.]+)" could not be resolved$/;

const outputSchema = z.object({
  generalDiagnostics: z.array(
    z.object({
      file: z.string(),
      severity: z.string(),
      message: z.string(),
      rule: z.optional(z.string()),
      range: z.optional(z.object({ start: z.object({ line: z.number() }) })),
    }),
  ),
});

export const pyright: Runner = {
  detect({ read }) {
    const own = read('pyrightconfig.json');
    const table = findSection(read, ['pyproject.toml'], 'pyright');
    const keys =
      own === undefined
        ? Object.keys(table ?? {})
        : [...own.matchAll(/"([^"]+)"\s*:/g)].map(([, key = '']) => key);
    const isForEditors = keys.length > 0 && keys.every((key) => EDITOR_SETTINGS.test(key));
    return (own ?? table) !== undefined && !isForEditors && !read('pyproject.toml')?.includes('basedpyright');
  },
  needsNoSettings: true,
  program: (site) =>
    findProgram('pyright', pythonEnvironment(site).PATH, site.cwd) ??
    findUp(site, 'node_modules/.bin/pyright') ??
    'pyright',
  install: (site) => installCommand(site, 'pyright'),

  async run(job) {
    const { args } = job.check;
    const argv = [requireProgram(pyright, job), '--outputjson', ...args];
    const exit = await job.exec(argv, {
      env: pythonEnvironment(job),
      splitStdout: true,
    });
    // The package from PyPI first tells of its own download.
    const json = readReport(exit.output)?.replace(/^[\s\S]*?^(?=\{$)/m, '');
    const counts = args.includes('--warnings') ? /error|warning/ : /error/;
    const found = parseJson(json, outputSchema)?.generalDiagnostics.filter(({ severity }) =>
      counts.test(severity),
    );
    const unresolved = found?.flatMap(({ message }) => UNRESOLVED.exec(message)?.[1] ?? []) ?? [];
    const missing = findMissingDistribution(
      unresolved.map((module) => `No module named ${module}`).join('\n'),
      job,
    );
    if (missing) throw missing;
    return staticRun(
      exit,
      found?.map(({ file, range, rule = 'error', message }) => ({
        file: relative(job.root, file),
        line: range && range.start.line + 1,
        rule,
        message,
      })),
    );
  },
};
