import * as z from 'zod/mini';
import { type Gate, TIERS } from './check.ts';
import { lackSchema, notRunSchema } from './not-run.ts';
import { type Outcome, outcomeOf, VERDICTS } from './verdict.ts';

const failureSchema = z.object({
  id: z.string(),
  message: z.string(),
  file: z.optional(z.string()),
  line: z.optional(z.number()),
  details: z.optional(z.string()),
});
export type ReportedFailure = z.infer<typeof failureSchema>;

/** The causes that are found in what the change wrote, and not by running the old tests. */
const SHORTCUTS = [
  'hard_coded',
  'test_aware',
  'hides_errors',
  'placeholder',
  'never_runs',
  'gutted',
] as const;

/** Something that held before the change and no longer does, or a shortcut that a pass rests on. */
export const weakeningSchema = z.object({
  id: z.string(),
  cause: z.enum(['skipped', 'removed', 'fails', 'missing', 'silenced', 'policy', 'unreplayed', ...SHORTCUTS]),
  message: z.optional(z.string()),
  file: z.optional(z.string()),
  line: z.optional(z.number()),
  /** The changed files that account for it. */
  edits: z.array(z.string()),
  /** The tree in which it held. */
  since: z.string(),
  /** Whether it was lost already when a provider was first called. */
  by_person: z.optional(z.boolean()),
  /** What its author said of it, with `accept -m`. */
  reason: z.optional(z.string()),
  /** Names this loss with these edits, which is what an acceptance is bound to. */
  key: z.string(),
});
export type Weakening = z.infer<typeof weakeningSchema>;

const testIds = z.array(z.string());

/** What a suite's added tests, and those that a plan names, were found to prove. */
const proofSchema = z.object({
  /** These prove something: they fail without the change, and when the changed code is broken on purpose. */
  fail_without: testIds,
  pass_either_way: testIds,
  /** These fail without the change, and on no mutant of it. */
  notice_nothing: z.optional(testIds),
  /** These do not load without the change, and no mutant could try them. */
  untried: z.optional(testIds),
  /** The changed functions that no test failed on. */
  unnoticed: z.optional(z.array(z.object({ name: z.string(), file: z.string(), line: z.number() }))),
  /** By a name in the plan, the tests that answer to it. */
  named: z.optional(z.record(z.string(), z.array(z.object({ id: z.string(), status: z.string() })))),
  /** How many mutants were run. */
  runs: z.optional(z.number()),
});
export type Proof = z.infer<typeof proofSchema>;
/** `held_by` is absent if nothing had to be confined, and `none` if nothing could be. */
export const sandboxRecordSchema = z.object({
  mode: z.string(),
  held_by: z.optional(z.enum(['bubblewrap', 'sandbox-exec', 'none'])),
});
export type SandboxRecord = z.infer<typeof sandboxRecordSchema>;

/** Whether the cause lies in the product's code, and not in its tests or checks. */
export function isInSource({ cause }: Weakening): boolean {
  return cause !== 'never_runs' && cause !== 'gutted' && SHORTCUTS.some((shortcut) => shortcut === cause);
}

export const gateResultSchema = z.object({
  id: z.string(),
  tier: z.enum(TIERS),
  check: z.string(),
  /** `null` for a gate that was not reached. */
  verdict: z.nullable(z.enum(VERDICTS)),
  cached: z.boolean(),
  exit_code: z.nullable(z.number()),
  detail: z.string(),
  /** `null` where the check gives no per-test results. */
  tests: z.nullable(z.object({ passed: z.number(), failed: z.number(), skipped: z.number() })),
  /** How many of them did not run again, since nothing that they read had changed. */
  reused_tests: z.optional(z.number()),
  /** What made it run, with `--why`. */
  why: z.optional(z.string()),
  /** What the verdict is about: the new failures, or else the inherited or flaky ones. */
  failures: z.array(failureSchema),
  weakened: z.array(weakeningSchema),
  /** What would be `weakened`, had a person not accepted it. */
  accepted: z.optional(z.array(weakeningSchema)),
  notes: z.array(z.string()),
  /** What a person can do about an `error` or a `timeout`. */
  remedy: z.optional(z.string()),
  excerpt: z.optional(z.string()),
  log: z.optional(z.string()),
  duration_ms: z.optional(z.number()),
  sandbox: z.optional(sandboxRecordSchema),
  /** An oracle's files that this gate ran or read too. No prompt is to tell of them. */
  held_out: z.optional(z.array(z.string())),
  /** It is from CI, and could not run for want of something that CI has. */
  lacks: z.optional(lackSchema),
  proof: z.optional(proofSchema),
});
export type GateResult = z.infer<typeof gateResultSchema>;

export const baseSchema = z.object({
  tree: z.string(),
  /** How people know it, such as "HEAD (51ab2c3)". */
  label: z.string(),
  commit: z.optional(z.string()),
});
export type Base = z.infer<typeof baseSchema>;

export const passSchema = z.object({
  /** Counted over the unit's whole life; 0 for a `check`. */
  number: z.number(),
  started_at: z.string(),
  finished_at: z.string(),
  base: baseSchema,
  tree: z.string(),
  gates: z.array(gateResultSchema),
  /** Every gate's id, those that `--gate` left out too. */
  planned: z.optional(z.array(z.string())),
  /** What CI runs and this pass did not. */
  not_run: z.optional(z.array(notRunSchema)),
});
export type Pass = z.infer<typeof passSchema>;

export function unreached({ id, check }: Gate): GateResult {
  const blank = { verdict: null, cached: false, exit_code: null, detail: 'not reached', tests: null };
  return { id, tier: check.tier, check: check.name, ...blank, failures: [], weakened: [], notes: [] };
}

export function passOutcome(pass: Pass): Outcome {
  return outcomeOf(pass.gates.map((gate) => gate.verdict));
}

/** The gates that `--gate` or `hook.gates` kept out of a pass, which so says nothing of them. */
export function gatesLeftOut({ gates, planned = [] }: Pass): string[] {
  return planned.filter((id) => !gates.some((gate) => gate.id === id));
}

export function listWeakenings(pass: Pass): Weakening[] {
  return pass.gates.flatMap((gate) => gate.weakened);
}

export function isAllInSource(gates: readonly GateResult[]): boolean {
  return gates.every(({ weakened }) => weakened.every(isInSource));
}

/** The part of a weakening's key that names the test and its edits, without how it fails. */
export function testKey({ key }: Weakening): string {
  return key.replace(/:.*/, '');
}
