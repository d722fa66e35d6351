import { UsageError } from '../core/errors.ts';
import { LEDGER_FILE } from '../core/paths.ts';
import { isFinal } from '../core/states.ts';
import type { InheritedMode, Unit } from '../core/unit.ts';
import { isAdopted, isOpen } from '../core/unit.ts';
import type { Workspace } from '../repo/workspace.ts';
import { readUnits } from '../store/units.ts';
import { printStep } from '../syntax/step-file/step-file.ts';
import { requireUnitName, unitsOfOtherSteps } from '../units/find-unit.ts';
import type { Dependant } from '../units/ledger/dependencies.ts';
import { parseAfter, resolveDependencies } from '../units/ledger/dependencies.ts';
import { hasEnded, readCurrentRows } from '../units/ledger/ledger.ts';
import type { LedgerRow } from '../units/ledger/table.ts';
import { findStep, readStep, stampedEnd } from '../units/step/stamps.ts';

/** A unit that has not ended: a row of the ledger, a step file, or both. */
export interface Item extends Dependant {
  goal: string;
  step?: { path: string; text: string };
  inherited?: InheritedMode;
  /** Why it cannot be run, and what a person can do. */
  obstacle?: { message: string; next: string };
}

export interface Items {
  open: Item[];
  /** The units that have ended, by name. */
  ended: Map<string, Pick<LedgerRow, 'state' | 'step'>>;
}

/** Refuses a cycle or an unknown dependency. */
export function readItems(workspace: Workspace): Items {
  const known = readUnits(workspace.home, workspace.branch).filter((unit) => !isAdopted(unit));
  const units = [...known, ...unitsOfOtherSteps(workspace, known)].map((unit) => {
    // A unit that was ratified here and landed by a backlog comes back closed, by a merge.
    const step = isOpen(unit) ? findStep(workspace, unit.step ?? '') : undefined;
    return { ...unit, state: (step && stampedEnd(step)) ?? unit.state };
  });
  const rows = readCurrentRows(workspace);
  const byName = new Map<string, Unit>();
  for (const unit of units) {
    const other = byName.get(unit.id.toLowerCase());
    if (other && isOpen(unit))
      throw new UsageError(
        `${unit.step} calls its unit ${unit.id}, and so does ${other.step}`,
        `change \`UoW:\` in ${unit.step}`,
      );
    byName.set(unit.id.toLowerCase(), unit);
  }
  const listed = new Set(rows.map(({ unit }) => unit.toLowerCase()));
  const unlisted = units
    .filter(({ id }) => !listed.has(id.toLowerCase()))
    .map(({ id, goal, state, step = '' }): LedgerRow => ({ unit: id, goal, state, step, tree: '' }));

  const ended: Items['ended'] = new Map();
  const open = [...rows, ...unlisted].flatMap((row): Item[] => {
    const unit = byName.get(row.unit.toLowerCase());
    const end =
      unit && isFinal(unit.state) ? { state: unit.state, step: unit.step ?? '' } : hasEnded(row) && row;
    if (end) ended.set(row.unit, end);
    return end ? [] : [toItem(workspace, row, unit)];
  });
  return {
    open: resolveDependencies(open, [...ended.keys()], `correct the After column of ${LEDGER_FILE}`),
    ended,
  };
}

function toItem(workspace: Workspace, row: LedgerRow, unit: Unit | undefined): Item {
  const item = { unit: unit?.id ?? row.unit, goal: row.goal, after: parseAfter(row.after) };
  requireUnitName(item.unit);
  if (!unit?.step) return item;
  if (unit.state !== 'DRAFTING' && unit.state !== 'RATIFIED')
    return {
      ...item,
      obstacle: { message: `it is in ${unit.state} in your own tree`, next: `b3ubot run ${unit.id}` },
    };
  const step = { path: unit.step, text: printStep(readStep(workspace, unit.step)) };
  return { ...item, goal: row.goal || unit.goal, step, inherited: unit.ratification?.inherited };
}
