import { join } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { passOutcome } from '../core/gate-result.ts';
import type { Result } from '../core/result.ts';
import { type Action, nextCommand, requireLegal } from '../core/states.ts';
import { listSome } from '../core/text.ts';
import { appliedProposals, isAdopted, moved, type Unit } from '../core/unit.ts';
import { readStats, readText, remove } from '../os/files.ts';
import { writeFile } from '../repo/own-files.ts';
import { readDiff } from '../repo/patches.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { isWhole, readChanges } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { now, type Session } from '../session/session.ts';
import { recordLanding } from '../store/units.ts';
import type { Evidence } from './evidence/evidence.ts';
import { confinedToFinalChange } from './evidence/final-change.ts';
import {
  type Frozen,
  filesBeside,
  fitToCommit,
  freeze,
  markAsGenerated,
  readFrozen,
  withoutLines,
} from './evidence/frozen.ts';
import { gatherEvidence } from './evidence/gather.ts';
import { formatRetro } from './evidence/retro.ts';
import { gatesWithoutRow, rowsOfUnit } from './evidence/rows.ts';
import { frozenHashes } from './gates.ts';
import { findRow, readLedger, settleLedgerRow } from './ledger/ledger.ts';
import { findObjection, judgeNarrative } from './narrative.ts';
import { readStep, stamp } from './step/stamps.ts';
import { UnitWriter } from './unit-writer.ts';

/** RETRO → CLOSED, for the tree that was verified and no other. */
export async function close(
  session: Session,
  unit: Unit,
  reason = 'the verified tree was closed',
): Promise<Result> {
  requireClosable('close', unit);
  const begun = cutShort(session, unit);
  if (begun) return finish(session, unit, begun);
  const writer = new UnitWriter(session, unit);
  const tree = await verifiedTree(session, unit);
  await judgeNarrative(writer, tree);
  const objection = findObjection(session.workspace, writer.unit);
  if (objection) return { outcome: 'needs_person', unit: writer.unit, ...objection };
  // The person may have edited a file while they were asked.
  if (writer.unit !== unit) await verifiedTree(session, unit);
  const frozen = await writeRecords(session, moved(writer.unit, 'CLOSED', now(), reason), tree);
  return finish(session, writer.unit, frozen);
}

/** Any open state → ABANDONED. The working tree stays as it is. */
export async function abandon(session: Session, unit: Unit, reason = 'close --abandon'): Promise<Result> {
  requireClosable('close --abandon', unit);
  const { tree } = await takeSnapshot(session.workspace);
  const frozen =
    cutShort(session, unit) ?? (await writeRecords(session, moved(unit, 'ABANDONED', now(), reason), tree));
  return finish(session, unit, frozen);
}

/** RETRO or CLOSED → VERIFYING. */
export async function reverify(session: Session, unit: Unit, reason = 'close --reverify'): Promise<Result> {
  requireClosable('close --reverify', unit);
  if (unit.state === 'CLOSED') await withdrawRecords(session, unit);
  const begun = cutShort(session, unit);
  if (begun) return finish(session, unit, begun);
  const writer = new UnitWriter(session, unit);
  writer.move('VERIFYING', reason);
  stamp(session.workspace, unit, 'verification');
  return {
    outcome: 'green',
    unit: writer.unit,
    message: 'it is to be verified again',
    next: nextCommand(writer.unit),
  };
}

/** The next `close` writes them anew. Each of these steps can be done twice. */
async function withdrawRecords({ workspace }: Session, unit: Unit): Promise<void> {
  const { id, goal, step = '', base } = unit;
  if (!base || !(await isWhole(workspace, base.tree))) {
    throw new UsageError(
      `${id} cannot be opened again, because this clone does not have the tree that it started from`,
      `b3ubot check ${id}   (to run its gates)`,
    );
  }
  requireFreeNames(workspace, step, '');
  const ledger = readLedger(workspace);
  if (findRow(ledger, id)) settleLedgerRow(workspace, { unit: id, goal, state: 'VERIFYING', step, tree: '' });
  stamp(workspace, unit, 'close');
  const { evidence, diff, retro } = filesBeside(step);
  for (const path of [evidence, diff, retro]) remove(join(workspace.root, path));
}

function requireClosable(action: Action, unit: Unit): void {
  if (isAdopted(unit))
    throw new UsageError('the working tree has no step, and is never open', 'b3ubot verify');
  requireLegal(action, unit);
}

/** Once the evidence is frozen the unit is as good as closed, so a `close` that died after that is finished. */
function cutShort({ workspace }: Session, { step = '', instance }: Unit): Frozen | undefined {
  const frozen = readFrozen(workspace, step);
  return frozen?.evidence.instance === instance && frozen.evidence.state === 'CLOSED' ? frozen : undefined;
}

