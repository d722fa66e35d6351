import type { Gate } from '../../core/check.ts';
import { sandboxSettings } from '../../core/config/sandbox.ts';
import type { Config } from '../../core/config/schema.ts';
import { EnvironmentError } from '../../core/errors.ts';
import type { GateResult } from '../../core/gate-result.ts';
import { pathMatcher } from '../../core/globs.ts';
import type { Applied, Proposal, Unit } from '../../core/unit.ts';
import { isTestFile, steersARunner } from '../../ecosystems/file-names.ts';
import type { Exec } from '../../os/exec.ts';
import { openTree } from '../../repo/tree-files.ts';
import { readChanges } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { Preview, ProgressEvent } from '../../session/events.ts';
import { loadSandbox } from '../../session/sandbox.ts';
import type { Session } from '../../session/session.ts';
import { sectionText } from '../../syntax/step-file/step-file.ts';
import { createExecutor } from '../../verify/executor/executor.ts';
import { fixProposal } from '../../verify/fix.ts';
import { hasFix } from '../../verify/gates.ts';
import { runPass } from '../../verify/pass.ts';
import { type Plan, planChecks } from '../../verify/plan.ts';
import { lineNumber } from '../../verify/shortcuts/changed-code.ts';
import { nominate } from '../../verify/shortcuts/nominate.ts';
import { gateName } from '../evidence/wording.ts';
import { readStep } from '../step/stamps.ts';
import { resolveTarget } from '../target.ts';

/** How long gates that nobody asked for may keep a person from the diff. */
const PATIENCE_S = 60;

class OutOfTime extends Error {}

type Trial = Pick<Preview, 'gates' | 'obstacle'>;

/** The gates on a proposal that is not in the tree. Nothing here counts as evidence: `verify` runs them again. */
export class Previewer {
  readonly #session: Session;
  readonly #plan: Plan;
  readonly #proposal: Proposal;

  /** It is judged as `verify` will judge it, so that a test change found here is the one that is found there. */
  static async open(session: Session, given: Unit, config: Config, applied: Applied): Promise<Previewer> {
    const unit = { ...given, applied: [...given.applied, applied] };
    const target = await resolveTarget(session, given, { config, base: given.base });
    // Installing is for the person's own tree, and has been done there.
    const judging = { ...config, setup: undefined };
    const proposed = { ...target, unit, config: judging, tree: applied.to, isOffDisk: true };
    return new Previewer(session, planChecks(session, proposed, 'verify'), applied);
  }

  private constructor(session: Session, plan: Plan, proposal: Proposal) {
    this.#session = session;
    this.#plan = plan;
    this.#proposal = proposal;
  }

  /**
   * Before anyone asks: the static gates, and the suites if there may be something to accept.
   * Nobody has read this code yet, so it runs in the sandbox or not at all.
   */
  async glance(): Promise<Preview> {
    const { testFiles, suspects } = await this.#read();
    const tiers = testFiles.length + suspects.length > 0 ? ['T0', 'T1', 'T2'] : ['T0'];
    const gates = this.#plan.gates.filter(({ check }) => tiers.includes(check.tier));
    const trial = await this.#runConfined(gates);
    // What could not run may lack only what the sandbox closes.
    const telling = trial.gates.filter(({ verdict }) => verdict !== 'error' && verdict !== 'timeout');
    return this.#describe({ ...trial, gates: telling }, testFiles, suspects);
  }

