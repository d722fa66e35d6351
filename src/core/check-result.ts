import * as z from 'zod/mini';

const place = {
  /** From the workspace root. */
  file: z.optional(z.string()),
  line: z.optional(z.number()),
};

export const testResultSchema = z.object({
  /** Unique in a report, and the same in any copy of the tree: no line number, time or absolute path. */
  id: z.string(),
  /** What the runner's own filter takes, where that is not the id. */
  name: z.optional(z.string()),
  status: z.enum(['passed', 'failed', 'skipped']),
  /**
   * `unloaded` stands for a file or package that failed before its tests could be listed.
   * `inline` is a test that lives in a source file, such as a doctest.
   */
  kind: z.optional(z.enum(['unloaded', 'inline'])),
  ...place,
  /** One line. */
  message: z.optional(z.string()),
  /** The trace or diff, cut to a few kilobytes. */
  details: z.optional(z.string()),
  /** It passed only when the runner tried it again. The message is that of the try that failed. */
  retried: z.optional(z.boolean()),
});

/** A cause outside the code that the output of a failed run points to. Only the base can confirm it. */
export const suspectSchema = z.object({
  kind: z.enum(['disk', 'memory', 'descriptors', 'port', 'download', 'startup', 'variable']),
  /** The failures that it would explain. */
  ids: z.array(z.string()),
  variables: z.optional(z.array(z.string())),
  cause: z.string(),
  remedy: z.string(),
});

export const findingSchema = z.object({
  ...place,
  rule: z.string(),
  message: z.string(),
  /** A digest of its line's text, which tells it from others like it when lines have moved. */
  source: z.optional(z.string()),
});

export const reportSchema = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('tests'),
    tests: z.array(testResultSchema),
    /** Why the report cannot be taken as whole: it is missing, or the run was cut short. */
    problem: z.optional(z.string()),
    /** The runner gave up at a failure, as it was told to, so later tests are not listed. */
    bailed: z.optional(z.boolean()),
  }),
  z.object({ kind: z.literal('findings'), findings: z.array(findingSchema) }),
  /** Only the exit code is known, and perhaps how many tests the output says were run. */
  z.object({ kind: z.literal('exit'), total: z.optional(z.number()) }),
  /** There was nothing to check, so nothing ran. */
  z.object({ kind: z.literal('vacuous'), reason: z.string() }),
]);

/** What a sandbox seems to have denied a run, and how to allow it. */
const blockSchema = z.object({ cause: z.string(), remedy: z.string(), path: z.optional(z.string()) });

const run = {
  confined: z.optional(z.boolean()),
  blocked: z.optional(blockSchema),
  durationMs: z.number(),
  /** The file with the full output. */
  log: z.optional(z.string()),
  /** The parts of the output around its errors. Empty after exit 0 with no failure. */
  excerpt: z.string(),
};

/** The facts of one run of one check, with no opinion on them. */
export const checkResultSchema = z.discriminatedUnion('ending', [
  z.object({
    ending: z.literal('finished'),
    exitCode: z.number(),
    report: reportSchema,
    /** What a person should know about a run that did not fail. */
    note: z.optional(z.string()),
    suspects: z.optional(z.array(suspectSchema)),
    ...run,
  }),
  z.object({ ending: z.literal('timeout'), ...run }),
  z.object({
    ending: z.literal('unrunnable'),
    cause: z.string(),
    remedy: z.string(),
    /** It ended by SIGKILL, which is how the kernel ends what takes too much memory. */
    killed: z.optional(z.boolean()),
    /** A tool or a dependency is not installed. */
    notInstalled: z.optional(z.boolean()),
    ...run,
  }),
]);

export type Block = z.infer<typeof blockSchema>;
export type TestResult = z.infer<typeof testResultSchema>;
export type LintFinding = z.infer<typeof findingSchema>;
export type Suspect = z.infer<typeof suspectSchema>;
export type Report = z.infer<typeof reportSchema>;
export type CheckResult = z.infer<typeof checkResultSchema>;
export type FinishedRun = Extract<CheckResult, { ending: 'finished' }>;

export function reportedTests(result: CheckResult): TestResult[] {
  return result.ending === 'finished' && result.report.kind === 'tests' ? result.report.tests : [];
}

export function idsWithStatus(result: CheckResult, wanted: TestResult['status']): Set<string> {
  return new Set(reportedTests(result).flatMap(({ id, status }) => (status === wanted ? id : [])));
}