async function verifiedTree({ workspace }: Session, unit: Unit): Promise<string> {
  const { id, step = '', ratification, passes } = unit;
  const again = `b3ubot close --reverify ${id}`;
  const pass = passes.at(-1);
  if (
    !pass ||
    passOutcome(pass) !== 'green' ||
    gatesWithoutRow(rowsOfUnit(workspace, unit), pass).length > 0
  ) {
    throw new UsageError(`the log has no green pass of ${id}`, `${again} && b3ubot verify ${id}`);
  }
  if (frozenHashes(readStep(workspace, step), []).step_hash !== ratification?.step_hash) {
    throw new UsageError(
      `${step} was edited after it was ratified`,
      `undo the edit, or: ${again} && b3ubot draft --amend ${id}`,
    );
  }
  const changed = readChanges(workspace, pass.tree, (await takeSnapshot(workspace)).tree).map(
    ({ path }) => path,
  );
  if (changed.length === 0) return pass.tree;
  throw new UsageError(
    `the tree is no longer the one that was verified: ${listSome(changed)} changed`,
    `${again} && b3ubot verify ${id}`,
  );
}

async function writeRecords(session: Session, unit: Unit, tree: string): Promise<Frozen> {
  const { workspace, mask } = session;
  const { step = '', instance, base, ratification } = unit;
  // A ledger that cannot be read refuses now, while nothing is changed.
  readLedger(workspace);
  const evidence = await evidenceToCommit(session, unit, tree);
  const diff = base ? mask((await readDiff(workspace, base.tree, tree)).patch) : '';
  requireFreeNames(workspace, step, diff);
  writeFile(workspace, filesBeside(step).retro, formatRetro(evidence));
  writeFile(workspace, filesBeside(step).diff, diff);
  markAsGenerated(workspace);
  const head = { ...withoutLines(evidence, diff), instance, step_hash: ratification?.step_hash };
  return freeze(workspace, step, { evidence: head, rows: rowsOfUnit(workspace, unit) });
}

async function evidenceToCommit(session: Session, unit: Unit, tree: string): Promise<Evidence> {
  const { passes, base } = unit;
  const changedIn = (other: string): string[] =>
    readChanges(session.workspace, base?.tree ?? other, other).map(({ path }) => path);
  const finalPaths = new Set(changedIn(tree));
  const otherTrees = passes
    .map((pass) => pass.tree)
    .filter((other) => changedIn(other).some((path) => !finalPaths.has(path)));
  const evidence = await gatherEvidence(session, { unit, passes, tree });
  return fitToCommit(confinedToFinalChange(evidence, finalPaths, new Set(otherTrees)));
}

/** What an earlier `close` wrote may be replaced. A diff has no mark of its own, so it goes by the retro, which is written first. */
function requireFreeNames(workspace: Workspace, step: string, diff: string): void {
  const names = filesBeside(step);
  const read = (path: string): string | undefined => readText(join(workspace.root, path));
  const hasRetro = /^Retro -- .*\s+Step: {5}.*\s+State: {4}/.test(read(names.retro) ?? '');
  const isOurs = {
    [names.retro]: hasRetro,
    [names.diff]: hasRetro || read(names.diff) === diff,
    [names.evidence]: readFrozen(workspace, step) !== undefined,
  };
  const taken = Object.values(names).find((path) => readStats(join(workspace.root, path)) && !isOurs[path]);
  if (taken === undefined) return;
  throw new UsageError(
    `closing would overwrite ${taken}, which b3ubot did not write`,
    `move ${taken} to another folder, then run this again`,
  );
}

/** Each of these can be done twice, and the state comes last. */
function finish(session: Session, unit: Unit, { evidence, digest }: Frozen): Result {
  const { workspace } = session;
  const { id, instance, branch, step = '', repairs, passes } = unit;
  const { goal, moves } = evidence;
  const state = evidence.state === 'CLOSED' ? 'CLOSED' : 'ABANDONED';
  const tree = (state === 'CLOSED' && evidence.tree) || '';
  const { retro } = filesBeside(step);
  if (state === 'CLOSED') {
    const figures = { base: evidence.base?.tree ?? '', tree, passes: passes.length, repairs };
    recordLanding(workspace.home, { uow: id, instance, step, goal, branch, ...figures, evidence: digest });
  }
  settleLedgerRow(workspace, { unit: id, goal, state, step, tree });
  if (readStats(join(workspace.root, step))) {
    stamp(workspace, unit, 'close', {
      state,
      at: moves.at(-1)?.at ?? '',
      ...(tree && { tree }),
      retro,
      evidence: digest,
    });
  }
  const writer = new UnitWriter(session, unit);
  writer.save({ state, moves });

  if (state === 'CLOSED') {
    const next = `read ${retro}, and commit it with the change. For a pull request: b3ubot report ${id}`;
    return {
      outcome: 'green',
      unit: writer.unit,
      message: 'the retro and the evidence are beside the step',
      narrative: evidence.narrative,
      next,
    };
  }
  const next =
    appliedProposals(unit).length > 0
      ? `b3ubot undo --all ${id}   (to take its changes back)`
      : nextCommand(writer.unit);
  return { outcome: 'green', unit: writer.unit, message: 'the working tree is left as it is', next };
}