  /** Every gate, as the person's own runs are. */
  async tryAll(): Promise<Preview> {
    const gates = await runQuietly(this.#session, this.#plan);
    return { ...this.#describe({ gates }, [], []), locks: undefined };
  }

  /** The proposal after the fix of the first of these gates that is red and has one, if that changes it. */
  async fix(results: readonly GateResult[]): Promise<{ gate: string; proposal: Proposal } | undefined> {
    const isRed = ({ id }: Gate): boolean =>
      results.some((each) => each.id === id && each.verdict === 'fail');
    const gate = this.#plan.gates.find((each) => isRed(each) && hasFix(each.check));
    if (!gate) return undefined;
    try {
      const executor = createExecutor(withDeadline(this.#session), confining(this.#plan).target.config);
      const proposal = await fixProposal(executor, gate.check, this.#proposal);
      const isUseful = proposal.files.length > 0 && proposal.to !== this.#proposal.to;
      return isUseful ? { gate: gate.id, proposal } : undefined;
    } catch (error) {
      // The failure is shown, and `verify` offers the fix again.
      if (error instanceof EnvironmentError || error instanceof OutOfTime) return undefined;
      throw error;
    }
  }

  async #runConfined(gates: Plan['gates']): Promise<Trial> {
    const session = this.#session;
    const plan = confining(this.#plan);
    // The config's rules and the plan's locks need no run.
    const withoutRuns = (): Promise<GateResult[]> => runQuietly(session, { ...plan, gates: [] });
    if (gates.length === 0) return { gates: await withoutRuns() };
    if (!(await loadSandbox(session.shell, sandboxSettings(this.#plan.target.config, session.shell))))
      return { gates: await withoutRuns(), obstacle: 'with no sandbox, nothing of it runs until you ask' };
    const finished: GateResult[] = [];
    try {
      return { gates: await runQuietly(withDeadline(session), { ...plan, gates }, finished) };
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      return { gates: [...finished, ...(await withoutRuns())], obstacle: `stopped after ${PATIENCE_S} s` };
    }
  }

  async #read(): Promise<Pick<Preview, 'testFiles' | 'suspects'>> {
    const { workspace, config } = this.#plan.target;
    const isProtected = pathMatcher(config.protect ?? []);
    const testFiles = readChanges(workspace, this.#proposal.before, this.#proposal.after)
      .filter(
        ({ path, before }) => steersARunner(path) || (before && (isTestFile(path) || isProtected(path))),
      )
      .map(({ path }) => path);
    return { testFiles, suspects: await findSuspects(workspace, this.#proposal) };
  }

  #describe(trial: Trial, testFiles: readonly string[], suspects: readonly string[]): Preview {
    const { workspace, unit } = this.#plan.target;
    const untried = this.#plan.gates.filter(({ id }) => !trial.gates.some((result) => result.id === id));
    // The guard speaks only of a suite that is otherwise green.
    const isSettled = trial.gates.some(
      ({ id, tier, verdict }) => tier !== 'T0' && verdict !== 'fail' && this.#plan.planned?.includes(id),
    );
    return {
      ...trial,
      untried: untried.map(({ id, check }) => gateName({ id, check: check.name })),
      testFiles,
      suspects: isSettled ? [] : suspects.map(this.#session.mask),
      locks: unit?.step && sectionText(readStep(workspace, unit.step), 'locks'),
    };
  }
}

async function findSuspects(workspace: Workspace, { from, to, files }: Proposal): Promise<string[]> {
  const [before, after] = [openTree(workspace, from, files), openTree(workspace, to, files)];
  const nominations = await nominate({ changed: files, before, after });
  return nominations.map((each) => `${each.file.path}:${lineNumber(each)}: ${each.does}`);
}

/** In the sandbox, and without the many runs that proving a test takes. */
function confining({ target, ...plan }: Plan): Plan {
  const { unit, config } = target;
  const locks = unit?.ratification?.terms?.locks ?? [];
  const terms = { locks, deliverables: [], needs_proof: false };
  const lighter = unit?.ratification ? { ...unit, ratification: { ...unit.ratification, terms } } : unit;
  return { ...plan, target: { ...target, unit: lighter, config: { ...config, sandbox: 'on' } } };
}

function withDeadline(session: Session): Session {
  const stop = AbortSignal.timeout(PATIENCE_S * 1000);
  const exec: Exec = async (launch) => {
    const ending = stop.aborted ? undefined : await session.exec({ ...launch, stop });
    if (!ending || stop.aborted) throw new OutOfTime();
    return ending;
  };
  return { ...session, exec, options: { ...session.options, prove: false } };
}

/** Shows only what is running, since the results belong above the diff. */
async function runQuietly(session: Session, plan: Plan, finished: GateResult[] = []): Promise<GateResult[]> {
  const emit = (event: ProgressEvent): void => {
    if (event.kind === 'gate-finished') finished.push(event.result);
    if (event.kind === 'run-started') session.emit({ ...event, check: `${event.check} on the proposal` });
  };
  return (await runPass({ ...session, emit }, plan, { kind: 'trial', title: '', number: 0 })).gates;
}
