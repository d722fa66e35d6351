import type { QueuedUnit } from '../core/backlog.ts';
import { totalSpending } from '../core/usage.ts';
import type { Session } from '../session/session.ts';
import type { Job } from './job.ts';

/** Where each unit of a backlog stands, told as it changes. */
export class Board {
  readonly #units = new Map<string, QueuedUnit>();
  readonly #warned = new Set<string>();
  readonly #emit: Session['emit'];

  constructor(emit: Session['emit'], jobs: readonly Job[], landed: ReadonlyMap<string, string>) {
    this.#emit = emit;
    for (const job of jobs) {
      const { unit, goal, after } = job.item;
      const commit = landed.get(unit);
      const standing = commit
        ? ({ standing: 'landed', state: 'CLOSED', commit } as const)
        : ({ standing: 'waiting' } as const);
      this.#units.set(unit, { unit, goal, after, message: '', ...readFigures(job), ...standing });
    }
  }

  get units(): QueuedUnit[] {
    return [...this.#units.values()];
  }

  show(job: Job, changes: Partial<QueuedUnit>): void {
    const old = this.#units.get(job.item.unit);
    if (!old) return;
    const changed = { ...old, ...readFigures(job), ...changes };
    this.#units.set(changed.unit, changed);
    const isNews = changed.standing !== old.standing || changed.message !== old.message;
    this.#emit({ kind: 'backlog', units: this.units, changed: isNews ? changed : undefined });
  }

  /** Units run side by side, so of all that one tells, only what it is doing is shown, and each warning once. */
  listenTo(job: Job): Session['emit'] {
    return (event) => {
      if (event.kind === 'run-started') this.show(job, { message: `gate ${event.check}` });
      if (event.kind === 'call-started')
        this.show(job, { message: `asking ${event.provider} for ${event.task}` });
      if (event.kind === 'warning' && !this.#warned.has(event.text)) {
        this.#warned.add(event.text);
        this.#emit({ ...event, text: `${job.item.unit}: ${event.text}` });
        this.show(job, {});
      }
      if (event.kind === 'waiting') this.show(job, { message: event.text });
    };
  }
}

function readFigures(job: Job): Pick<QueuedUnit, 'state' | 'repairs' | 'spending' | 'duration_ms'> {
  const { state = 'DRAFTING', repairs = 0, calls = [] } = job.readUnit() ?? {};
  return {
    // Until it has landed, a unit is not closed for anyone else.
    state: state === 'CLOSED' ? 'RETRO' : state,
    repairs,
    spending: totalSpending(calls.map(({ usage }) => usage)),
    duration_ms: job.isStarted ? job.record.duration_ms : 0,
  };
}
