import * as z from 'zod/mini';
import { type Check, checkHash } from '../../core/check.ts';
import type { CheckResult, TestResult } from '../../core/check-result.ts';
import { listChangedFiles } from '../../ecosystems/paths.ts';
import type { Job, Runner, RunnerResult } from '../../ecosystems/runner.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { hashJson } from '../../os/digest.ts';
import { makeFolder, remove } from '../../os/files.ts';
import { stopwatch } from '../../os/time.ts';
import { findTracer } from '../../os/trace/tracer.ts';
import { BUILD, type CacheEntry, cacheEntry } from '../../store/cache.ts';
import { readToolchainHash } from '../cache/toolchain.ts';
import type { RunContext } from '../context.ts';
import { runInWorkspace } from '../executor/run.ts';
import { findDue } from './due.ts';
import { feedsLaterCheck } from './independence.ts';
import { Places } from './places.ts';
import { type Observation, record } from './recorder.ts';
import {
  canTakeApart,
  combine,
  isSettled,
  type Outcome,
  openRecording,
  type Recording,
  type Terms,
  testsOf,
  toRecording,
  unite,
  writesForOthers,
} from './recording.ts';

/** A check on the working tree, of which only what a change calls for is run. */
export class RecordedCheck {
  /** What made it run. */
  why: string | undefined;
  /** How many of its tests' results come from earlier runs. */
  reusedTests = 0;
  /** Whether nothing was due. */
  isReused = false;
  /** What it read, if that is known. */
  recording: Recording | undefined;

  readonly #context: RunContext;
  readonly #check: Check;
  readonly #runner: Runner;
  readonly #entry: CacheEntry<Recording>;
  /** Says why the check is run untraced, once tracing has been seen to disturb it. */
  readonly #disturbance: CacheEntry<string>;
  #wholeMs: number | undefined;

  constructor(context: RunContext, check: Check) {
    const { workspace } = context.executor;
    this.#context = context;
    this.#check = check;
    this.#runner = RUNNERS[check.use];
    this.#entry = openRecording(workspace, check);
    this.#disturbance = cacheEntry(workspace.home, 'untraced', [BUILD, checkHash(check)], z.string());
  }

  /** Scripts and oracles may ask anything of the world, and `ledger_roundtrip` reads b3ubot's own files. */
  static suits({ tier, use, ci }: Check): boolean {
    return (tier === 'T0' || tier === 'T1') && use !== 'ledger_roundtrip' && !ci?.before;
  }

