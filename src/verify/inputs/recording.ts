import * as z from 'zod/mini';
import type { Check } from '../../core/check.ts';
import { type FinishedRun, reportSchema, type TestResult } from '../../core/check-result.ts';
import type { Runner } from '../../ecosystems/runner.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { type CacheEntry, cacheEntry } from '../../store/cache.ts';
import { splitInput } from './attribute.ts';
import type { Observation } from './recorder.ts';
import { type InputState, stateSchema } from './states.ts';

/** What a run depends on beside its files, each by the name that `--why` gives it. */
export type Terms = Record<string, string>;

const MOST_WRITES = 5000;
const indexes = z.array(z.number());

const recordingSchema = z.object({
  terms: z.record(z.string(), z.string()),
  exitCode: z.number(),
  report: reportSchema,
  /** How long the last run of the whole took. */
  durationMs: z.number(),
  states: z.array(stateSchema),
  /** Places in `states`. */
  shared: indexes,
  parts: z.array(z.tuple([z.string(), indexes])),
  writes: z.array(z.string()),
  usesSockets: z.boolean(),
  /** Some parts have run since the whole did, so what the whole wrote, such as coverage, is out of date. */
  isCombined: z.optional(z.boolean()),
});

/** The latest result of a check in this workspace, with what each part of it read. */
export type Recording = z.infer<typeof recordingSchema>;

export type Outcome = Pick<FinishedRun, 'exitCode' | 'report' | 'durationMs'>;

export function openRecording({ home, root }: Workspace, { name }: Check): CacheEntry<Recording> {
  return cacheEntry(home, 'recordings', [root, name], recordingSchema);
}

export function testsOf({ report }: Pick<Outcome, 'report'>): TestResult[] {
  return report.kind === 'tests' ? report.tests : [];
}

export function isSettled({ status, retried }: TestResult): boolean {
  return status !== 'failed' && !retried;
}

/** Whether each test belongs to a part that was seen, and the tests account for the exit code. */
export function canTakeApart(
  outcome: Outcome,
  runner: Runner,
  parts: { has(part: string): boolean },
): boolean {
  const { report, exitCode } = outcome;
  if (report.kind !== 'tests' || report.problem || report.bailed) return false;
  const isPlaced = (test: TestResult): boolean => {
    const part = runner.partOf?.(test);
    return part !== undefined && parts.has(part);
  };
  return (
    report.tests.every(isPlaced) &&
    (exitCode !== 0) === report.tests.some(({ status }) => status === 'failed')
  );
}

export function toRecording(terms: Terms, outcome: Outcome, seen: Observation): Recording {
  const states: InputState[] = [];
  const places = new Map<string, number>();
  function place(input: string): number {
    const state = seen.states.get(input);
    if (!state) throw new Error(`${input} has no state`);
    if (!places.has(input)) places.set(input, states.push(state) - 1);
    return places.get(input) ?? 0;
  }
  const shared = [...seen.shared].map(place);
  const parts = [...seen.parts].map(([part, inputs]): [string, number[]] => [part, [...inputs].map(place)]);
  return { terms, ...outcome, states, shared, parts, writes: seen.writes, usesSockets: seen.usesSockets };
}

/** What is known after some parts ran again: theirs is new, and the others' is as it was. */
export function combine(earlier: Recording, seen: Observation): Observation {
  const named = (places: readonly number[]): string[] =>
    places.flatMap((place) => earlier.states[place]?.[0] ?? []);
  const kept = earlier.parts.filter(([part]) => !seen.parts.has(part));
  return {
    // Temporary files have new names in every run.
    writes: [...new Set([...earlier.writes, ...seen.writes])].slice(
      0,
      Math.max(earlier.writes.length, MOST_WRITES),
    ),
    usesSockets: earlier.usesSockets || seen.usesSockets,
    states: new Map([...earlier.states.map((state) => [state[0], state] as const), ...seen.states]),
    shared: new Set([...named(earlier.shared), ...seen.shared]),
    parts: new Map([...kept.map(([part, places]) => [part, new Set(named(places))] as const), ...seen.parts]),
  };
}

/** Makes it one result that stands or falls as a whole. */
export function unite(seen: Observation): Observation {
  const all = [seen.shared, ...seen.parts.values()].flatMap((inputs) => [...inputs]);
  return { ...seen, shared: new Set(all), parts: new Map() };
}

/** Whether some parts wrote a file that another part, or the runner, had read. */
export function writesForOthers(earlier: Recording, { writes, parts }: Observation): boolean {
  const isOwn = new Set(earlier.writes);
  const places = [
    ...earlier.shared.filter((place) => !isOwn.has(splitInput(earlier.states[place]?.[0] ?? '')[1])),
    ...earlier.parts.flatMap(([part, own]) => (parts.has(part) ? [] : own)),
  ];
  const read = new Set(places.map((place) => earlier.states[place]?.[0]));
  return writes.some((path) => read.has(`content:${path}`));
}
