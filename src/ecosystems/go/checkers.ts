import { join } from 'node:path';
import * as z from 'zod/mini';
import { requireProgram, stopAtMissing } from '../builds.ts';
import { readReport } from '../command/junit.ts';
import { findReportedFile } from '../command/junit-files.ts';
import { findLine } from '../command/suite.ts';
import type { Recognized } from '../ecosystem.ts';
import { findTaskCalls, readFindingLines, staticRun } from '../findings.ts';
import { parseJson, withoutFlags } from '../parse.ts';
import { findUp } from '../paths.ts';
import type { Runner } from '../runner.ts';
import { defaultPackages, goObstacles, INSTALL_GO } from './go-test.ts';

const INSTALL_GOLANGCI = 'install the golangci-lint that its config is for, from https://golangci-lint.run';
const GOLANGCI_CONFIG = /^\.golangci\.(?:ya?ml|toml|json)$/;
/** By itself it shows only some of its findings, so a new one could hide behind old ones. */
const SHOW_ALL = ['--max-issues-per-linter=0', '--max-same-issues=0', '--uniq-by-line=false'];

const reportSchema = z.object({
  Issues: z.nullable(
    z.array(
      z.object({
        FromLinter: z.string(),
        Text: z.string(),
        Pos: z.object({ Filename: z.string(), Line: z.number() }),
      }),
    ),
  ),
});

export const goVet: Runner = {
  detect: (folder) => folder.paths.includes('go.mod') && findTaskCalls(folder, '(?:go|GO\\)) vet').length > 0,
  ownArguments: (folder) =>
    findTaskCalls(folder, '(?:go|GO\\)) vet')[0]?.filter((arg) => arg !== './...') ?? [],
  commandWords: ['vet'],
  needsNoSettings: true,
  program: () => 'go',
  install: () => INSTALL_GO,

  async run(job) {
    const { args } = job.check;
    const exit = await job.exec([requireProgram(goVet, job), 'vet', ...args, ...defaultPackages(args)]);
    if (exit.code === 0) return staticRun(exit);
    stopAtMissing(exit, goObstacles(job));
    return staticRun(exit, readFindingLines(exit, job, job.cwd, 'vet'));
  },
};

export const golangciLint: Runner = {
  detect: ({ paths }) => paths.includes('go.mod') && paths.some((path) => GOLANGCI_CONFIG.test(path)),
  commandWords: ['golangci-lint'],
  needsNoSettings: true,
  program: (site) => findUp(site, 'bin/golangci-lint') ?? 'golangci-lint',
  install: () => INSTALL_GOLANGCI,

  async run(job) {
    const program = requireProgram(golangciLint, job);
    const report = join(job.tmp, 'report.json');
    const isFirstVersion = findLine(await job.exec([program, '--version']), /version v?1\./) !== undefined;
    const output = isFirstVersion
      ? [`--out-format=json:${report},line-number`]
      : [`--output.json.path=${report}`, '--output.text.path=stdout', '--path-mode=abs'];
    const flags = [...output, ...SHOW_ALL, '--fix=false', '--issues-exit-code=1', '--allow-parallel-runners'];
    // Its cache would answer with the paths of another copy of the tree.
    const exit = await job.exec([program, 'run', ...flags, ...job.check.args], {
      env: { GOLANGCI_LINT_CACHE: job.cache },
    });
    if (exit.code !== 0) {
      stopAtMissing(exit, [
        ...goObstacles(job),
        [
          /unsupported version of the configuration|configuration file for golangci-lint v2|used to build golangci-lint is lower|unknown flag: --path-mode/,
          INSTALL_GOLANGCI,
        ],
        [/go command required|"go": executable file not found/, INSTALL_GO],
      ]);
    }
    const issues = exit.code === 1 ? parseJson(readReport(report), reportSchema)?.Issues : [];
    return staticRun(
      exit,
      issues?.map(({ FromLinter, Text, Pos }) => ({
        file: findReportedFile(Pos.Filename, job),
        line: Pos.Line,
        rule: FromLinter,
        // A package that does not compile is one issue, whose first line only names it.
        message: Text.replace(/^: # .*\n/, ''),
      })),
    );
  },
};

export function recognizeChecker([program, command, ...args]: readonly string[]): Recognized | undefined {
  if (program === 'go' && command === 'vet')
    return { use: 'go_vet', args: args.filter((arg) => !/^(?:-v|-json|\.\/\.\.\.)$/.test(arg)) };
  if (program !== 'golangci-lint' || command !== 'run') return undefined;
  return {
    use: 'golangci_lint',
    args: withoutFlags(args, /^(?:-v|--verbose|\.\/\.\.\.)$/, /^--(?:out-format|output\.\S+\.path|color)$/),
  };
}
