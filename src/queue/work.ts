import { join } from 'node:path';
import type { Gate } from '../core/check.ts';
import { checkHash } from '../core/check.ts';
import type { Base } from '../core/gate-result.ts';
import type { Result } from '../core/result.ts';
import { listSome } from '../core/text.ts';
import type { Unit } from '../core/unit.ts';
import { appliedProposals, moved } from '../core/unit.ts';
import { remove } from '../os/files.ts';
import { asData, prompt } from '../providers/prompts.ts';
import { keptFilesFolder } from '../repo/own-files.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { now } from '../session/session.ts';
import { saveUnit } from '../store/units.ts';
import { draft } from '../units/draft.ts';
import { DraftRefusedError } from '../units/draft-with-provider.ts';
import { filesBeside } from '../units/evidence/frozen.ts';
import { execute } from '../units/execute.ts';
import { describeHalt } from '../units/execution/run-execution.ts';
import { findNamedUnit } from '../units/find-unit.ts';
import { ratify } from '../units/ratify.ts';
import { parseStamps } from '../units/step/records.ts';
import { readStep, STAMPS, stamp } from '../units/step/stamps.ts';
import { resolveTarget } from '../units/target.ts';
import { UnitWriter } from '../units/unit-writer.ts';
import { repairLimit, verify } from '../units/verify.ts';
import { workspaceGates } from '../verify/gates.ts';
import { runPass } from '../verify/pass.ts';
import type { Plan } from '../verify/plan.ts';
import { repairWith } from './attempt.ts';
import type { Item } from './items.ts';
import type { Job } from './job.ts';
import { findUnresolved } from './merge.ts';

/** Takes a unit from wherever it stands to RETRO, in its worktree. With no result, it got there. */
export async function work(
  inside: Session,
  job: Job,
  landedGates: readonly Gate[],
): Promise<Result | undefined> {
  const { workspace } = inside;
  const maxRepairs = repairLimit(inside, readConfig(workspace));
  adoptBase(inside, job);
  for (;;) {
    const unit = findNamedUnit(workspace, job.item.unit);
    if (unit?.state === 'RETRO' || unit?.state === 'CLOSED') return undefined;
    const repairsLeft = Math.max(0, maxRepairs - (unit?.repairs ?? 0) + job.record.repairs_before);
    const result = await advance(inside, job, unit, repairsLeft, landedGates);
    if (result && result.outcome !== 'green') return result;
  }
}

async function advance(
  inside: Session,
  job: Job,
  unit: Unit | undefined,
  repairsLeft: number,
  landedGates: readonly Gate[],
): Promise<Result | undefined> {
  if (!unit) return draftPlan(inside, job.item);
  if (unit.state === 'DRAFTING') return ratify(inside, unit);
  if (!job.record.gates) job.save({ gates: await findGreenGates(inside, unit) });
  if (job.record.conflicts.length > 0) return resolveConflicts(inside, job, unit, repairsLeft);
  if (unit.state !== 'VERIFYING') return execute(inside, unit);
  const moreGates = withoutRepeats([...(job.record.gates ?? []), ...landedGates], unit);
  return verify({ ...inside, options: { ...inside.options, maxRepairs: repairsLeft, moreGates } }, unit);
}

/** Nobody is there to write the plan in the provider's place, so failing one, it is the goal and the project's gates. */
async function draftPlan(inside: Session, { unit, goal }: Item): Promise<Result> {
  const drafting = { ...inside, unitName: unit, options: { ...inside.options, goal } };
  try {
    return await draft(drafting);
  } catch (error) {
    if (error instanceof DraftRefusedError) return draft(drafting, { skeleton: true });
    throw error;
  }
}

