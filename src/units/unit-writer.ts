import { join } from 'node:path';
import type { Dag } from '../core/dag.ts';
import type { State } from '../core/states.ts';
import { moved, type Unit } from '../core/unit.ts';
import { printDag } from '../graph/dag-file.ts';
import { readText, replaceFile } from '../os/files.ts';
import { writeFile } from '../repo/own-files.ts';
import type { Workspace } from '../repo/workspace.ts';
import { now, type Session } from '../session/session.ts';
import { branchFolder } from '../store/home.ts';
import { saveUnit } from '../store/units.ts';

/** A unit in the hands of the command that holds the lock. Each change is on disk before it is in `unit`. */
export class UnitWriter {
  readonly session: Session;
  unit: Unit;

  constructor(session: Session, unit: Unit) {
    this.session = session;
    this.unit = unit;
  }

  save(changes: Partial<Unit> = {}): void {
    const unit = { ...this.unit, ...changes };
    saveUnit(this.session.workspace.home, unit);
    this.unit = unit;
  }

  move(to: State, reason: string, changes: Partial<Unit> = {}): void {
    this.save({ ...moved(this.unit, to, now(), this.session.mask(reason)), ...changes });
  }

  publishDag(dag: Dag): void {
    publishDag(this.session.workspace, this.unit, dag);
  }
}

/** Beside the step, unless a person's file has that name. An adopted working tree has no step, and nothing of it may appear in the user's tree. */
export function publishDag(
  workspace: Workspace,
  { id, step, branch }: Pick<Unit, 'id' | 'step' | 'branch'>,
  dag: Dag,
): void {
  const path = step?.replace(/txt$/i, `${dag.kind}.dag`);
  if (path && isFreeForDag(join(workspace.root, path), dag)) writeFile(workspace, path, printDag(dag));
  else replaceFile(join(branchFolder(workspace.home, branch), `${id}.${dag.kind}.dag`), printDag(dag));
}

function isFreeForDag(file: string, { kind }: Dag): boolean {
  const text = readText(file);
  return !text || (text.startsWith('schema: ') && text.includes(`\nkind: ${kind}`));
}
