import type { Dag } from '../core/dag.ts';
import type { State } from '../core/states.ts';
import { moved, type Unit } from '../core/unit.ts';
import { publishDag } from '../repo/dag-files.ts';
import { now, type Session } from '../session/session.ts';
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
