import { join, relative } from 'node:path';
import * as z from 'zod/mini';
import type { TestResult } from '../../core/check-result.ts';
import { listFolder } from '../../os/files.ts';
import { readReport } from '../command/junit.ts';
import { parseJson } from './manifest.ts';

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
interface RunnerResults {
  tests: TestResult[];
  finished: boolean;
  bailed: boolean;
}

/** Reads what the reporters in assets/node wrote. */
export function readResults(folder: string, root: string): RunnerResults[] {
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
