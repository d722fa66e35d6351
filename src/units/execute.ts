import { CONFIG_FILE } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import { nextCommand, requireLegal } from '../core/states.ts';
import { count } from '../core/text.ts';
import type { Ratification, Unit } from '../core/unit.ts';
import { totalSpending } from '../core/usage.ts';
import { chosenProvider, noProvider } from '../providers/call.ts';
import type { Provider } from '../providers/provider.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readChanges } from '../repo/trees.ts';
import { readJudgingConfig } from '../session/config.ts';
import { requirePersonOrYes, type Session } from '../session/session.ts';
import { commandLine } from '../verify/advice.ts';
import { paidProposal } from './execution/nodes.ts';
import {
  describeHalt,
  finishExecution,
  hasUsableProposal,
  newExecution,
  resumptionOf,
  runExecution,
} from './execution/run-execution.ts';
import { frozenGates } from './gates.ts';
import { UnitWriter } from './unit-writer.ts';

/** RATIFIED or EXECUTING → VERIFYING: a provider proposes, a person approves, and the change is written. */
export async function execute(session: Session, unit: Unit, { adopt = false } = {}): Promise<Result> {
  requireLegal('execute', unit);
  requirePersonOrYes(session, 'execute');
  const config = readJudgingConfig(session.workspace, unit);
  frozenGates(session.workspace, unit, ratificationOf(unit), config);
  const work = new UnitWriter(session, unit);
  if (adopt || (await isRepairOutdated(work))) return adoptChanges(work);

  const again = commandLine('execute', unit, session.options);
  const chosen = await chosenProvider(session, config);
  const provider = async (): Promise<Provider> =>
    chosen ?? Promise.reject(await noProvider(session, config, again));
  if (!paidProposal(work)) await provider();
  const resumption = resumptionOf(work);
  if (resumption) session.emit({ kind: 'note', text: resumption });
  if (unit.state === 'RATIFIED') work.move('EXECUTING', 'execute', { execution: newExecution(unit.id) });

  const halt = await runExecution(work, { config, provider, failedTrees: [] });
  const standing = { unit: work.unit, spending: totalSpending(session.calls) };
  if (!halt)
    return {
      ...standing,
      outcome: 'green',
      message: 'the change is in the tree',
      next: nextCommand(work.unit),
    };
  const adopting = commandLine('execute', unit, { yes: session.options.yes });
  const next = `${again}   (or edit by hand, then: ${adopting} --adopt)`;
  return { ...standing, outcome: 'needs_person', message: describeHalt(halt), next };
}

/** After a person's edit, a halted repair would be paid for on a failure that may be gone. The gates come first. */
async function isRepairOutdated(work: UnitWriter): Promise<boolean> {
  const { workspace } = work.session;
  const { execution, passes, base } = work.unit;
  const failed = passes.at(-1)?.tree;
  if (!execution?.repair || failed === undefined || hasUsableProposal(work)) return false;
  const { tree } = await takeSnapshot(workspace);
  return tree !== base?.tree && readChanges(workspace, failed, tree).some(({ path }) => path !== CONFIG_FILE);
}

function ratificationOf({ id, ratification }: Unit): Ratification {
  if (!ratification) throw new Error(`${id} was never ratified`);
  return ratification;
}

async function adoptChanges(work: UnitWriter): Promise<Result> {
  const { workspace } = work.session;
  const { id, base, state, execution = newExecution(id) } = work.unit;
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
  if (state === 'RATIFIED') work.move('EXECUTING', 'execute --adopt', { execution: adopted });
  else work.save({ execution: adopted });
  work.publishDag(adopted.dag);
  finishExecution(work, 'hand', files);
  const message = `adopted the changes to ${count(files.length, 'file')}`;
  return { outcome: 'green', unit: work.unit, message, next: nextCommand(work.unit) };
}
