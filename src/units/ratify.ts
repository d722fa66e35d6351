import { UsageError } from '../core/errors.ts';
import { type Pass, passOutcome } from '../core/gate-result.ts';
import { pathMatcher } from '../core/globs.ts';
import type { Result } from '../core/result.ts';
import { nextCommand, requireLegal } from '../core/states.ts';
import type { InheritedMode, Ratification, Terms, Unit } from '../core/unit.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { keepTrees, readPaths } from '../repo/trees.ts';
import { readConfig } from '../session/config.ts';
import { activePrompter, now, requirePersonOrYes, type Session } from '../session/session.ts';
import { readUnit } from '../store/units.ts';
import { sectionText } from '../syntax/step-file/step-file.ts';
import { commandLine, summarisePass } from '../verify/advice.ts';
import { formatDiagnostics } from '../verify/diagnostics.ts';
import { runPass } from '../verify/pass.ts';
import type { Plan } from '../verify/plan.ts';
import { frozenHashes, stepGates } from './gates.ts';
import { parseQuestions } from './step/questions.ts';
import { parseStamps } from './step/records.ts';
import { readStep, STAMPS, stamp } from './step/stamps.ts';
import { parseTerms } from './step/terms.ts';
import { UnitWriter } from './unit-writer.ts';

/** DRAFTING → RATIFIED: a person approves the plan, it is frozen, and its gates are tried on the base. */
export async function ratify(session: Session, unit: Unit): Promise<Result> {
  requireLegal('ratify', unit);
  requirePersonOrYes(session, 'ratify');
  const { workspace, options, emit } = session;
  const again = commandLine('ratify', unit, { yes: options.yes });
  const step = readStep(workspace, unit.step ?? '');
  requireOwnName(session, unit);
  const config = readConfig(workspace);
  const { tree } = await takeSnapshot(workspace);
  const { gates, narrative } = stepGates(workspace, step, config, tree);

  const { waivesProof, ...bindings } = parseTerms(step);
  const [delivers, locks] = [sectionText(step, 'delivers'), sectionText(step, 'locks')];
  const questions = parseQuestions(step);
  emit({
    kind: 'plan',
    unit: unit.id,
    step: step.path,
    delivers,
    locks,
    mayChange: step.mayChange,
    gates,
    narrative,
    questions,
  });
  if (!unit.base && parseStamps(step).some(({ title }) => title === STAMPS.ratification)) {
    const text = `${step.path} was ratified before, but ${unit.id} has no state on this branch. It starts anew, with the tree as it is now for its base`;
    emit({ kind: 'warning', text });
  }
  for (const text of findIdleLocks(bindings, readPaths(workspace, tree))) emit({ kind: 'warning', text });
  const person = activePrompter(session);
  const own = person ? await person.ratify(unit.id, questions) : new Map<string, string>();
  if (!own) {
    return {
      outcome: 'needs_person',
      unit,
      message: 'not ratified',
      next: `edit ${step.path}, then: ${again}`,
    };
  }

  const label = `the tree when ${unit.id} was ratified`;
  const treatments = { tests: 'target', findings: 'target' } as const;
  const plan: Plan = {
    target: { workspace, config, unit, tree, base: unit.base ?? { tree, label } },
    gates,
    isDetected: false,
    treatments,
    mayChange: step.mayChange,
  };
  const trial = await runPass(session, plan, { kind: 'trial', title: 'Trying the gates', number: 0 });
  requireRunnable(session, trial, again);
  const warning = unit.base ? undefined : warningAbout(trial, options.inherited, waivesProof);
  if (warning) emit({ kind: 'warning', text: warning });

  const base = unit.base ?? { tree: trial.tree, label: `${label} (${trial.tree.slice(0, 7)})` };
  const { inherited } = options;
  const targets = (inherited ?? 'fix') === 'fix' ? formatDiagnostics(trial.gates) || undefined : undefined;
  const answers = questions.map(({ id, text, lean = 'left open' }) => ({
    id,
    question: text,
    answer: own.get(id) ?? lean,
  }));
  const hashes = frozenHashes(step, gates);
  const ratification: Ratification = {
    at: now(),
    ...hashes,
    gates,
    config,
    may_change: step.mayChange,
    inherited,
    answers,
    targets,
    terms: { ...bindings, needs_proof: !waivesProof && targets === undefined },
  };
  await keepTrees(workspace, [base.tree]);
  const answered = Object.fromEntries(answers.map(({ id, answer }) => [id, answer]));
  for (const outdated of ['verification', 'execution'] as const) stamp(workspace, unit, outdated);
  stamp(workspace, unit, 'ratification', {
    at: ratification.at,
    base: base.tree,
    step: hashes.step_hash,
    checks: hashes.checks_hash,
    ...answered,
  });
  const writer = new UnitWriter(session, unit);
  writer.move('RATIFIED', options.yes ? 'ratified by --yes' : 'ratified at the terminal', {
    base,
    ratification,
    goal: step.title || unit.goal,
  });
  const red = trial.gates.some(({ verdict }) => verdict === 'fail')
    ? `. On the base ${summarisePass(trial)}, which ${targets ? 'the work must mend' : 'is set aside'}`
    : '';
  return {
    outcome: 'green',
    unit: writer.unit,
    message: `the plan is frozen${red}`,
    next: nextCommand(writer.unit),
  };
}

function findIdleLocks({ locks }: Pick<Terms, 'locks'>, paths: readonly string[]): string[] {
  return locks.flatMap(({ id, keep }) =>
    keep
      .filter((glob) => !paths.some(pathMatcher([glob])))
      .map((glob) => `${id} keeps ${glob}, which matches no file, so it only forbids new ones`),
  );
}

function warningAbout(
  trial: Pass,
  inherited: InheritedMode | undefined,
  waivesProof: boolean,
): string | undefined {
  if (passOutcome(trial) === 'green' && !waivesProof)
    return 'the gates were already green before any work, so the work must add a test that proves it. For a refactoring or prose, put `Proof: none` under `UoW:`';
  const linter = trial.gates.find(({ tier, verdict }) => tier === 'T0' && verdict === 'fail');
  if (!linter || inherited) return undefined;
  return `this unit must also mend what ${linter.id} already finds. If that is not its job: b3ubot draft --amend, then take ${linter.id} out of the step or ratify with --inherited allow`;
}

/** Two steps with one `UoW:` would share, and overwrite, one state. */
function requireOwnName({ workspace }: Session, { id, step, branch }: Unit): void {
  const other = readUnit(workspace.home, branch, id);
  if (other && other.step !== step) {
    throw new UsageError(
      `${step} calls its unit ${id}, and so does ${other.step ?? 'the adopted working tree'}`,
      `change \`UoW:\` in ${step}`,
    );
  }
}

/** With `--inherited fix`, a hang may be the very thing to mend. */
function requireRunnable({ options }: Session, { gates }: Pass, again: string): void {
  const stuck = gates.find(
    ({ verdict }) => verdict === 'error' || (verdict === 'timeout' && options.inherited !== 'fix'),
  );
  if (stuck)
    throw new UsageError(
      `${stuck.id} cannot be run (${stuck.verdict}): ${stuck.detail}`,
      `${stuck.remedy}, then: ${again}`,
    );
}
