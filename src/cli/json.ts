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

export function resultJson({ unit, message, next, spending, escalated, review }: Result): object {
  return {
    ...unitJson(unit),
    step: unit?.step,
    message,
    next: next ?? null,
    spending,
    escalated,
    review: review && toReviewEvidence(review),
  };
}

export function judgementJson(judgement: VerifyResult): object {
  const { passes, repairs, evidence } = judgement;
  const last = passes.at(-1);
  return {
    ...resultJson(judgement),
    passes: passes.length,
    repairs,
    base: last?.base.tree ?? null,
    base_commit: last?.base.commit ?? null,
    base_label: last?.base.label ?? null,
    tree: last?.tree ?? null,
    gates: last?.gates ?? [],
    planned: last?.planned,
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

export function gateListJson({ source, gates, narrative }: GateList): object {
  const listed = gates.map(({ id, check }) => ({ id, tier: check.tier, check: check.name }));
  return { source, gates: listed, narrative: narrative.length };
}

export function initJson({ checks, ...rest }: InitResult): object {
  return { ...rest, gates: checks.map(({ name, tier }) => ({ id: name, tier, check: name })) };
}

export function diagnosisJson({ gates, provider, ...rest }: Diagnosis): object {
  const listed = gates.map(({ id, check: { name, tier, use, run, args, cwd }, program, obstacle }) => ({
    ...{ id, tier, check: name, use, run, args, cwd },
    program: program ?? null,
    ready: obstacle === undefined,
    ...obstacle,
  }));
  return { ...rest, gates: listed, provider: provider ?? null };
}
