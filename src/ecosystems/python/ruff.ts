import { relative } from 'node:path';
import * as z from 'zod/mini';
import { findProgram } from '../../os/programs.ts';
import { readReport } from '../command/junit.ts';
import { staticRun } from '../findings.ts';
import { parseJson } from '../parse.ts';
import type { Folder, Runner, Site } from '../runner.ts';
import { pythonEnvironment } from './environment.ts';
import { installCommand } from './install.ts';
import { findSection } from './settings.ts';
import { ownCalls } from './task-calls.ts';

const outputSchema = z.array(
  z.object({
    filename: z.string(),
    location: z.nullish(z.object({ row: z.number() })),
    code: z.nullish(z.string()),
    message: z.string(),
  }),
);

/** Without the first two, `fix` or `fix-only` in the config rewrites the source and exits 0. */
const FLAGS = ['--no-fix', '--no-fix-only', '--no-cache', '--output-format=json'];

function program(site: Site): string {
  return findProgram('ruff', pythonEnvironment(site).PATH, site.cwd) ?? 'ruff';
}

/** Every path that the project's tasks lint. With none, ruff takes the whole folder. */
function ownArguments(folder: Folder): string[] {
  const calls = ownCalls(folder, `ruff["', ]+check`);
  const isWhole = calls.some(({ targets }) => targets.length === 0 || targets.includes('.'));
  return isWhole ? [] : [...new Set(calls.flatMap(({ targets }) => targets))];
}

export const ruff: Runner = {
  statMatters: /\.(?:pyi?|ipynb|toml)$/,
  detect({ paths, read }) {
    const settings = findSection(read, ['pyproject.toml'], 'ruff');
    const setsUpLinting = settings !== undefined && Object.keys(settings).join() !== 'format';
    return setsUpLinting || ['ruff.toml', '.ruff.toml'].some((name) => paths.includes(name));
  },
  ownArguments,
  covers: (_, { name }) => name === 'ruff',
  needsNoSettings: true,
  program,
  install: (site) => installCommand(site, 'ruff'),

  async run(job) {
    const exit = await job.exec([program(job), 'check', ...FLAGS, ...job.check.args], { splitStdout: true });
    const findings = parseJson(readReport(exit.output), outputSchema)?.map(
      ({ filename, location, code, message }) => ({
        file: relative(job.root, filename),
        line: location?.row,
        rule: code ?? 'invalid-syntax',
        message,
      }),
    );
    return staticRun(exit, findings);
  },
  async fix(job) {
    const args = job.check.args.filter((arg) => !/^--(?:unsafe-fixes|no-fix|diff)$/.test(arg));
    return staticRun(
      await job.exec([program(job), 'check', '--fix', '--no-unsafe-fixes', '--no-cache', ...args]),
    );
  },
};
