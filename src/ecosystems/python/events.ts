import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Report, TestResult } from '../../core/check-result.ts';
import { count, firstLine, listSome } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import { readReport } from '../command/junit.ts';
import type { Job } from '../runner.ts';
import {
  dropStaleBytecode,
  ownSourceFirst,
  PYTHON_ASSETS,
  pythonEnvironment,
  searchPath,
} from './environment.ts';
import { requireFreshBuilds } from './stale-builds.ts';

const text = z.optional(z.string());

/** What assets/python/b3ubot_events.py writes. */
const eventSchema = z.discriminatedUnion('event', [
  z.object({ event: z.literal('planned'), ids: z.array(z.string()) }),
  z.object({ event: z.literal('started'), id: z.string(), file: text }),
  z.object({
    event: z.literal('result'),
    id: z.string(),
    status: z.enum(['passed', 'failed', 'skipped']),
    kind: z.optional(z.enum(['unloaded', 'inline'])),
    file: text,
    line: z.optional(z.number()),
    message: text,
    details: text,
  }),
  z.object({ event: z.literal('builds'), paths: z.array(z.string()) }),
  z.object({ event: z.literal('interrupted'), reason: z.string() }),
  z.object({ event: z.literal('finished'), bailed: z.boolean() }),
]);
type PythonEvent = z.infer<typeof eventSchema>;

/** A test has one result for each of its phases and subtests, and the weightiest stands. */
const WEIGHT = { skipped: 0, passed: 1, failed: 2 };

const eventsPath = (job: Job): string => join(job.tmp, 'events.jsonl');

/** The environment of a test run that writes events. */
export function prepareRecording(job: Job): Environment {
  const orders = join(job.tmp, 'job.json');
  const only = job.only?.map((test) => test.id);
  writeFileSync(
    orders,
    JSON.stringify({ root: job.root, tmp: job.tmp, events: eventsPath(job), only, listsRest: job.listsRest }),
  );
  return {
    ...pythonEnvironment(job),
    ...dropStaleBytecode(job),
    ...ownSourceFirst(job),
    PYTHONPATH: searchPath(PYTHON_ASSETS, job.env.PYTHONPATH),
    B3UBOT_PYTHON_JOB: orders,
    COVERAGE_FILE: join(job.tmp, 'coverage'),
    HYPOTHESIS_STORAGE_DIRECTORY: join(job.tmp, 'hypothesis'),
  };
}

export async function readRecordedReport(job: Job, runner: string): Promise<Report> {
  // What follows the last line end is empty, or was torn by the end of the process.
  const lines = (readReport(eventsPath(job)) ?? '').split('\n').slice(0, -1);
  const events = lines.map((line) => eventSchema.parse(JSON.parse(line)));
  await requireFreshBuilds(
    job,
    eventsNamed('builds', events).flatMap(({ paths }) => paths),
  );
  const results = new Map<string, TestResult>();
  for (const { event: _, ...result } of eventsNamed('result', events)) {
    const earlier = results.get(result.id);
    if (!earlier || WEIGHT[result.status] > WEIGHT[earlier.status]) results.set(result.id, result);
  }
  const tests = [...results.values()];
  if (eventsNamed('finished', events).some(({ bailed }) => bailed))
    return { kind: 'tests', tests, bailed: true };

  const unfinished = eventsNamed('started', events)
    .filter(({ id }) => !results.has(id))
    .map(({ id, file }): TestResult => ({ id, file, status: 'failed', message: 'the test never finished' }));
  return {
    kind: 'tests',
    tests: [...tests, ...unfinished],
    problem: describeProblem(events, results, runner),
  };
}

function describeProblem(
  events: PythonEvent[],
  results: Map<string, TestResult>,
  runner: string,
): string | undefined {
  const [interruption] = eventsNamed('interrupted', events);
  if (interruption) return `${runner} was stopped early: ${firstLine(interruption.reason)}`;
  const plans = eventsNamed('planned', events);
  if (plans.length === 0) return `${runner} ended before it had collected the tests`;
  if (events.at(-1)?.event !== 'finished') return `${runner} ended in the middle of the run`;
  const unrun = [...new Set(plans.flatMap(({ ids }) => ids))].filter((id) => !results.has(id));
  if (unrun.length === 0) return undefined;
  return `${runner} collected ${count(unrun.length, 'test')} that it did not run: ${listSome(unrun, 3)}`;
}

function eventsNamed<Name extends PythonEvent['event']>(
  name: Name,
  events: PythonEvent[],
): Extract<PythonEvent, { event: Name }>[] {
  return events.filter((event): event is Extract<PythonEvent, { event: Name }> => event.event === name);
}
