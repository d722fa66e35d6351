import { CONFIG_FILE } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import { nextCommand, requireLegal } from '../core/states.ts';
import { count } from '../core/text.ts';
import type { Ratification, Unit } from '../core/unit.ts';
import { totalSpending } from '../core/usage.ts';
import { chosenProvider, noProvider, repairerName } from '../providers/call.ts';
import type { Provider } from '../providers/provider.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readChanges } from '../repo/trees.ts';
import { readJudgingConfig } from '../session/config.ts';
import { requirePersonOrYes, type Session } from '../session/session.ts';
import { commandLine } from '../verify/advice.ts';
import { paidProposal } from './execution/proposals.ts';
import {
  describeExecutionResumption,
  describeHalt,
  finishExecution,
  hasUsableProposal,
  newExecution,
  runExecution,
} from './execution/run-execution.ts';
import { frozenGates } from './gates.ts';
import { UnitWriter } from './unit-writer.ts';

/** RATIFIED or EXECUTING → VERIFYING: a provider proposes, a person approves, and the change is written. */
export async function execute(session: Session, unit: Unit, { adopt = false } = {}): Promise<Result> {
  requireLegal('execute', unit);
  requirePersonOrYes(session, 'execute');
  const config = readJudgingConfig(session.workspace, unit);
  frozenGates(session.workspace, unit, requireRatification(unit), config);
  const writer = new UnitWriter(session, unit);
  if (adopt || (await isRepairOutdated(writer))) return adoptChanges(writer);

  const again = commandLine('execute', unit, session.options);
  const repair = unit.execution?.repair;
  const chosen = await chosenProvider(
    session,
    config,
    repair ? repairerName(session, config, repair) : undefined,
  );
  const provider = async (): Promise<Provider> =>
    chosen ?? Promise.reject(await noProvider(session, config, again));
  if (!paidProposal(writer)) await provider();
  const resumption = describeExecutionResumption(writer);
  if (resumption) session.emit({ kind: 'note', text: resumption });
  if (unit.state === 'RATIFIED') writer.move('EXECUTING', 'execute', { execution: newExecution(unit.id) });

  const halt = await runExecution(writer, { config, provider, failedTrees: [] });
  const standing = { unit: writer.unit, spending: totalSpending(session.calls) };
  if (!halt)
    return {
      ...standing,
      outcome: 'green',
      message: 'the change is in the tree',
      next: nextCommand(writer.unit),
    };
  const adopting = commandLine('execute', unit, { yes: session.options.yes });
  const next = `${again}   (or edit by hand, then: ${adopting} --adopt)`;
  return { ...standing, outcome: 'needs_person', message: describeHalt(halt), next };
}

/** After a person's edit, a halted repair would be paid for on a failure that may be gone. The gates come first. */
async function isRepairOutdated(writer: UnitWriter): Promise<boolean> {
  const { workspace } = writer.session;
  const { execution, passes, base } = writer.unit;
  const failed = passes.at(-1)?.tree;
  if (!execution?.repair || failed === undefined || hasUsableProposal(writer)) return false;
  const { tree } = await takeSnapshot(workspace);
  return tree !== base?.tree && readChanges(workspace, failed, tree).some(({ path }) => path !== CONFIG_FILE);
}

function requireRatification({ id, ratification }: Unit): Ratification {
  if (!ratification) throw new Error(`${id} was never ratified`);
  return ratification;
}

async function adoptChanges(writer: UnitWriter): Promise<Result> {
  const { workspace } = writer.session;
  const { id, base, state, execution = newExecution(id) } = writer.unit;
  const { tree } = await takeSnapshot(workspace);
  const files = readChanges(workspace, base?.tree ?? tree, tree).map(({ path }) => path);
  if (files.length === 0) {
    throw new UsageError(
      'nothing has changed since the base, so there is nothing to adopt',
      `make the change, then: b3ubot execute ${id} --adopt`,
    );
  }
  const nodes = execution.dag.nodes.map((node) => ({
    ...node,
    status: 'done' as const,
    detail: 'adopted changes made by hand',
  }));
  const adopted = { ...execution, dag: { ...execution.dag, nodes }, call: undefined };
  if (state === 'RATIFIED') writer.move('EXECUTING', 'execute --adopt', { execution: adopted });
  else writer.save({ execution: adopted });
  writer.publishDag(adopted.dag);
  finishExecution(writer, 'hand', files);
  const message = `adopted the changes to ${count(files.length, 'file')}`;
  return { outcome: 'green', unit: writer.unit, message, next: nextCommand(writer.unit) };
}
