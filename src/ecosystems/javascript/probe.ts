import { writeFileSync } from 'node:fs';
import { delimiter, dirname, join, relative } from 'node:path';
import * as z from 'zod/mini';
import type { TestResult } from '../../core/check-result.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import { inNewFolder, listFolder, makeFolder, packagePath } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import { readReport } from '../command/junit.ts';
import { parseJson } from '../parse.ts';
import type { Job } from '../runner.ts';
import type { TestRunnerName } from './scripts.ts';

/** Past this many, a filter of names would not fit on a command line. */
const MOST_RUN_ALONE = 100;

export interface Probe {
  env: Environment;
  /** The folder that gets one file of results for each run of a runner. */
  results: string;
  /** Stands in for `node`. */
  shim: string;
}

/** What the probe adds to a runner's own command line. */
interface Extras {
  args?: readonly string[];
  only?: readonly TestResult[];
}

/** Sets up assets/node/probe.cjs to catch these runners, however a script comes to start them. */
export function plantProbe(job: Job, runners: readonly TestRunnerName[], { args = [], only }: Extras): Probe {
  const node = findProgram('node', job.env.PATH, job.cwd);
  if (!node) throw new EnvironmentError('node is not on the PATH', 'install Node.js');
  const results = makeFolder(join(job.tmp, 'results'));
  const shim = inNewFolder(join(job.tmp, 'bin', 'node'));
  const preload = `--require ${JSON.stringify(packagePath('assets/node/probe.cjs'))}`;
  writeFileSync(shim, shimScript(node, preload, runners.includes('node_test')), { mode: 0o755 });

  const plan = join(job.tmp, 'plan.json');
  // With several runs, there is no telling which of them holds a test.
  const chosen = only && runners.length === 1 ? selection(only, job.root) : undefined;
  const files = job.parts?.map((part) => join(job.root, part));
  const traced = job.trace && job.root;
  writeFileSync(
    plan,
    JSON.stringify({ runners, results, shim, preload, args, only: chosen ?? (files && { files }), traced }),
  );
  const env = {
    B3UBOT_PLAN: plan,
    NODE_OPTIONS: `${preload} ${job.env.NODE_OPTIONS ?? ''}`,
    PATH: [dirname(shim), job.env.PATH].join(delimiter),
  };
  return { env, results, shim };
}

/** Puts the probe back when a script sets its own `NODE_OPTIONS`, and catches `node --test`. */
function shimScript(node: string, preload: string, catchesNodeTest: boolean): string {
  const standIn = shellWord(packagePath('assets/node/node-test.cjs'));
  return `#!/bin/sh
node=\${B3UBOT_NODE:-${shellWord(node)}}
preload=${shellWord(preload)}
[ -n "$B3UBOT_PLAN" ] || exec "$node" "$@"
case $NODE_OPTIONS in *"$preload"*) ;; *) export NODE_OPTIONS="$preload $NODE_OPTIONS" ;; esac
case "${catchesNodeTest} $* " in "true -"*" --test "* | "true --test "*) exec "$node" ${standIn} "$@" ;; esac
exec "$node" "$@"
`;
}

/** A result with no name stands for a file, a suite or a hook, which no name filter reaches. */
function selection(
  tests: readonly TestResult[],
  root: string,
): { files: string[]; pattern?: string } | undefined {
  if (!tests.every((test) => test.file)) return undefined;
  const files = [...new Set(tests.map((test) => join(root, test.file ?? '')))];
  const names = tests.flatMap((test) => test.name ?? []);
  // A name that had a path or a secret taken out of it no longer matches itself.
  if (
    tests.length > MOST_RUN_ALONE ||
    names.length < tests.length ||
    names.some((name) => /[/*[\n]/.test(name))
  )
    return { files };
  const patterns = names.map((name) =>
    name.replace(/[\\^$.+?()\]{}|]/g, '\\$&').replaceAll(' > ', ' (?:> )?'),
  );
  return { files, pattern: `^ ?(?:${[...new Set(patterns)].join('|')})$` };
}

const resultSchema = z.object({
  type: z.literal('result'),
  file: z.nullish(z.string()),
  /** The jest or vitest project, of which several may run one file. */
  project: z.optional(z.string()),
  titles: z.array(z.coerce.string()),
  name: z.optional(z.string()),
  status: z.enum(['passed', 'failed', 'skipped']),
  /** The result is a suite's or a hook's, not one test's. */
  whole: z.optional(z.boolean()),
  unloaded: z.optional(z.boolean()),
  line: z.optional(z.number()),
  message: z.optional(z.string()),
  details: z.optional(z.string()),
});

const recordSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('start') }),
  z.object({ type: z.literal('end'), bailed: z.boolean() }),
  resultSchema,
]);

/** One run of one runner, of which a script may hold several. */
interface ProbedRun {
  tests: TestResult[];
  finished: boolean;
  bailed: boolean;
}

/** Reads what the reporters in assets/node wrote. */
export function readResults(folder: string, root: string): ProbedRun[] {
  const names = listFolder(folder).map((entry) => entry.name);
  return names.sort().map((name) => {
    const lines = (readReport(join(folder, name)) ?? '').trimEnd().split('\n');
    const records = lines.map((line) => parseJson(line, recordSchema));
    const end = records.find((record) => record?.type === 'end');
    const results = records.filter((record) => record?.type === 'result');
    return {
      // Files finish in any order.
      tests: results.map((result) => toTest(result, root)).sort(byFile),
      finished: end !== undefined && !records.includes(undefined),
      bailed: end?.bailed ?? false,
    };
  });
}

function toTest(result: z.infer<typeof resultSchema>, root: string): TestResult {
  const { titles, project, status, line, message, details } = result;
  const file = result.file ? relative(root, result.file) : undefined;
  const title = titles.join(' > ');
  const id = [file, title && (project ? `[${project}] ${title}` : title)].filter(Boolean).join('::');
  const name = result.whole ? undefined : (result.name ?? (title || undefined));
  const kind = result.unloaded ? 'unloaded' : undefined;
  return { id: id || 'the test run', name, status, kind, file, line, message, details };
}

function byFile(a: TestResult, b: TestResult): number {
  const [left = '', right = ''] = [a.file, b.file];
  return Number(left > right) - Number(left < right);
}
