import { realpathSync, writeFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { errorCode, errorMessage, UsageError } from '../core/errors.ts';
import type { Pass } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import { isFinal } from '../core/states.ts';
import { listSome, shellWord } from '../core/text.ts';
import { ADOPTED_ID, isAdopted, type Unit } from '../core/unit.ts';
import { inNewFolder, isWithin } from '../os/files.ts';
import { recordOutputs } from '../repo/outputs.ts';
import { listStepFiles } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { findChangedPaths } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Session } from '../session/session.ts';
import { readUnits } from '../store/units.ts';
import { readLatestPass } from '../store/verifications.ts';
import type { Evidence } from '../units/evidence/evidence.ts';
import { filesBeside, readFrozen, withLines } from '../units/evidence/frozen.ts';
import { gatherEvidence } from '../units/evidence/gather.ts';
import { currentUnit, findNamedUnit } from '../units/find-unit.ts';
import { readStep, STAMPS } from '../units/step/stamps.ts';
import { withReasons } from '../verify/guard/reasons.ts';
import { findEvidenceFlaw, findStamps } from './audit/stamps.ts';

/** Of the unit that is named or open; else of whatever was judged last here; else of the step that closed last. */
export async function report(session: Session): Promise<Evidence> {
  const evidence = await findEvidence(session);
  // A reason may have been given since.
  return { ...evidence, test_changes: withReasons(session.workspace, evidence.test_changes) };
}

async function findEvidence(session: Session): Promise<Evidence> {
  const { workspace, unitName } = session;
  const { home, branch } = workspace;
  const current = currentUnit(session);
  const unit = current ?? (unitName === undefined ? readUnits(home, branch).at(-1) : undefined);
  const latest = readLatestPass(home, branch);
  const check = latest?.pass.number === 0 && latest.pass.started_at > lastActive(unit) ? latest : undefined;
  const gathered = async (of: Unit | undefined, passes: readonly Pass[]): Promise<Evidence> =>
    gatherEvidence(session, { unit: of, passes, tree: (await takeSnapshot(workspace)).tree });

  if (check && (!current || isAdopted(current))) {
    if (check.unit === ADOPTED_ID) return gathered(undefined, [check.pass]);
    if (unitName === undefined) return gathered(findNamedUnit(workspace, check.unit), [check.pass]);
  }
  if (!unit) return readLastClosed(session);
  if (isFinal(unit.state)) return readFrozenEvidence(session, unit.step ?? '');
  return gathered(unit, check?.unit === unit.id ? [...unit.passes, check.pass] : unit.passes);
}

/** Of the command that has just ended. */
export async function evidenceOfJudgement(
  session: Session,
  { unit, passes }: VerifyResult,
): Promise<Evidence> {
  const all = unit && passes[0]?.number !== 0 ? unit.passes : passes;
  return gatherEvidence(session, { unit, passes: all, tree: (await takeSnapshot(session.workspace)).tree });
}

/** A step with no state here has done nothing here. */
function lastActive(unit: Unit | undefined): string {
  if (!unit?.base) return '';
  return [unit.moves.at(-1)?.at ?? '', unit.passes.at(-1)?.finished_at ?? ''].sort().at(-1) ?? '';
}

function readLastClosed(session: Session): Promise<Evidence> {
  const { workspace, unitName } = session;
  const endings = listStepFiles(workspace.root).flatMap((step) => {
    const at = readFrozen(workspace, step)?.evidence.moves.at(-1)?.at;
    return at === undefined ? [] : { step, at };
  });
  const ended = endings.sort((a, b) => a.at.localeCompare(b.at)).at(-1);
  if (ended && unitName === undefined) return readFrozenEvidence(session, ended.step);
  throw new UsageError(
    'nothing has been checked on this branch, so there is nothing to report',
    'b3ubot check',
  );
}

async function readFrozenEvidence({ workspace }: Session, path: string): Promise<Evidence> {
  const step = readStep(workspace, path);
  const frozen = readFrozen(workspace, path);
  const [closed] = findStamps(step, STAMPS.close);
  const flaw = closed ? findEvidenceFlaw(step, closed, frozen) : 'its closing stamp is gone';
  if (frozen && flaw === undefined) return asOfNow(workspace, withLines(workspace, path, frozen.evidence));
  throw new UsageError(
    `${path} cannot be reported on: ${flaw}`,
    `git restore ${shellWord(path)} ${shellWord(filesBeside(path).evidence)}`,
  );
}

/** Green holds only for the tree that was verified. */
async function asOfNow(workspace: Workspace, evidence: Evidence): Promise<Evidence> {
  const { tree } = await takeSnapshot(workspace);
  if (evidence.state !== 'CLOSED' || evidence.tree === null || evidence.tree === tree) return evidence;
  const paths = findChangedPaths(workspace, evidence.tree, tree);
  const caveat = `The tree has changed since it was verified${paths ? `: ${listSome(paths)}` : ''}.`;
  return { ...evidence, outcome: null, caveat };
}

const BAD_PLACE = ['EISDIR', 'ENOTDIR', 'EEXIST', 'ENOENT', 'EACCES', 'EROFS', 'ENAMETOOLONG'];

export function saveReport(file: string, text: string): void {
  try {
    writeFileSync(inNewFolder(file), text);
  } catch (error) {
    if (!BAD_PLACE.includes(errorCode(error) ?? '')) throw error;
    throw new UsageError(
      `${file} cannot be written: ${errorMessage(error)}`,
      'give --output another file name',
    );
  }
}

/** A report that was written into the workspace must not make the tree another than the one it reports on. */
export function leaveOutOfTree({ workspace, cwd }: Session, file: string): void {
  const path = realpathSync(resolve(cwd, file));
  if (isWithin(workspace.root, path)) recordOutputs(workspace, [relative(workspace.root, path)]);
}
