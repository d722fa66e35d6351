import { join } from 'node:path';
import * as z from 'zod/mini';
import { gateSchema } from '../core/check.ts';
import type { Config } from '../core/config/schema.ts';
import type { Base } from '../core/gate-result.ts';
import { baseSchema } from '../core/gate-result.ts';
import type { Unit } from '../core/unit.ts';
import { writeAtomic } from '../os/atomic-write.ts';
import { hashJson } from '../os/digest.ts';
import { readText, remove } from '../os/files.ts';
import { keptFilesFolder } from '../repo/own-files.ts';
import type { Workspace } from '../repo/workspace.ts';
import { privateBranch } from '../repo/workspace.ts';
import { now } from '../session/session.ts';
import { branchFolder } from '../store/home.ts';
import { readStored, writeStored } from '../store/stored.ts';
import { readUnit } from '../store/units.ts';
import { parseStep, printStep } from '../syntax/step-file/step-file.ts';
import { withoutRecord } from '../units/step/records.ts';
import { STAMPS } from '../units/step/stamps.ts';
import { latestTree, placedSchema } from './attempt.ts';
import type { Item } from './items.ts';

export const jobSchema = z.object({
  ...placedSchema.shape,
  /** Names the goal, the step and the checks. If they change, the unit starts anew. */
  request: z.string(),
  /** The commit of the branch that the work stands on. */
  base: baseSchema,
  /** Whether the work was moved there after it was verified, or has yet to be. */
  combined: z.optional(z.enum(['done', 'due'])),
  conflicts: z.array(z.string()),
  /** The project's gates that are green on the base, and that the step leaves out. */
  gates: z.optional(z.array(gateSchema)),
  /** The run that last took it up, and the repairs that it had had by then. */
  run: z.string(),
  repairs_before: z.number(),
  duration_ms: z.number(),
  parked: z.optional(
    z.object({
      outcome: z.enum(['red', 'error', 'needs_person']),
      message: z.string(),
      next: z.optional(z.string()),
    }),
  ),
});
export type JobRecord = z.infer<typeof jobSchema>;

/** What a backlog keeps of one unit, beside the unit's own state. */
export class Job {
  readonly item: Item;
  readonly place: Pick<Workspace, 'home' | 'branch'>;
  readonly #request: string;
  #record: JobRecord | undefined;

  constructor({ home }: Workspace, onto: string, item: Item, config: Config) {
    this.item = item;
    this.place = { home, branch: privateBranch(onto, item.unit) };
    this.#request = hashJson([item.goal, item.step?.text, config.checks]);
    const record = readStored(this.#file, jobSchema);
    this.#record = record?.request === this.#request ? record : undefined;
  }

  get isStarted(): boolean {
    return this.#record !== undefined;
  }

  get record(): JobRecord {
    if (!this.#record) throw new Error(`${this.item.unit} was never started`);
    return this.#record;
  }

  readUnit(): Unit | undefined {
    return this.#record && readUnit(this.place.home, this.place.branch, this.item.unit);
  }

  /** Whether it has passed its gates, on whatever base. */
  isVerified(): boolean {
    const state = this.readUnit()?.state;
    return state === 'RETRO' || state === 'CLOSED';
  }

  /** The work as it stands. */
  readTree(): string {
    return latestTree(this.record, this.readUnit());
  }

  /** Forgets any earlier work, but for a plan that was paid for. */
  start(base: Base, run: string): void {
    const { home, branch } = this.place;
    const step = this.item.step ?? this.#readPlan();
    remove(branchFolder(home, branch));
    if (step) writeAtomic(join(keptFilesFolder(this.place), step.path), step.text);
    const counts = { run, repairs_before: 0, duration_ms: 0 };
    this.replace({ request: this.#request, base, tree: base.tree, at: now(), conflicts: [], ...counts });
  }

  save(changes: Partial<JobRecord>): void {
    this.replace({ ...this.record, ...changes });
  }

  replace(record: JobRecord): void {
    writeStored(this.#file, record);
    this.#record = record.request === this.#request ? record : undefined;
  }

  #readPlan(): Item['step'] {
    const { step: path, ratification } = this.readUnit() ?? {};
    const text = path && ratification && readText(join(keptFilesFolder(this.place), path));
    if (!text) return undefined;
    const step = parseStep(path, text);
    return { path, text: printStep(Object.values(STAMPS).reduce(withoutRecord, step)) };
  }

  get #file(): string {
    return join(branchFolder(this.place.home, this.place.branch), 'job.json');
  }
}
