import { basename, join, relative } from 'node:path';
import { makeFolder, readText } from '../../os/files.ts';
import { removeOutdated, requireProgram, sourcesUnder } from '../builds.ts';
import type { SuiteRules } from '../command/suite.ts';
import { runEach, runReportingSuite } from '../command/suite.ts';
import { commandIn, findUp, NOT_OURS } from '../paths.ts';
import type { Folder, Runner } from '../runner.ts';
import { parseTrx } from './trx.ts';

const PROJECT_FILE = /\.(?:cs|fs|vb)proj$/;
const SOLUTION = /\.slnx?$/;
const TEST_PROJECT = /Microsoft\.NET\.Test\.Sdk|MSTest|"(?:xunit|NUnit|TUnit)\b|<IsTestProject>\s*true/i;
const INSTALL = 'install the .NET SDK that the project asks for, from https://dot.net';
/** The output is read, and no build server may outlive the check. */
const ENVIRONMENT = {
  DOTNET_CLI_UI_LANGUAGE: 'en',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_NOLOGO: '1',
  MSBUILDDISABLENODEREUSE: '1',
  MSBUILDTERMINALLOGGER: 'off',
  UseSharedCompilation: 'false',
};

export const dotnetTest: Runner = {
  detect: (folder) => listTestProjects(folder).length > 0,
  commandWords: ['dotnet'],
  program: () => 'dotnet',
  install: () => INSTALL,

  async run(job) {
    const { args, cwd } = job.check;
    requireProgram(dotnetTest, job);
    await removeOutdated(job, PROJECT_FILE, ['obj/Debug', 'obj/Release']);
    const namesTarget = args.some(
      (arg, at) => PROJECT_FILE.test(arg) || SOLUTION.test(arg) || (at === 0 && !arg.startsWith('-')),
    );
    const targets = namesTarget ? [] : chooseTargets(job.cwd).map((path) => [path]);
    // The newer test platform has no report without a further package. It fails a run of no tests by itself.
    if (readText(findUp(job, 'global.json') ?? '')?.includes('Microsoft.Testing.Platform')) {
      const { code } = await job.exec(['dotnet', 'test', ...args], { env: ENVIRONMENT });
      return { exitCode: code, report: { kind: 'exit' } };
    }
    const reports = makeFolder(join(job.tmp, 'reports'));
    const rules: SuiteRules = {
      reports: `${reports}/*.trx`,
      parse: (text) => parseTrx(text, job),
      buildError: /: error [A-Z]+\d+: |test run was aborted/i,
      missing: [
        [/: error (?:NU1\d+|NETSDK1004)/, commandIn(cwd, 'dotnet restore')],
        [
          /: error NETSDK1045|SDK was not found|No \.NET SDKs were found|You must install or update \.NET/,
          INSTALL,
        ],
      ],
    };
    const flags = ['--logger', 'trx', '--results-directory', reports];
    return runReportingSuite(job, rules, () =>
      runEach(targets.length > 0 ? targets : [[]], (target) =>
        job.exec(['dotnet', 'test', ...target, ...flags, ...args], { env: ENVIRONMENT }),
      ),
    );
  },
};

function listTestProjects({ paths, read }: Folder): string[] {
  // What makes it a test project may be set for the whole folder.
  const isTest = (path: string): boolean =>
    /Tests?\.\w+proj$/.test(path) || TEST_PROJECT.test(read(path) ?? '');
  return paths.filter((path) => PROJECT_FILE.test(path) && !NOT_OURS.test(path) && isTest(path));
}

/** The one solution that holds every test project, or else each of those. */
function chooseTargets(cwd: string): string[] {
  const paths = [...sourcesUnder(cwd)].map((path) => relative(cwd, path)).sort();
  const read = (path: string): string | undefined => readText(join(cwd, path));
  const projects = listTestProjects({ paths, read });
  const solution = paths.find(
    (path) => SOLUTION.test(path) && projects.every((project) => read(path)?.includes(basename(project))),
  );
  return solution ? [solution] : projects;
}