/** A step may name few gates, and what lands must still leave the project's own as green as it found them. */
async function findGreenGates(inside: Session, unit: Unit): Promise<Gate[]> {
  const target = await resolveTarget(inside, unit);
  const gates = withoutRepeats(workspaceGates(inside.workspace, target.config, target.tree), unit);
  if (gates.length === 0) return [];
  const treatments = { tests: 'target', findings: 'target' } as const;
  const plan: Plan = {
    target: { ...target, unit: undefined },
    gates,
    isDetected: false,
    treatments,
    mayChange: [],
  };
  const trial = await runPass(inside, plan, {
    kind: 'trial',
    title: "Trying the project's other gates",
    number: 0,
  });
  return gates.filter((gate) => trial.gates.some(({ id, verdict }) => id === gate.id && verdict === 'pass'));
}

function withoutRepeats(gates: readonly Gate[], { ratification }: Unit): Gate[] {
  const seen = new Set(ratification?.gates.map(({ check }) => checkHash(check)));
  return gates.filter(({ check }) => !seen.has(checkHash(check)) && seen.add(checkHash(check)));
}

/** One repair. A tree with markers in it is never judged, and sets no standard for later ones. */
async function resolveConflicts(
  inside: Session,
  job: Job,
  unit: Unit,
  repairsLeft: number,
): Promise<Result | undefined> {
  const { workspace } = inside;
  const { base, conflicts, tree: marked } = job.record;
  const tree = job.readTree();
  const open = tree === marked ? conflicts : findUnresolved(workspace, tree, conflicts);
  const stop = (why: string): Result => ({
    outcome: 'needs_person',
    message: `it conflicts with what has landed, in ${listSome(conflicts)}, and ${why}`,
  });
  if (unit.state === 'VERIFYING' && open.length === 0) {
    if (tree === base.tree) return stop('the repair dropped its change');
    saveUnit(workspace.home, onBase(unit, base, tree));
    job.save({ conflicts: [] });
    return undefined;
  }
  if (unit.state === 'VERIFYING' && repairsLeft === 0) return stop('no repair is left');
  const entry = prompt('conflict', { files: asData(open.join('\n')) });
  const halt = await repairWith(inside, unit, `a conflict in ${listSome(open)}`, entry);
  if (!halt) return undefined;
  new UnitWriter(inside, job.readUnit() ?? unit).move('VERIFYING', describeHalt(halt));
  return stop(describeHalt(halt));
}

/** The unit as if its proposals had led from this base to this tree. The trees of its old base must not judge it. */
function onBase(unit: Unit, base: Base, tree: string): Unit {
  const last = appliedProposals(unit).at(-1);
  const applied = unit.applied.map((each) => ({
    ...each,
    from: base.tree,
    to: each === last ? tree : base.tree,
  }));
  return { ...unit, base, applied };
}

/** Whether the work was moved to another base, and the unit's state does not say so yet. */
export function isBehindBase(job: Job): boolean {
  const { base, combined } = job.record;
  return combined === 'done' && job.readUnit()?.base?.commit !== base.commit;
}

/** A unit whose work was moved to another base has its gates to pass again. The state comes last. */
function adoptBase({ workspace }: Session, job: Job): void {
  const { base, tree } = job.record;
  const unit = job.readUnit();
  if (!unit?.step || !isBehindBase(job)) return;
  for (const path of Object.values(filesBeside(unit.step)))
    for (const root of [keptFilesFolder(workspace), workspace.root]) remove(join(root, path));
  stamp(workspace, unit, 'close');
  const { fields } =
    parseStamps(readStep(workspace, unit.step)).find(({ title }) => title === STAMPS.ratification) ?? {};
  stamp(workspace, unit, 'ratification', { ...fields, base: base.tree });
  // A close counts only once its commit is on the branch.
  const verified: Unit = { ...unit, state: 'RETRO', moves: unit.moves.filter(({ to }) => to !== 'CLOSED') };
  saveUnit(
    workspace.home,
    moved(onBase(verified, base, tree), 'VERIFYING', now(), `combined with ${base.label}`),
  );
}
