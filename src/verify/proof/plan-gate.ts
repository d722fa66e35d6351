import { defineCheck } from '../../core/check.ts';
import type { GateResult, Proof } from '../../core/gate-result.ts';
import { unreached } from '../../core/gate-result.ts';
import { pathMatcher } from '../../core/globs.ts';
import { count, listSome } from '../../core/text.ts';
import { stopsThePass } from '../../core/verdict.ts';
import type { RunContext } from '../context.ts';
import type { Plan } from '../plan.ts';

const PLAN_GATE = { id: 'plan', check: defineCheck({ name: 'plan', tier: 'T1', use: 'command' }) };

/** One thing that the plan asks for. Without `isMet`, nothing could tell. */
interface Term {
  id: string;
  isMet?: boolean;
  evidence: string;
}

/** Holds the work to its ratified plan: the locks always, and the tests once every gate has run through. */
export function planGate(context: RunContext, plan: Plan, gates: readonly GateResult[]): GateResult[] {
  const terms = plan.target.unit?.ratification?.terms;
  if (!terms) return [];
  const haveRun =
    gates.length === plan.planned?.length && gates.every(({ verdict }) => verdict && !stopsThePass(verdict));
  const proofs = gates.flatMap(({ proof }) => proof ?? []);
  const found = [
    ...terms.locks.flatMap(({ id, keep }) => (keep.length > 0 ? checkLock(id, keep, context.changed) : [])),
    ...(haveRun
      ? terms.deliverables.flatMap(({ id, tests }) => tests.map((test) => checkDeliverable(id, test, proofs)))
      : []),
    ...(haveRun && terms.needs_proof ? [checkAnyProof(proofs)] : []),
  ];
  if (found.length === 0) return [];

  const [unmet, unknown] = [false, undefined].map((wanted) =>
    found.filter(({ isMet }) => isMet === wanted),
  ) as [Term[], Term[]];
  const unbound = [
    ...terms.deliverables.filter(({ tests }) => tests.length === 0),
    ...terms.locks.filter(({ keep }) => keep.length === 0),
  ];
  const verdict = unknown.length > 0 ? 'error' : unmet.length > 0 ? 'fail' : 'pass';
  const result: GateResult = {
    ...unreached(PLAN_GATE),
    id: plan.planned?.includes(PLAN_GATE.id) ? `[${PLAN_GATE.id}]` : PLAN_GATE.id,
    verdict,
    detail:
      unknown[0]?.evidence ??
      (unmet.length > 0
        ? `not met: ${listSome(unmet.map(({ id }) => id))}`
        : `${count(found.length, 'term')} met`),
    failures: unmet.map(({ id, evidence }) => ({ id, message: evidence })),
    notes: [
      ...found.flatMap(({ id, isMet, evidence }) => (isMet ? `${id}: ${evidence}` : [])),
      ...unbound.map(({ id }) => `${id}: no check is bound to it, so it is for a person to judge`),
    ],
    remedy:
      unknown.length > 0
        ? 'b3ubot draft --amend, and give the step a gate that runs tests, or `Proof: none` and no `[test: …]`'
        : undefined,
  };
  return [result];
}

function checkLock(id: string, globs: readonly string[], changed: readonly string[]): Term {
  const touched = changed.filter(pathMatcher(globs));
  return touched.length > 0
    ? {
        id,
        isMet: false,
        evidence: `the plan keeps ${globs.join(', ')} as it was, and the work changes ${listSome(touched)}`,
      }
    : { id, isMet: true, evidence: `${globs.join(', ')} is as it was` };
}

function checkDeliverable(id: string, name: string, proofs: readonly Proof[]): Term {
  if (!proofs.some(({ named }) => named))
    return { id, evidence: `${id} names ${name}, and no gate could list its tests` };
  const tests = proofs.flatMap(({ named }) => named?.[name] ?? []);
  const unmet = (why: string): Term => ({ id, isMet: false, evidence: `${name} ${why}` });
  if (tests.length === 0) return unmet('does not exist, or no gate runs it');
  if (tests.some(({ status }) => status === 'failed')) return unmet('fails');
  if (tests.every(({ status }) => status === 'skipped')) return unmet('is skipped');
  const isIn = (list: (proof: Proof) => string[] | undefined): boolean =>
    proofs.some((proof) => tests.some((test) => list(proof)?.includes(test.id)));
  if (isIn(({ fail_without }) => fail_without))
    return { id, isMet: true, evidence: `${name} passes, and proves the change` };
  if (isIn(({ untried }) => untried))
    return {
      id,
      isMet: true,
      evidence: `${name} passes, and does not load without the change. Nothing could be broken to try it further`,
    };
  return unmet(
    isIn(({ notice_nothing }) => notice_nothing)
      ? 'proves nothing: it still passes when the changed code is broken on purpose'
      : 'proves nothing: it passes without the change too',
  );
}

function checkAnyProof(proofs: readonly Proof[]): Term {
  const id = 'proof';
  if (proofs.length === 0)
    return {
      id,
      evidence: 'the work needs a test that proves it, and no gate could run one without the change',
    };
  const proving = proofs.flatMap(({ fail_without }) => fail_without);
  const untried = proofs.flatMap((proof) => proof.untried ?? []);
  if (proving.length > 0)
    return { id, isMet: true, evidence: `the change is proved by ${listSome(proving, 3)}` };
  if (untried.length > 0)
    return {
      id,
      isMet: true,
      evidence: `without the change, ${listSome(untried, 3)} does not load. Nothing could be broken to try it further`,
    };
  const idle = proofs.flatMap(({ notice_nothing = [] }) => notice_nothing);
  const tried =
    idle.length > 0 ? ` These still pass when the changed code is broken on purpose: ${listSome(idle)}.` : '';
  return {
    id,
    isMet: false,
    evidence: `the gates were green before the work, and no test shows it done. Do the work, with a test that fails without it and asserts its result.${tried}`,
  };
}
