import { posix } from 'node:path';
import type { Check } from '../core/check.ts';
import { reportedTests, type TestResult } from '../core/check-result.ts';
import type { GateResult } from '../core/gate-result.ts';
import type { Runner } from '../ecosystems/runner.ts';
import { RUNNERS } from '../ecosystems/runners.ts';
import { readLatestPass } from '../store/verifications.ts';
import { cachedTreeRun } from './cache/base-runs.ts';
import type { PlannedGate, RunContext } from './context.ts';
import { heldOutIn } from './executor/oracle.ts';
import { clearedOnBase, FactFinder, runNow } from './fact-finder.ts';
import { findDue } from './inputs/due.ts';
import { openRecording, type Recording, testsOf } from './inputs/recording.ts';
import { toGateResult } from './verdict/result.ts';

/** A quicker suite is not worth a second start of its runner. */
const SHORTEST_SUITE_MS = 3000;
const LARGEST_SHARE = 1 / 4;

/** Runs the likeliest failures by themselves. Anything short of a failure that this change owes is for the whole run. */
export async function findEarlyFailure(
  context: RunContext,
  gate: PlannedGate,
): Promise<GateResult | undefined> {
  const { check } = gate;
  const only =
    RUNNERS[check.use].runsTestsAlone && context.tree !== context.base && !gate.formerly
      ? await findLikelyFailures(context, check)
      : [];
  if (only.length === 0) return undefined;
  const run = await runNow(context, check, 'run', only);
  const failed = reportedTests(run).filter(({ status }) => status === 'failed');
  if (failed.length === 0 || failed.some(({ kind }) => kind === 'unloaded')) return undefined;

  // A test that needs others to run before it fails alone on the base too.
  const base = await clearedOnBase(context, check, failed);
  if (!base) return undefined;

  const finder = new FactFinder(context, gate, run);
  finder.facts.base = base;
  await finder.find('alone');
  const ruling = finder.judge();
  if (typeof ruling === 'string' || ruling.verdict !== 'fail') return undefined;
  const result = toGateResult(gate, run, ruling);
  const notes = [...result.notes, 'the other tests have not run yet'];
  return { ...result, notes, held_out: heldOutIn(run, context.heldOut) };
}

/** A few tests that are the likeliest to be red: those that failed last time, or else those named for a changed file. */
async function findLikelyFailures(context: RunContext, check: Check): Promise<TestResult[]> {
  const { workspace } = context.executor;
  const recording = openRecording(workspace, check).get();
  const onBase = (await cachedTreeRun(context, check, context.base)).get()?.run;
  if (((recording ?? onBase)?.durationMs ?? 0) < SHORTEST_SUITE_MS) return [];

  const latest = readLatestPass(workspace.home, workspace.branch)?.pass.gates.find(
    (gate) => gate.check === check.name,
  );
  const failed = new Set(latest?.verdict === 'fail' ? latest.failures.map(({ id }) => id) : []);
  const subjects = new Set(context.changed.map(subjectOf));
  const isNear = ({ file, status }: TestResult): boolean =>
    status === 'passed' && file !== undefined && subjects.has(subjectOf(file));
  const due = recording
    ? listDueTests(recording, RUNNERS[check.use], workspace.root)
    : onBase
      ? reportedTests(onBase)
      : [];
  const choices = [
    due.filter((test) => failed.has(test.id) || isNear(test)),
    due.filter(({ id }) => failed.has(id)),
  ];
  return choices.find(({ length }) => length <= due.length * LARGEST_SHARE) ?? [];
}

function listDueTests(recording: Recording, runner: Runner, root: string): TestResult[] {
  const due = findDue(recording, {}, runner, root);
  const parts = due?.parts && new Set(due.parts.map(({ name }) => name));
  return due ? testsOf(recording).filter((test) => parts?.has(runner.partOf?.(test) ?? '') ?? true) : [];
}

/** What a file is, or tests: `src/cart.ts`, `cart.test.ts` and `tests/test_cart.py` all give `cart`. */
function subjectOf(path: string): string {
  const stem = posix
    .basename(path)
    .replace(/\..*/, '')
    .replace(/^_*test_|^_+|_(?:test|spec)$/g, '')
    .toLowerCase();
  return /^(?:index|init__|mod|main)$/.test(stem) ? posix.basename(posix.dirname(path)) : stem;
}
