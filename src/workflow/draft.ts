import { randomUUID } from 'node:crypto';
import { detectedIn } from '../checks/detect-in-tree.ts';
import { checksOf } from '../model/config.ts';
import { LEDGER_FILE, type LedgerRow, ledgerRows } from '../model/ledger.ts';
import { LIMITS } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { oneLine } from '../model/source-text.ts';
import { nextCommand, requireLegal } from '../model/states.ts';
import { skeletonStep } from '../model/step/skeleton.ts';
import { stepNumberOf } from '../model/step/step-file.ts';
import { newUnit, type Unit } from '../model/unit.ts';
import { totalSpending } from '../model/usage.ts';
import { forgetDraftCalls } from '../store/unfinished-draft.ts';
import { unitsOn } from '../store/units.ts';
import { readFile, writeFile } from '../workspace/files.ts';
import { STEPS_FOLDER, stepFilesIn } from '../workspace/own-files.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { readConfig } from './config.ts';
import { draftWithProvider } from './draft-with-provider.ts';
import { currentUnit, findNamedUnit, requireUnit, requireUnitName } from './find-unit.ts';
import { workspaceGates } from './gates.ts';
import { chosenProvider } from './provider-call.ts';
import type { Result } from './result.ts';
import { now, type Session } from './session.ts';
import { stamp } from './step.ts';
import { Work } from './work.ts';

/** Writes a unit's step file: by a provider, or as a skeleton. It never overwrites a person's plan with a skeleton. */
export async function draft(session: Session, { amend = false } = {}): Promise<Result> {
  const { workspace, options, unitName } = session;
  const known = unitName === undefined || amend ? currentUnit(session) : findNamedUnit(workspace, unitName);
  if (amend || known) requireLegal(amend ? 'draft --amend' : 'draft', requireUnit(known));
  const unit = known ?? freshUnit(session);
  const path = unit.step ?? '';
  const config = readConfig(workspace);
  const provider = amend && options.goal === undefined ? undefined : await chosenProvider(session, config);

  const { tree } = await takeSnapshot(workspace);
  const goal = amend ? unit.goal : oneLine(options.goal ?? unit.goal);
  const checks = workspaceGates(workspace, config, tree).map(({ check }) => check);
  const skeletonFor = (aim: string): string =>
    skeletonStep({ number: stepNumberOf(path) ?? '', unit: unit.id, goal: aim, checks });
  const existing = readFile(workspace, path, LIMITS.stepFileBytes);
  const plan = existing === skeletonFor(unit.goal) ? undefined : existing;
  const markers = [...checksOf(config), ...detectedIn(workspace, tree)];
  const brief = {
    config,
    unit,
    tree,
    plan,
    markers,
    goal: options.goal ?? goal,
    skeleton: skeletonFor(goal),
    keepsName: known !== undefined || unitName !== undefined,
  };
  const drafted = provider && (await draftWithProvider(session, provider, brief));
  const spending = totalSpending(session.calls);
  if (drafted && 'gaveUp' in drafted) {
    forgetDraftCalls(workspace.home);
    return {
      outcome: 'needs_person',
      message: `the provider gave up: ${drafted.gaveUp}`,
      next: 'b3ubot draft -m "a clearer goal"',
      spending,
    };
  }

  if (drafted && readFile(workspace, path, LIMITS.stepFileBytes) !== existing)
    throw new Refusal(
      `${path} was edited while the provider drafted it, and is left as it is`,
      'run this again',
    );

  const work = new Work(session, {
    ...unit,
    id: drafted?.unit ?? unit.id,
    goal,
    calls: [...unit.calls, ...(drafted?.calls ?? [])],
  });
  if (known)
    work.move('DRAFTING', amend ? 'draft --amend' : 'redraft', {
      ratification: undefined,
      execution: undefined,
    });
  const text = drafted?.text ?? plan ?? skeletonFor(goal);
  if (text !== existing) writeFile(workspace, path, text);
  stamp(workspace, work.unit, 'ratification');
  work.save();
  forgetDraftCalls(workspace.home);
  const message = drafted
    ? `${provider?.label} wrote ${path}`
    : plan
      ? `${path} is open for editing`
      : `wrote a skeleton to ${path}`;
  return {
    outcome: 'green',
    unit: work.unit,
    message,
    next: `${drafted ? 'read' : 'edit'} ${path}, then: ${nextCommand(work.unit)}`,
    spending,
  };
}

function freshUnit({ workspace, options, unitName }: Session): Unit {
  const rows = ledgerRows(readFile(workspace, LEDGER_FILE, LIMITS.ledgerBytes) ?? '') ?? [];
  const row: LedgerRow | undefined = rows.find(({ unit }) => unit.toLowerCase() === unitName?.toLowerCase());
  if (row?.state === 'CLOSED' || row?.state === 'ABANDONED')
    throw new Refusal(`${row.unit} is ${row.state} in ${LEDGER_FILE}`, 'b3ubot draft -m "the next goal"');
  const goal = oneLine(options.goal ?? row?.goal ?? '');
  if (goal === '')
    throw new Refusal(
      'there is no goal to draft from',
      `b3ubot draft ${unitName ? `${unitName} ` : ''}-m "what should be true afterwards"`,
    );
  if (unitName !== undefined) requireUnitName(unitName);

  const units = unitsOn(workspace.home, workspace.branch);
  const steps = [...stepFilesIn(workspace.root), ...units.map(({ step }) => step ?? '')];
  const number = 1 + Math.max(0, ...steps.map((path) => Number.parseInt(stepNumberOf(path) ?? '0', 10)));
  const isTaken = (id: string): boolean =>
    rows.some(({ unit }) => unit === id) || findNamedUnit(workspace, id) !== undefined;
  let free = number;
  while (unitName === undefined && isTaken(`U${free}`)) free++;
  const identity = {
    id: row?.unit ?? unitName ?? `U${free}`,
    instance: randomUUID(),
    branch: workspace.branch,
  };
  return newUnit(
    { ...identity, step: `${STEPS_FOLDER}/step.${number}.txt`, goal, state: 'DRAFTING' },
    now(),
    draftReason(goal),
  );
}

/** Keeps the goal as it was asked for, since the step's title takes its place. */
export function draftReason(goal: string): string {
  return `from the goal: ${goal}`;
}
