import { join } from 'node:path';
import type { BacklogResult, QueuedUnit } from '../core/backlog.ts';
import { countStandings } from '../core/backlog.ts';
import type { Gate } from '../core/check.ts';
import { sandboxSettings } from '../core/config/sandbox.ts';
import type { Config } from '../core/config/schema.ts';
import type { Dag } from '../core/dag.ts';
import { UsageError, UserFacingError } from '../core/errors.ts';
import { LEDGER_FILE } from '../core/paths.ts';
import { count, shellWord } from '../core/text.ts';
import { budgetSpent, totalSpending } from '../core/usage.ts';
import type { Handler } from '../graph/frontier.ts';
import { runFrontier } from '../graph/frontier.ts';
import { tryLock } from '../os/lock.ts';
import { stopwatch } from '../os/time.ts';
import { chosenProvider, usableProviders } from '../providers/call.ts';
import { removeWorktrees } from '../repo/scratch/worktree.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readFromTree } from '../repo/trees.ts';
import { readConfig } from '../session/config.ts';
import { loadSandbox } from '../session/sandbox.ts';
import type { Session } from '../session/session.ts';
import { activePrompter, now, requirePersonOrYes } from '../session/session.ts';
import { readEgress } from '../store/egress.ts';
import { createHome, fileNameFor } from '../store/home.ts';
import { parseStep } from '../syntax/step-file/step-file.ts';
import { close } from '../units/close.ts';
import { requireUnit } from '../units/find-unit.ts';
import { describeItem } from '../units/ledger/dependencies.ts';
import { reserveStepNumbers } from '../units/numbers.ts';
import { stampedEnd } from '../units/step/stamps.ts';
import { inWorktree } from './attempt.ts';
import { Board } from './board.ts';
import { Branch, BranchTakenError } from './branch.ts';
import type { Items } from './items.ts';
import { readItems } from './items.ts';
import { Job } from './job.ts';
import { combine, commitUnit, isOnTip } from './land.ts';
import type { Stop } from './parking.ts';
import { explainParking, toParked } from './parking.ts';
import { exportJob, importJob } from './transfer.ts';
import type { Turn } from './turns.ts';
import { Turns } from './turns.ts';
import { isBehindBase, work } from './work.ts';

export interface BacklogOptions {
  onto: string;
  parallel?: number;
  /** Says what would run, and runs nothing. */
  list?: boolean;
  /** The folder that verified work is written to in place of landing it, and one to take such work from. */
  export?: string;
  import?: string;
}

/** Runs each unit in a private worktree, and lands them on a branch one at a time. To resume is to call it again. */
export async function runBacklog(
  session: Session,
  options: BacklogOptions,
): Promise<BacklogResult & { folder?: string }> {
  const { workspace } = session;
  const items = readItems(workspace);
  if (options.list)
    return new Backlog(session, options, items, await Branch.read(workspace, options.onto)).list();

  requirePersonOrYes(session, 'run');
  createHome(workspace.home);
  const lock = tryLock(join(workspace.home.own, `${fileNameFor(options.onto)}.backlog.lock`), 'run');
  if ('holder' in lock)
    throw new UsageError(
      `process ${lock.holder.pid} is landing units on ${options.onto}`,
      'wait for that to end, then run this again',
    );
  try {
    const branch = await Branch.read(workspace, options.onto);
    return { ...(await new Backlog(session, options, items, branch).run()), folder: branch.folder };
  } finally {
    removeWorktrees(workspace);
    lock.release();
  }
}

class Backlog {
  readonly #session: Session;
  readonly #options: BacklogOptions;
  readonly #ended: Items['ended'];
  readonly #branch: Branch;
  readonly #config: Config;
  readonly #all: Job[];
  /** Those that this command is for. */
  readonly #jobs: Job[];
  readonly #board: Board;
  /** What each unit that has landed was verified by, which later ones must keep green. */
  readonly #landedGates: Gate[] = [];
  readonly #landings = new Turns();
  #taken: BranchTakenError | undefined;

