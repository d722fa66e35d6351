import { join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { copyFile, makeFolder, readText } from '../../os/files.ts';
import { requireProgram } from '../builds.ts';
import { parseJunit } from '../command/junit.ts';
import { findReportedFile } from '../command/junit-files.ts';
import type { SuiteRules } from '../command/suite.ts';
import { runEach, runReportingSuite } from '../command/suite.ts';
import { bareCommand } from '../javascript/checkers.ts';
import { packageIn, parseManifest } from '../javascript/project.ts';
import type { ScriptCommand } from '../javascript/scripts.ts';
import { hasTestScript, scriptCommands } from '../javascript/scripts.ts';
import type { SettingsTable } from '../parse.ts';
import { isTable, tableAt, toList, withoutFlags } from '../parse.ts';
import { commandIn, findUp, leadsTo } from '../paths.ts';
import type { Folder, Job, Runner, Site } from '../runner.ts';
export const DENO_CONFIGS = ['deno.json', 'deno.jsonc'];
const TEST_FILE = /(?:^|[/._])test\.[cm]?[jt]sx?$|(?:^|\/)__tests__\//;
const DECLARES_TESTS = /\bDeno\.test\b|testing\/bdd|["']node:test["']/;
const DROPPED_SWITCHES = /^--(?:watch|fail-fast|coverage\S*|clean|permit-no-files)$/;
const DROPPED_OPTIONS = /^--(?:junit-path|reporter)$/;

export const denoTest: Runner = {
  detect(folder) {
    const { paths, read } = folder;
    // The package's own script is a check already.
    if (!DENO_CONFIGS.some((name) => paths.includes(name)) || hasTestScript(packageIn(folder))) return false;
    return (
      findTaskCommands(read).length > 0 ||
      paths.some((path) => TEST_FILE.test(path) && DECLARES_TESTS.test(read(path) ?? ''))
    );
  },
  covers: ({ read }, { path }) => {
    const { workspace } = parseConfig(read);
    return leadsTo(toList(isTable(workspace) ? workspace.members : workspace), path);
  },
  commandWords: ['deno'],
  program: (site) => findUp(site, 'node_modules/.bin/deno') ?? 'deno',
  install: () => 'install Deno, from https://deno.com',

  async run(job) {
    const program = requireProgram(denoTest, job);
    const read = (name: string): string | undefined => readText(join(job.cwd, name));
    const own = job.check.ci?.direct ? [] : findTaskCommands(read);
    const reports = makeFolder(join(job.tmp, 'reports'));
    return runReportingSuite(job, denoRules(job, reports), () =>
      runEach(own.length > 0 ? own : [bareCommand('deno', ['test'])], (command, index) => {
        const args = withoutReporting([...command.args.slice(1), ...job.check.args]);
        const choosesLock =
          'lock' in parseConfig(read) || args.some((arg) => /^--(?:frozen|(?:no-)?lock)\b/.test(arg));
        const flags = [
          `--junit-path=${join(reports, `${index}.xml`)}`,
          ...(choosesLock ? [] : copyLockfile(job)),
        ];
        return job.exec([program, 'test', ...flags, ...args], {
          env: { ...command.env, NO_COLOR: '1', DENO_NO_UPDATE_CHECK: '1' },
        });
      }),
    );
  },
};

export function withoutReporting(args: readonly string[]): string[] {
  const kept = withoutFlags(args, DROPPED_SWITCHES, DROPPED_OPTIONS);
  // After `--`, this has snapshots written instead of compared.
  return kept.filter((arg) => arg !== '--update' && arg !== '-u');
}

/** Deno writes to its lockfile whatever it resolves anew. */
function copyLockfile(job: Job): string[] {
  const [lockfile, copy] = [findUp(job, 'deno.lock'), join(job.tmp, 'deno.lock')];
  if (lockfile) copyFile(lockfile, copy);
  return [`--lock=${copy}`];
}

function parseConfig(read: Folder['read']): SettingsTable {
  return tableAt(parseJsonc(DENO_CONFIGS.map(read).find(Boolean) ?? '{}'), []);
}

/** Each `deno test` that the `test` task comes to run. */
function findTaskCommands(read: Folder['read']): ScriptCommand[] {
  const tasks = Object.entries(tableAt(parseConfig(read), ['tasks'])).map(([name, task]) => {
    const steps = isTable(task)
      ? [...toList(task.dependencies).map((other) => `deno task ${other}`), task.command ?? '']
      : [task];
    return [name, steps.filter(Boolean).join(' && ').replaceAll('deno task', 'yarn run')];
  });
  const manifest = { ...parseManifest(undefined), scripts: Object.fromEntries(tasks) };
  return scriptCommands(manifest, 'test').filter(({ tool, args }) => tool === 'deno' && args[0] === 'test');
}

function denoRules(site: Site, reports: string): SuiteRules {
  return {
    reports,
    parse: (text) =>
      parseJunit(text, (test, { attributes, suites }) => {
        const file = findReportedFile(suites[0], site);
        return { ...test, id: `${file ?? suites[0]}::${attributes.name}`, file };
      }),
    buildError:
      /^(?:error: )?TS\d+ \[ERROR\]|^\S+ \(uncaught error\)$|^error: (?:Module not found|The module's source code)/,
    missing: [
      [
        /^error: .*(?:not found in cache|failed to load|Failed loading https?:|Import 'https?:.* failed)|Did you forget to run `deno install`|error sending request/,
        commandIn(site.check.cwd, 'deno install'),
      ],
    ],
  };
}
