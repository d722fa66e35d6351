import type { Check } from '../core/check.ts';
import { showCheck } from '../core/check.ts';
import type { Result, VerifyResult } from '../core/result.ts';
import { isAdopted, type Unit } from '../core/unit.ts';
import { toReviewEvidence } from '../review/evidence.ts';
import type { Diagnosis } from '../setup/doctor.ts';
import type { InitResult } from '../setup/init.ts';
import type { GateList } from '../units/gates.ts';
import type { Next } from '../units/next.ts';
import type { WorkspaceStatus } from '../units/status.ts';

/** An adopted working tree has a state, but no name. */
function unitJson(unit: Unit | undefined): object {
  return { unit: unit && !isAdopted(unit) ? unit.id : null, state: unit?.state ?? null };
}

export function resultJson({
  unit,
  message,
  next,
  spending,
  escalated,
  review,
  narrative,
  limit,
  attempt,
}: Result): object {
  return {
    ...unitJson(unit),
    step: unit?.step,
    message,
    next: next ?? null,
    spending,
    escalated,
    limit,
    attempt,
    narrative_gates: narrative?.length ? narrative : undefined,
    review: review && toReviewEvidence(review),
  };
}

export function judgementJson(judgement: VerifyResult): object {
  const { passes, repairs, evidence } = judgement;
  const fixes = judgement.applied.flatMap(({ fix, files }) => (fix ? { gate: fix, files } : []));
  const last = passes.at(-1);
  return {
    ...resultJson(judgement),
    passes: passes.length,
    repairs,
    fixes: fixes.length > 0 ? fixes : undefined,
    base: last?.base.tree ?? null,
    base_commit: last?.base.commit ?? null,
    base_label: last?.base.label ?? null,
    tree: last?.tree ?? null,
    gates: last?.gates ?? [],
    planned: last?.planned,
    not_run: last?.not_run ?? [],
    evidence,
  };
}

export function statusJson(status: WorkspaceStatus): object {
  const { unit, branch, open, unstarted, planned, elsewhere, latest, resumesAt, review, running, next } =
    status;
  const brief = ({ id, state, step, goal }: Unit): object => ({ unit: id, state, step, goal });
  return {
    ...unitJson(unit),
    branch,
    step: unit?.step,
    goal: unit?.goal,
    base: unit?.base?.tree,
    passes: unit?.passes.length,
    repairs: unit?.repairs,
    moves: unit?.moves,
    resumes_at: resumesAt,
    last_pass: latest && { ...latest.pass, current: latest.isCurrent },
    review: review && toReviewEvidence(review),
    open: open.map(brief),
    unstarted: unstarted.map(brief),
    planned: planned.map(({ unit, goal }) => ({ unit, goal })),
    elsewhere: elsewhere.map((each) => ({ ...brief(each), branch: each.branch })),
    running: running && { command: running.purpose, pid: running.pid },
    next,
  };
}

export function nextJson({ unit, step, text, details, handler, next }: Next): object {
  return {
    ...unitJson(unit),
    step,
    instruction: text,
    details,
    handler: handler ?? null,
    next: next ?? null,
  };
}

export function gateListJson({ source, gates, narrative, notRun }: GateList): object {
  const listed = gates.map(({ id, check }) => ({
    id,
    tier: check.tier,
    check: check.name,
    ...originJson(check, source),
  }));
  return { source, gates: listed, narrative: narrative.length, not_run: notRun };
}

function originJson(check: Check, source: string): object {
  const { ci, cwd, env, fix } = check;
  const origin = ci?.file ?? source;
  return { command: showCheck(check), cwd, env, origin, job: ci?.job, kind: ci?.kind, fix };
}

export function initJson({ checks, ...rest }: InitResult): object {
  return { ...rest, gates: checks.map(({ name, tier }) => ({ id: name, tier, check: name })) };
}

export function diagnosisJson({ gates, provider, notRun, ...rest }: Diagnosis): object {
  const listed = gates.map(({ id, check, program, obstacle }) => ({
    ...{ id, tier: check.tier, check: check.name, use: check.use, run: check.run, args: check.args },
    ...originJson(check, rest.source),
    program: program ?? null,
    ready: obstacle === undefined,
    ...obstacle,
  }));
  return { ...rest, gates: listed, not_run: notRun, provider: provider ?? null };
}