  constructor(session: Session, options: BacklogOptions, { open, ended }: Items, branch: Branch) {
    const { workspace, unitName } = session;
    this.#session = session;
    this.#options = options;
    this.#ended = ended;
    this.#branch = branch;
    // Nobody is watching.
    this.#config = { sandbox: 'on', ...readConfig(workspace) };
    this.#all = open.map((item) => new Job(workspace, branch.name, item, this.#config));
    this.#jobs = this.#all.filter(
      ({ item }) => (unitName ?? item.unit).toLowerCase() === item.unit.toLowerCase(),
    );
    if (unitName !== undefined && this.#jobs.length === 0)
      throw new UsageError(`${unitName} is not an open unit of the ledger`, 'b3ubot ledger list');
    if (open.length + ended.size === 0)
      throw new UsageError('there is no unit to run', 'b3ubot ledger add U1 "the goal"');
    this.#board = new Board(session.emit, this.#jobs, branch.landed);
  }

  list(): BacklogResult {
    const units = this.#board.units.map((unit, index): QueuedUnit => {
      const job = this.#jobs[index];
      const isReady = job && unit.standing === 'waiting' && !job.item.obstacle && !this.#findMissing(job);
      return isReady ? { ...unit, standing: 'ready' } : unit;
    });
    return {
      outcome: 'green',
      message: countStandings(units) || 'no unit is open',
      branch: this.#branch.name,
      units,
      spending: totalSpending([]),
    };
  }

  async run(): Promise<BacklogResult> {
    const branch = this.#branch;
    const due = this.#jobs.filter(({ item }) => !branch.landed.has(item.unit));
    if (due.length > 0) await this.#prepare(due);
    // A landing that was cut short goes first, since any other would waste its repairs.
    const first = due.filter((job) => this.#wasLanding(job));
    const jobs = new Map([...first, ...due].map((job) => [job.item.unit, job]));
    const graph: Dag = {
      ...{ schema: 1, kind: 'execution', unit: branch.name, version: 1 },
      nodes: [...jobs.keys()].map((id) => ({ id, kind: 'unit', status: 'pending' })),
      edges: due.flatMap(({ item }) =>
        item.after
          .filter((from) => jobs.has(from))
          .map((from) => ({ from, to: item.unit, type: 'precedes' as const })),
      ),
    };
    const unit: Handler<BranchTakenError> = async ({ id }) => {
      const job = jobs.get(id);
      if (job) await this.#carryOut(job);
      return { halt: this.#taken };
    };
    // Each unit keeps its own state, from which the graph is made anew.
    await runFrontier(graph, { handlers: { unit }, save() {}, now, jobs: this.#options.parallel });
    if (!this.#taken && due.length > 0) branch.finish();
    return this.#result();
  }

  /** All that can be refused is, before any call is made. */
  async #prepare(due: readonly Job[]): Promise<void> {
    const session = this.#session;
    const { workspace, emit } = session;
    const branch = this.#branch;
    await branch.requireNotCheckedOut();
    if (!(await chosenProvider({ ...session, prompter: undefined }, this.#config)))
      throw new UsageError(
        'no provider is named, and b3ubot never picks one by itself',
        `add --provider ${(await usableProviders(session, this.#config))[0] ?? 'NAME'}, then run this again`,
      );
    await loadSandbox(session.shell, sandboxSettings(this.#config, session.shell));
    const person = activePrompter(session);
    for (const { item } of person ? due : []) emit({ kind: 'note', text: describeItem(item) });
    if (
      (await person?.confirm(
        `Ratify ${count(due.length, 'unit')}, whose plans and diffs then land on ${branch.name} unasked`,
      )) === false
    )
      throw new UsageError('the backlog was not ratified', `edit ${LEDGER_FILE}, then run this again`);

    const warning = await branch.begin();
    if (warning) emit({ kind: 'warning', text: warning });
    const { dirty } = await takeSnapshot(workspace);
    if (dirty.length > 0)
      emit({ kind: 'note', text: `The work starts from ${branch.name}, without your uncommitted changes.` });
    // In the ledger's order, so that separate clones agree.
    const unplanned = this.#all.filter(({ item }) => !item.step && !branch.landed.has(item.unit));
    reserveStepNumbers(
      workspace,
      unplanned.map(({ place }) => place.branch),
    );
    for (const job of this.#all) {
      if (branch.landed.has(job.item.unit)) this.#keepGates(job);
      const calls = job.readUnit()?.calls.filter(({ id }) => id > branch.runId) ?? [];
      session.calls.push(...calls.map(({ id }) => readEgress(workspace.home, id)?.usage ?? {}));
    }
    const { import: folder } = this.#options;
    if (folder !== undefined) for (const job of due) await importJob(session, folder, job, branch.runId);
  }

  async #carryOut(job: Job): Promise<void> {
    const { signal, calls } = this.#session;
    signal.throwIfAborted();
    const { obstacle } = job.item;
    const missing = this.#findMissing(job);
    const spent = budgetSpent(this.#config, calls);
    const isParked = job.isStarted && job.record.run === this.#branch.runId && job.record.parked;
    if (obstacle) return this.#board.show(job, { standing: 'parked', outcome: 'needs_person', ...obstacle });
    if (missing) return this.#board.show(job, { standing: 'blocked', message: missing });
    if (isParked) return this.#showParked(job);
    if (spent && !job.readUnit()?.applied.length) return this.#board.show(job, { message: spent });

    const elapsed = stopwatch();
    const stop = await this.#attempt(job).catch((error: unknown): Stop | undefined => {
      signal.throwIfAborted();
      if (!(error instanceof UserFacingError)) throw error;
      if (!(error instanceof BranchTakenError))
        return {
          outcome: error.outcome,
          message: error.message,
          remedy: error.outcome === 'error' ? error.next : undefined,
        };
      this.#taken ??= error;
      return undefined;
    });
    const parked = stop && toParked(stop);
    if (job.isStarted) job.save({ parked, duration_ms: job.record.duration_ms + elapsed() });
    if (this.#options.export !== undefined && !this.#taken)
      await exportJob(this.#session, this.#options.export, job);
    if (parked) return this.#showParked(job);
    const commit = this.#branch.landed.get(job.item.unit);
    const standing = commit ? 'landed' : job.readUnit()?.state === 'RETRO' ? 'verified' : 'waiting';
    this.#board.show(job, {
      standing,
      commit,
      message: '',
      since: undefined,
      ...(commit && { state: 'CLOSED' }),
    });
  }

  /** With no result, the unit has landed, or is verified for export. */
  async #attempt(job: Job): Promise<Stop | undefined> {
    await this.#takeUp(job);
    this.#board.show(job, { standing: 'working', since: Date.now() });
    const isExported = this.#options.export !== undefined;
    const turn = this.#landings.create();
    const workThenQueue = async (inside: Session): Promise<Stop | undefined> => {
      const stop = await work(inside, job, this.#gatesUnder(job));
      if (stop || isExported) return stop;
      await this.#awaitTurn(job, turn);
      // With nothing landed meanwhile, this checkout is the combined tree.
      return isOnTip(job, this.#branch) ? this.#close(inside, job) : undefined;
    };
    try {
      const stop =
        job.isVerified() || this.#wasLanding(job) ? undefined : await this.#inWorktree(job, workThenQueue);
      if (stop || isExported) return stop;
      await this.#awaitTurn(job, turn);
      return await this.#land(job);
    } finally {
      turn.release();
    }
  }

  /** One unit lands at a time, its repairs included, or the next landing would waste them. */
  async #awaitTurn(job: Job, turn: Turn): Promise<void> {
    if (turn.isTaken) return;
    this.#board.show(job, { standing: 'verified', message: '' });
    await turn.take();
    this.#session.signal.throwIfAborted();
    if (this.#taken) throw this.#taken;
    this.#board.show(job, { standing: 'landing' });
    await this.#branch.requireUnmoved();
  }

  async #land(job: Job): Promise<Stop | undefined> {
    const branch = this.#branch;
    if (!isOnTip(job, branch)) await combine(this.#session.workspace, branch, job);
    const isClosed = job.readUnit()?.state === 'CLOSED' && !isBehindBase(job);
    const stop = isClosed ? undefined : await this.#inWorktree(job, (inside) => this.#close(inside, job));
    if (stop?.outcome === 'red')
      return { ...stop, message: `green by itself, but with what has landed ${stop.message}` };
    if (stop) return stop;
    await commitUnit(this.#session, branch, job, requireUnit(job.readUnit()));
    this.#keepGates(job);
    return undefined;
  }

  async #close(inside: Session, job: Job): Promise<Stop | undefined> {
    const stop = await work(inside, job, this.#landedGates);
    if (!stop) await close(inside, requireUnit(job.readUnit()));
    return stop;
  }

  #wasLanding(job: Job): boolean {
    if (!job.isStarted || this.#options.export !== undefined) return false;
    const { base, combined } = job.record;
    return base.commit === this.#branch.tip && (combined === 'done' || job.readUnit()?.state === 'CLOSED');
  }

  /** A new run gives a parked unit its repairs anew, and starts on the tip whatever has no work to keep. */
  async #takeUp(job: Job): Promise<void> {
    const { runId } = this.#branch;
    if (job.isStarted && job.record.run === runId) return;
    const unit = job.readUnit();
    if (unit?.applied.length) job.save({ run: runId, repairs_before: unit.repairs, parked: undefined });
    else job.start(await this.#branch.readBase(), runId);
  }

  #inWorktree<T>(job: Job, use: (inside: Session) => Promise<T>): Promise<T> {
    const { options } = this.#session;
    const unattended: Session = {
      ...this.#session,
      unitName: undefined,
      prompter: undefined,
      emit: this.#board.listenTo(job),
      options: {
        ...options,
        yes: true,
        waitForLimit: true,
        inherited: options.inherited ?? job.item.inherited,
      },
    };
    const checkout = {
      branch: job.place.branch,
      tree: job.readTree(),
      head: job.record.base.commit,
      config: this.#config,
    };
    return inWorktree(unattended, checkout, use);
  }

  #keepGates(job: Job): void {
    const gates = job.readUnit()?.ratification?.gates ?? [];
    this.#landedGates.push(...gates.map((gate) => ({ ...gate, id: `${job.item.unit}.${gate.id}` })));
  }

  /** Work on an older commit lacks what the units since then are verified by. */
  #gatesUnder(job: Job): Gate[] {
    return job.record.base.commit === this.#branch.tip ? [...this.#landedGates] : [];
  }

  /** Why the unit cannot start yet, if a dependency is not on the branch. */
  #findMissing({ item }: Job): string | undefined {
    const { name, tip, landed } = this.#branch;
    const reasons = item.after.flatMap((unit) => {
      const { state, step } = this.#ended.get(unit) ?? {};
      if (landed.has(unit)) return [];
      if (state !== 'CLOSED') return `it waits for ${unit}${state ? ', which was abandoned' : ''}`;
      const text = step ? readFromTree(this.#session.workspace, tip, step) : undefined;
      const isThere = !step || (text !== undefined && stampedEnd(parseStep(step, text)) === 'CLOSED');
      return isThere ? [] : `it waits for ${unit}, which is closed here and is not on ${name}`;
    });
    return reasons[0];
  }

  async #showParked(job: Job): Promise<void> {
    const parked = await explainParking(this.#session, job, this.#branch.name);
    this.#board.show(job, { standing: 'parked', since: undefined, ...parked });
  }

  #result(): BacklogResult {
    const { units } = this.#board;
    const { name } = this.#branch;
    const { calls } = this.#session;
    const common = { branch: name, units, spending: totalSpending(calls) };
    const counts = countStandings(units) || 'no unit is open';
    if (this.#taken)
      return {
        ...common,
        outcome: 'needs_person',
        message: `${counts}: ${this.#taken.message}`,
        next: this.#taken.next,
      };
    const goal = this.#options.export === undefined ? 'landed' : 'verified';
    const left = units.filter(({ standing }) => standing !== 'landed' && standing !== goal);
    if (left.length === 0)
      return {
        ...common,
        outcome: 'green',
        message: counts,
        next: goal === 'landed' && units.length > 0 ? `git log --patch HEAD..${shellWord(name)}` : undefined,
      };
    const spent = budgetSpent(this.#config, calls);
    const outcome =
      (['red', 'error'] as const).find((worst) => left.some((unit) => unit.outcome === worst)) ??
      'needs_person';
    const next = spent
      ? 'run this again, which has a budget of its own'
      : (left.find((unit) => unit.next)?.next ?? 'b3ubot ledger list');
    return { ...common, outcome, message: spent ? `${counts}: ${spent}` : counts, next };
  }
}
