import { cpSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { mapInTurn } from '../core/collections.ts';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import type { Result } from '../core/result.ts';
import { listSome, shellWord } from '../core/text.ts';
import type { Proposal, Unit } from '../core/unit.ts';
import { moved } from '../core/unit.ts';
import { totalSpending } from '../core/usage.ts';
import { hashJson } from '../os/digest.ts';
import { inNewFolder, readStats, remove } from '../os/files.ts';
import { chosenProvider } from '../providers/call.ts';
import { applyPatch } from '../repo/apply.ts';
import { findBlockerAbove, storeDiskEntry } from '../repo/disk.ts';
import { keptFilesFolder, listOwnFiles, readFile } from '../repo/own-files.ts';
import { writePatch } from '../repo/patches.ts';
import { refuseUnignoring } from '../repo/proposal.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { editTree, keepTrees, readChanges, readEntryInTree } from '../repo/trees.ts';
import { privateBranch } from '../repo/workspace.ts';
import { readConfig, readJudgingConfig } from '../session/config.ts';
import type { Decision } from '../session/events.ts';
import type { Session } from '../session/session.ts';
import { activePrompter, now, requirePersonOrYes } from '../session/session.ts';
import { branchFolder } from '../store/home.ts';
import { readOptional, writeStored } from '../store/stored.ts';
import { readUnits, saveUnit, unitFile } from '../store/units.ts';
import { readLatestPass, saveLatestPass } from '../store/verifications.ts';
import { close, reverify } from '../units/close.ts';
import { execute } from '../units/execute.ts';
import { showProposal, withNote } from '../units/execution/proposals.ts';
import { describeHalt } from '../units/execution/run-execution.ts';
import { copyReviews } from '../units/follow.ts';
import { requireRunnable, run, unitToGoOnWith } from '../units/run.ts';
import { frozenText } from '../units/step/records.ts';
import { findStep } from '../units/step/stamps.ts';
import { resolveTarget } from '../units/target.ts';
import { verify } from '../units/verify.ts';
import { commandLine } from '../verify/advice.ts';
import { namedUnit } from '../verify/target.ts';
import { inWorktree, latestTree, placedSchema, repairWith, writeAttempt } from './attempt.ts';
import { mergeTrees } from './merge.ts';

const isolationSchema = z.object({
  ...placedSchema.shape,
  /** Tells a command that goes on with this work from one that asks for other work. */
  request: z.string(),
  /** The person's tree that the work was put on. */
  from: z.string(),
  head: z.optional(z.string()),
  /** It ended, and nothing was applied. */
  failed: z.boolean(),
});
type Isolation = z.infer<typeof isolationSchema>;

type Workflow = (inside: Session, unit: Unit | undefined) => Promise<Result>;

/** `verify`, with the person's tree left alone until one green diff is approved. */
export async function verifyIsolated(session: Session, unit: Unit | undefined): Promise<Result> {
  requirePersonOrYes(session, 'verify');
  const target = await resolveTarget(session, namedUnit({ unit }));
  return new IsolatedWork(session, target.unit, 'verify').carryOut(async (inside, own) => {
    const isHalted = own?.step && own.state === 'EXECUTING';
    const executed = isHalted ? await execute(inside, own) : undefined;
    return executed && executed.outcome !== 'green' ? executed : verify(inside, executed?.unit ?? own);
  });
}

/** `run`, likewise. The unit is closed once its change is in the person's tree. */
export async function runIsolated(session: Session, { adopt = false } = {}): Promise<Result> {
  const unit = unitToGoOnWith(session);
  if (unit) requireRunnable(unit);
  requirePersonOrYes(session, 'run');
  const { tree } = await takeSnapshot(session.workspace);
  const isVerified = unit?.state === 'RETRO' && unit.passes.at(-1)?.tree === tree;
  // With no provider the work is the person's own, and is done in their tree.
  if (isVerified || !(await chosenProvider(session, readConfig(session.workspace))))
    return run(session, { adopt });

  const result = await new IsolatedWork(session, unit, 'run').carryOut((inside, own) =>
    run(own ? { ...inside, unitName: own.id, options: { ...inside.options, goal: undefined } } : inside, {
      adopt,
      until: 'RETRO',
    }),
  );
  return result.outcome === 'green' && result.unit
    ? { ...result, ...(await close(session, result.unit)) }
    : result;
}

class IsolatedWork {
  readonly #session: Session;
  readonly #given: Unit | undefined;
  readonly #command: string;
  readonly #branch: string;
  readonly #folder: string;
  #shown: Pick<Proposal, 'to' | 'files'> | undefined;

  constructor(session: Session, given: Unit | undefined, command: string) {
    const { home, branch } = session.workspace;
    this.#session = session;
    this.#given = given;
    this.#command = command;
    this.#branch = privateBranch(branch, '(isolated)');
    this.#folder = branchFolder(home, this.#branch);
  }

  async carryOut(workflow: Workflow): Promise<Result> {
    const session = this.#session;
    const { workspace } = session;
    const config = readJudgingConfig(workspace, this.#given);
    for (let state = await this.#open(); ; state = this.#readState() ?? state) {
      const { tree, head } = await takeSnapshot(workspace);
      if (tree !== state.from) {
        const merge = await mergeTrees(workspace, state.from, latestTree(state, this.#readUnit()), tree);
        if (merge.conflicts.length > 0) {
          const message = `you edited the same lines meanwhile, in ${listSome(merge.conflicts)}`;
          return this.#giveUp(state, {
            outcome: 'needs_person',
            message,
            spending: totalSpending(session.calls),
          });
        }
        session.emit({
          kind: 'note',
          text: 'Your tree has changed meanwhile, so the work is verified on top of that.',
        });
        await keepTrees(workspace, [tree, merge.tree]);
        state = this.#save({ ...state, from: tree, tree: merge.tree, at: now() });
      }
      const checkout = { branch: this.#branch, tree: latestTree(state, this.#readUnit()), head, config };
      const current = state;
      const result = await inWorktree(this.#unattended(), checkout, (inside) =>
        this.#work(inside, current, workflow),
      );
      if (result) return { ...result, spending: totalSpending(session.calls) };
    }
  }

  /** With no result, there is more to do. */
  async #work(inside: Session, state: Isolation, workflow: Workflow): Promise<Result | undefined> {
    const { workspace } = this.#session;
    const own = namedUnit({ unit: this.#readUnit() });
    const result = await workflow(inside, own?.state === 'RETRO' ? (await reverify(inside, own)).unit : own);
    const unit = this.#readUnit();
    // A plan that was not ratified is for the person to edit.
    if (unit?.state === 'DRAFTING' && result.outcome === 'needs_person')
      return { ...result, unit: await this.#deliver(inside, unit, { from: state.from, to: state.from }) };
    if (!unit || result.outcome !== 'green') return this.#giveUp(state, result);

    const tree = latestTree(state, unit);
    const paths = readChanges(workspace, state.from, tree).map(({ path }) => path);
    const hasMoved = async (): Promise<boolean> => (await takeSnapshot(workspace)).tree !== state.from;
    if (await hasMoved()) return undefined;
    const decision = paths.length > 0 ? await this.#ask(unit, state.from, tree, paths) : undefined;
    if (decision && 'files' in decision) {
      const revised = await this.#revise(inside, state.from, tree, decision);
      await keepTrees(workspace, [revised]);
      this.#save({ ...state, tree: revised, at: now() });
      return undefined;
    }
    if (decision?.choice === 'decline') {
      const ending = { outcome: 'needs_person', message: 'the green change was declined' } as const;
      return this.#giveUp(state, { ...result, ...ending });
    }
    if (decision?.choice === 'send-back') {
      const reopened = {
        ...moved(unit, 'VERIFYING', now(), 'sent back'),
        ...withNote(unit, inside.mask(decision.note)),
      };
      const halt = await repairWith(
        inside,
        reopened,
        'sent back',
        `A person sent the change back, and says: ${decision.note}`,
      );
      return halt && this.#giveUp(state, { outcome: 'needs_person', message: describeHalt(halt) });
    }
    if (await hasMoved()) return undefined;
    this.#refuseOverwriting(state.from, paths, unit);
    return { ...result, unit: await this.#deliver(inside, unit, { from: state.from, to: tree }) };
  }

  /** Goes on with work that was cut short on this commit, and with work that failed while the person's tree is the same. */
  async #open(): Promise<Isolation> {
    const { workspace, unitName, options } = this.#session;
    const given = this.#given;
    const { tree, head } = await takeSnapshot(workspace);
    const step = given?.step && readFile(workspace, given.step, LIMITS.stepFileBytes);
    const request = hashJson(
      given?.step ? [step, given.state] : [this.#command, unitName, options.goal, given?.moves],
    );
    const last = this.#readState();
    if (last?.request === request && (last.from === tree || (!last.failed && last.head === head)))
      return this.#save({ ...last, failed: false });

    remove(this.#folder);
    const place = { home: workspace.home, branch: this.#branch };
    if (given) {
      for (const path of listOwnFiles(workspace.root).filter(
        (each) => given.step && isBeside(given.step, each),
      ))
        cpSync(join(workspace.root, path), inNewFolder(join(keptFilesFolder(place), path)), {
          dereference: true,
        });
      copyReviews(place, given);
      saveUnit(workspace.home, { ...given, branch: this.#branch });
    }
    await keepTrees(workspace, [tree]);
    return this.#save({ request, head, from: tree, tree, at: now(), failed: false });
  }

  /** The person is asked about plans and test changes as ever, and about the diff once. */
  #unattended(): Session {
    const { prompter, emit } = this.#session;
    return {
      ...this.#session,
      prompter: prompter && { ...prompter, decide: undefined },
      emit: (event) => (event.kind === 'proposal' ? undefined : emit(event)),
    };
  }

  async #ask(unit: Unit, from: string, to: string, files: string[]): Promise<Decision | undefined> {
    const session = this.#session;
    const since = this.#shown && { title: 'Changed since your last look', earlier: this.#shown };
    const summary = unit.applied.at(-1)?.summary ?? '';
    this.#shown = { to, files };
    session.emit({ kind: 'heading', text: 'This change is green' });
    await showProposal(session, { before: from, after: to, from, to, files, summary }, { since });
    const choices = ['send-back', 'edit', ...(files.length > 1 ? (['leave-out'] as const) : [])] as const;
    return activePrompter(session)?.decide?.({ choices, files });
  }

  /** The work as the person would have it, which is then verified again. */
  async #revise(
    { workspace }: Session,
    from: string,
    to: string,
    { choice, files }: Extract<Decision, { files: string[] }>,
  ): Promise<string> {
    if (choice === 'leave-out')
      return editTree(
        workspace,
        to,
        files.map((path) => [path, readEntryInTree(workspace, from, path)] as const),
      );
    try {
      this.#session.prompter?.edit(
        workspace.root,
        files.filter((path) => readEntryInTree(workspace, to, path)),
      );
      return (await takeSnapshot(workspace)).tree;
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      this.#session.emit({ kind: 'warning', text: `${error.message}, so the change stays as it was` });
      return to;
    }
  }

  /** Writes the change, the step and its records as one patch, and with it the unit becomes the person's. */
  async #deliver(inside: Session, unit: Unit, trees: { from: string; to: string }): Promise<Unit> {
    const { workspace } = this.#session;
    const { home, branch, root } = workspace;
    const changed = readChanges(workspace, trees.from, trees.to).map(({ path }) => path);
    const changes = await mapInTurn(
      [...changed, ...listOwnFiles(keptFilesFolder(inside.workspace))],
      async (path) => ({
        path,
        before: await storeDiskEntry(workspace, root, path),
        after: await storeDiskEntry(workspace, inside.workspace.root, path),
      }),
    );

    const patch = await writePatch(workspace, changes);
    await refuseUnignoring(workspace, { ...patch, ...trees, files: changed });
    const delivered = { ...unit, branch };
    copyReviews(workspace, unit);
    await applyPatch(workspace, patch, unitFile(home, delivered), () => saveUnit(home, delivered));
    const latest = readLatestPass(home, this.#branch);
    if (latest) saveLatestPass(home, branch, latest);
    remove(this.#folder);
    if (changed.length > 0) this.#session.emit({ kind: 'note', text: `Applied: ${listSome(changed)}` });
    return delivered;
  }

  /** No tree shows an ignored file, or an edit to the step. */
  #refuseOverwriting(from: string, changed: readonly string[], { step, ratification }: Unit): void {
    const { workspace } = this.#session;
    const plan = step && ratification && findStep(workspace, step);
    const lost = changed
      .filter((path) => !readEntryInTree(workspace, from, path))
      .flatMap(
        (path) =>
          findBlockerAbove(workspace.root, path) ?? (readStats(join(workspace.root, path)) ? path : []),
      )
      .filter((path) => !readEntryInTree(workspace, from, path));
    if (plan && hashJson(frozenText(plan)) !== ratification.step_hash) lost.push(plan.path);
    if (lost.length === 0) return;
    throw new UsageError(
      `nothing was written, since the change would overwrite ${listSome(lost)}`,
      'move that out of the way, then run this again',
    );
  }

  async #giveUp(state: Isolation, result: Result): Promise<Result> {
    const { workspace, options } = this.#session;
    const attempt = await writeAttempt(
      workspace,
      this.#branch,
      state.from,
      latestTree(state, this.#readUnit()),
    );
    this.#save({ ...state, failed: true });
    const again = commandLine(
      this.#command === 'run' && !this.#given ? 'verify' : this.#command,
      this.#given,
      options,
    );
    const takeOver = `git apply ${shellWord(attempt ?? '')} && ${again} --no-isolate`;
    return {
      ...result,
      unit: this.#given,
      attempt,
      message: `${result.message}. Your tree is untouched`,
      next:
        attempt && result.outcome !== 'error'
          ? `run this again to go on, or take the attempt over: ${takeOver}`
          : result.next,
    };
  }

  #readState(): Isolation | undefined {
    return readOptional(join(this.#folder, 'isolation.json'), isolationSchema);
  }

  #readUnit(): Unit | undefined {
    return readUnits(this.#session.workspace.home, this.#branch).at(-1);
  }

  #save(state: Isolation): Isolation {
    writeStored(join(this.#folder, 'isolation.json'), state);
    return state;
  }
}

function isBeside(step: string, path: string): boolean {
  return path.startsWith(step.replace(/txt$/i, ''));
}
