import { randomUUID } from 'node:crypto';
import { configuredChecks } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { STEPS_FOLDER, stepNumberOf } from '../core/paths.ts';
import type { Result } from '../core/result.ts';
import { oneLine } from '../core/source-text.ts';
import { nextCommand, requireLegal } from '../core/states.ts';
import { newUnit, type Unit } from '../core/unit.ts';
import { totalSpending } from '../core/usage.ts';
import { chosenProvider, drafterName } from '../providers/call.ts';
import { readFile, writeFile } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { personsWorkspace } from '../repo/workspace.ts';
import { readConfig } from '../session/config.ts';
import { now, type Session } from '../session/session.ts';
import { previewGates } from '../verify/ci-lacks.ts';
import { checkEnvironment } from '../verify/executor/environment.ts';
import { detectInTree, workspaceGates } from '../verify/gates.ts';
import { draftCalls, draftWithProvider } from './draft-with-provider.ts';
import { currentUnit, findNamedUnit, requireUnit, requireUnitName } from './find-unit.ts';
import { LEDGER_FILE, type LedgerRow, ledgerRows } from './ledger/rows.ts';
import { reserveStepNumbers } from './numbers.ts';
import { skeletonStep } from './step/skeleton.ts';
import { stamp } from './step/stamps.ts';
import { UnitWriter } from './unit-writer.ts';

/** Writes a unit's step file: by a provider, or as a skeleton. It never overwrites a person's plan with a skeleton. */
export async function draft(session: Session, { amend = false, skeleton = false } = {}): Promise<Result> {
  const { workspace, options, unitName } = session;
  const known = unitName === undefined || amend ? currentUnit(session) : findNamedUnit(workspace, unitName);
  if (amend || known) requireLegal(amend ? 'draft --amend' : 'draft', requireUnit(known));
  const unit = known ?? freshUnit(session);
  const path = unit.step ?? '';
  const config = readConfig(workspace);
  const provider =
    skeleton || (amend && options.goal === undefined)
      ? undefined
      : await chosenProvider(session, config, drafterName(session, config));

  const { tree } = await takeSnapshot(workspace);
  const goal = amend ? unit.goal : oneLine(options.goal ?? unit.goal);
  const env = checkEnvironment(session.shell, config.env ?? []);
  const checks = previewGates({ workspace, env }, workspaceGates(workspace, config, tree), tree).gates.map(
    ({ check }) => check,
  );
  const skeletonFor = (aim: string): string =>
    skeletonStep({ number: stepNumberOf(path) ?? '', unit: unit.id, goal: aim, checks });
  const existing = readFile(workspace, path, LIMITS.stepFileBytes);
  const plan = existing === skeletonFor(unit.goal) ? undefined : existing;
  const markers = [...configuredChecks(config), ...detectInTree(workspace, tree)];
  const request = {
    config,
    unit,
    tree,
    plan,
    markers,
    goal: options.goal ?? goal,
    skeleton: skeletonFor(goal),
    keepsName: known !== undefined || unitName !== undefined,
  };
  const drafted = provider && (await draftWithProvider(session, provider, request));
  const spending = totalSpending(session.calls);
  if (drafted && 'gaveUp' in drafted) {
    draftCalls(workspace).drop();
    return {
      outcome: 'needs_person',
      message: `the provider gave up: ${drafted.gaveUp}`,
      next: 'b3ubot draft -m "a clearer goal"',
      spending,
    };
  }

  if (drafted && readFile(workspace, path, LIMITS.stepFileBytes) !== existing)
    throw new UsageError(
      `${path} was edited while the provider drafted it, and is left as it is`,
      'run this again',
    );

  const writer = new UnitWriter(session, {
    ...unit,
    id: drafted?.unit ?? unit.id,
    goal,
    calls: [...unit.calls, ...(drafted?.calls ?? [])],
  });
  if (known)
    writer.move('DRAFTING', amend ? 'draft --amend' : 'redraft', {
      ratification: undefined,
      execution: undefined,
    });
  const text = drafted?.text ?? plan ?? skeletonFor(goal);
  if (text !== existing) writeFile(workspace, path, text);
  stamp(workspace, writer.unit, 'ratification');
  writer.save();
  draftCalls(workspace).drop();
  const message = drafted
    ? `${provider?.label} wrote ${path}`
    : plan
      ? `${path} is open for editing`
      : `wrote a skeleton to ${path}`;
  return {
    outcome: 'green',
    unit: writer.unit,
    message,
    next: `${drafted ? 'read' : 'edit'} ${path}, then: ${nextCommand(writer.unit)}`,
    spending,
  };
}

function freshUnit({ workspace, options, unitName }: Session): Unit {
  const rows = ledgerRows(readFile(workspace, LEDGER_FILE, LIMITS.ledgerBytes) ?? '') ?? [];
  const row: LedgerRow | undefined = rows.find(({ unit }) => unit.toLowerCase() === unitName?.toLowerCase());
  if (row?.state === 'CLOSED' || row?.state === 'ABANDONED')
    throw new UsageError(`${row.unit} is ${row.state} in ${LEDGER_FILE}`, 'b3ubot draft -m "the next goal"');
  const goal = oneLine(options.goal ?? row?.goal ?? '');
  if (goal === '')
    throw new UsageError(
      'there is no goal to draft from',
      `b3ubot draft ${unitName ? `${unitName} ` : ''}-m "what should be true afterwards"`,
    );
  if (unitName !== undefined) requireUnitName(unitName);

  const [number = 1] = reserveStepNumbers(personsWorkspace(workspace), [workspace.branch]);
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
