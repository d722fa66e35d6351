import { UsageError } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import { isFinal, nextCommand } from '../core/states.ts';
import { count, listSome } from '../core/text.ts';
import { appliedProposals, isAdopted, type Unit } from '../core/unit.ts';
import { applyPatch, findConflicts } from '../repo/apply.ts';
import { combinePatches, reversed } from '../repo/patches.ts';
import type { Session } from '../session/session.ts';
import { unitFile } from '../store/units.ts';
import { latestUnit } from './find-unit.ts';
import { UnitWriter } from './unit-writer.ts';

/** Puts back what the last applied proposal changed, or all of them: whole, or not at all. */
export async function undo(session: Session, { all = false } = {}): Promise<Result> {
  const { workspace } = session;
  const unit = latestUnit(session);
  const list = unit && appliedProposals(unit).length === 0 ? 'earlier' : 'applied';
  const recorded = (unit?.state !== 'CLOSED' && unit?.[list]) || [];
  const proposals = recorded.filter(({ undone }) => !undone).slice(all ? 0 : -1);
  if (!unit || proposals.length === 0)
    throw new UsageError('there is no applied proposal to undo', 'b3ubot status');

  const { patch, editedBetween } = await combinePatches(workspace, proposals);
  const edited = [...new Set([...editedBetween, ...findConflicts(workspace, reversed(patch))])];
  if (edited.length > 0) {
    throw new UsageError(
      `nothing was undone, since these were edited after the proposal: ${listSome(edited)}`,
      'b3ubot report shows its diff, to take out by hand',
    );
  }

  const writer = new UnitWriter(session, unit);
  const marked = recorded.map((each) => (proposals.includes(each) ? { ...each, undone: true } : each));
  const earliestModes = Object.assign({}, ...proposals.map(({ modes }) => modes).reverse());
  const record = (): void => writer.save({ [list]: marked });
  await applyPatch(workspace, reversed(patch), unitFile(workspace.home, unit), record, earliestModes);
  const files = [...new Set(proposals.flatMap((proposal) => proposal.files))];
  return {
    outcome: 'green',
    unit: writer.unit,
    message: `undid ${count(proposals.length, 'proposal')}: ${listSome(files)}`,
    next: nextAfterUndo(unit),
  };
}

function nextAfterUndo(unit: Unit): string {
  if (isAdopted(unit) || isFinal(unit.state)) return 'b3ubot check';
  return unit.state === 'RETRO' ? `b3ubot close --reverify ${unit.id}` : nextCommand(unit);
}
