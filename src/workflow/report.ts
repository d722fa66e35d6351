import type { Evidence } from '../model/evidence/evidence.ts';
import type { Pass } from '../model/gate-result.ts';
import { Refusal } from '../model/problem.ts';
import { isFinal } from '../model/states.ts';
import { shellWord } from '../model/text.ts';
import { ADOPTED_ID, isAdopted, type Unit } from '../model/unit.ts';
import { readLatestPass } from '../store/latest-pass.ts';
import { unitsOn } from '../store/units.ts';
import { stepFilesIn } from '../workspace/own-files.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { filesBeside, readFrozen } from './evidence/frozen.ts';
import { gatherEvidence } from './evidence/gather.ts';
import { flawOfEvidence, stampsOf } from './evidence/stamps.ts';
import { currentUnit, findNamedUnit } from './find-unit.ts';
import type { Judgement } from './result.ts';
import type { Session } from './session.ts';
import { readStep, STAMPS } from './step.ts';

/** Of the unit that is named or open; else of whatever was judged last here; else of the step that closed last. */
export async function report(session: Session): Promise<Evidence> {
  const { workspace, unitName } = session;
  const { home, branch } = workspace;
  const current = currentUnit(session);
  const unit = current ?? (unitName === undefined ? unitsOn(home, branch).at(-1) : undefined);
  const latest = readLatestPass(home, branch);
  const check = latest?.pass.number === 0 && latest.pass.started_at > lastActive(unit) ? latest : undefined;
  const gathered = async (of: Unit | undefined, passes: readonly Pass[]): Promise<Evidence> =>
    gatherEvidence(session, { unit: of, passes, tree: (await takeSnapshot(workspace)).tree });

  if (check && (!current || isAdopted(current))) {
    if (check.unit === ADOPTED_ID) return gathered(undefined, [check.pass]);
    if (unitName === undefined) return gathered(findNamedUnit(workspace, check.unit), [check.pass]);
  }
  if (!unit) return lastClosed(session);
  if (isFinal(unit.state)) return frozenEvidence(session, unit.step ?? '');
  return gathered(unit, check?.unit === unit.id ? [...unit.passes, check.pass] : unit.passes);
}

/** Of the command that has just ended. */
export async function evidenceOfJudgement(session: Session, { unit, passes }: Judgement): Promise<Evidence> {
  const all = unit && passes[0]?.number !== 0 ? unit.passes : passes;
  return gatherEvidence(session, { unit, passes: all, tree: (await takeSnapshot(session.workspace)).tree });
}

/** A step with no state here has done nothing here. */
function lastActive(unit: Unit | undefined): string {
  if (!unit?.base) return '';
  return [unit.moves.at(-1)?.at ?? '', unit.passes.at(-1)?.finished_at ?? ''].sort().at(-1) ?? '';
}

function lastClosed(session: Session): Evidence {
  const { workspace, unitName } = session;
  const endings = stepFilesIn(workspace.root).flatMap((step) => {
    const at = readFrozen(workspace, step)?.evidence.moves.at(-1)?.at;
    return at === undefined ? [] : { step, at };
  });
  const ended = endings.sort((a, b) => a.at.localeCompare(b.at)).at(-1);
  if (ended && unitName === undefined) return frozenEvidence(session, ended.step);
  throw new Refusal('nothing has been checked on this branch, so there is nothing to report', 'b3ubot check');
}

function frozenEvidence({ workspace }: Session, path: string): Evidence {
  const step = readStep(workspace, path);
  const frozen = readFrozen(workspace, path);
  const [closed] = stampsOf(step, STAMPS.close);
  const flaw = closed ? flawOfEvidence(step, closed, frozen) : 'its closing stamp is gone';
  if (frozen && flaw === undefined) return frozen.evidence;
  throw new Refusal(
    `${path} cannot be reported on: ${flaw}`,
    `git restore ${shellWord(path)} ${shellWord(filesBeside(path).evidence)}`,
  );
}