  /** The result is that of the whole check, as is its duration. */
  async run(): Promise<CheckResult> {
    const { executor, changed } = this.#context;
    const request = {
      check: this.#check,
      purpose: 'run',
      changed,
      run: (job: Job) => this.#runDue(job),
    } as const;
    const run = await runInWorkspace(executor, request);
    return { ...run, durationMs: Math.max(run.durationMs, this.#wholeMs ?? 0) };
  }

  /** Only for a tree that held still. */
  keep(): void {
    if (this.recording && !this.isReused) this.#entry.set(this.recording);
  }

  async #runDue(job: Job): Promise<RunnerResult> {
    const { reusesResults, executor, checks } = this.#context;
    const kept = reusesResults ? this.#entry.get() : undefined;
    const feedsOthers =
      kept && kept.parts.length > 0 && feedsLaterCheck(executor.workspace, checks, this.#check, kept);
    const earlier = feedsOthers && kept.isCombined ? undefined : kept;
    const terms = this.#readTerms(job);
    const due = findDue(earlier, terms, this.#runner, job.root);
    if (earlier && !due) {
      this.isReused = true;
      this.recording = earlier;
      return this.#reusing(earlier, testsOf(earlier).length);
    }
    this.why = due?.why;
    const tracer = await findTracer(executor.shell);
    const untraced = 'missing' in tracer ? tracer.missing : this.#disturbance.get();
    const names = due?.parts?.map(({ name }) => name);
    if (
      'program' in tracer &&
      !untraced &&
      !feedsOthers &&
      earlier &&
      names &&
      names.length < earlier.parts.length
    ) {
      const merged = await this.#runParts(tracer.program, { ...job, parts: names }, earlier);
      if (merged) return merged;
      startAfresh(job);
    }
    // This run may fail where the earlier one would still look current. After a shared change, none of it does.
    if (!earlier || names) this.#entry.drop();
    if ('program' in tracer && !untraced) return this.#runWhole(tracer.program, job, terms);
    this.why = unseenBecause(untraced);
    return this.#runner.run(job);
  }

  async #runWhole(tracer: string, job: Job, terms: Terms): Promise<RunnerResult> {
    const elapsed = stopwatch();
    const { result, seen } = await record(tracer, this.#places(), this.#runner, job);
    if ('unseen' in seen) {
      this.why = unseenBecause(seen.unseen);
      if (!seen.isDisturbed) return result;
      this.#disturbance.set(seen.unseen);
      return result.exitCode === 0 ? result : this.#runner.run(startAfresh(job));
    }
    const outcome = { ...result, durationMs: elapsed() };
    if (canTakeApart(outcome, this.#runner, seen.parts))
      this.recording = this.#toRecording(terms, outcome, seen);
    else if (isGreen(outcome)) this.recording = this.#toRecording(terms, outcome, unite(seen));
    return result;
  }

  /** Gives nothing if the parts' results cannot be trusted to stand for the whole. */
  async #runParts(tracer: string, job: Job, earlier: Recording): Promise<RunnerResult | undefined> {
    const runner = this.#runner;
    const { result, seen } = await record(tracer, this.#places(), runner, job);
    if ('unseen' in seen || result.report.kind !== 'tests' || writesForOthers(earlier, seen))
      return undefined;
    const hasRun = (test: TestResult): boolean => seen.parts.has(runner.partOf?.(test) ?? '');
    // Node's runner takes a file that was left out for one test that passed.
    const fresh = testsOf(result).filter((test) => hasRun(test) || !isSettled(test));
    const report = { ...result.report, bailed: undefined, tests: fresh };
    const { durationMs } = earlier;
    if (!canTakeApart({ ...result, report, durationMs }, runner, seen.parts)) return undefined;
    // After a failure the runner may have given up, and that is a result all the same.
    if (result.report.bailed) return result;
    if (!job.parts?.every((part) => seen.parts.has(part))) return undefined;

    const kept = testsOf(earlier).filter((test) => !hasRun(test));
    const tests = inOrderOf(testsOf(earlier), [...kept, ...fresh], runner);
    const outcome = { exitCode: result.exitCode, report: { ...report, tests }, durationMs };
    this.recording = {
      ...this.#toRecording(earlier.terms, outcome, combine(earlier, seen)),
      isCombined: true,
    };
    return this.#reusing(outcome, kept.length);
  }

  #reusing({ exitCode, report, durationMs }: Outcome, tests: number): RunnerResult {
    this.reusedTests = tests;
    this.#wholeMs = durationMs;
    return { exitCode, report };
  }

  #toRecording(terms: Terms, outcome: Outcome, seen: Observation): Recording {
    const { mask } = this.#context.executor;
    // A failure's text may hold a secret, and its part runs again anyway.
    const tests = testsOf(outcome).map((test) => ({
      ...test,
      details: undefined,
      message: test.message && mask(test.message),
    }));
    const report = outcome.report.kind === 'tests' ? { ...outcome.report, tests } : outcome.report;
    return toRecording(terms, { ...outcome, report }, seen);
  }

  #places(): Places {
    const { workspace, shell } = this.#context.executor;
    return new Places(workspace, shell);
  }

  #readTerms(job: Job): Terms {
    const { executor } = this.#context;
    const { checksChanged } = this.#runner;
    return {
      'the build of b3ubot': BUILD,
      'its settings': hashJson([this.#check, executor.sandbox, executor.allow]),
      'its environment': hashJson(job.env),
      'its toolchain': readToolchainHash(executor, this.#check),
      'the list of its files': hashJson([job.check, checksChanged && listChangedFiles(job, checksChanged)]),
    };
  }
}

function unseenBecause(cause: string | undefined): string {
  return `any change counts for it, because ${cause}`;
}

function isGreen(outcome: Outcome): boolean {
  const { report, exitCode } = outcome;
  if (report.kind === 'findings' && report.findings.length > 0) return false;
  return exitCode === 0 && testsOf(outcome).every(isSettled) && !(report.kind === 'tests' && report.problem);
}

/** A runner takes its folder to be empty. */
function startAfresh(job: Job): Job {
  remove(job.tmp);
  makeFolder(job.tmp);
  return job;
}

/** The parts keep their places, so that a report reads the same whichever of them ran. */
function inOrderOf(earlier: readonly TestResult[], tests: TestResult[], runner: Runner): TestResult[] {
  const places = new Map(earlier.map((test, place) => [runner.partOf?.(test), place]));
  const placeOf = (test: TestResult): number => places.get(runner.partOf?.(test)) ?? earlier.length;
  return tests.sort((a, b) => placeOf(a) - placeOf(b));
}
