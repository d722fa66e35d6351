import { type Dag, withNodesReset } from '../../core/dag.ts';
import { listSome } from '../../core/text.ts';
import { type Execution, providersProposals } from '../../core/unit.ts';
import { dagFromTemplate } from '../../graph/dag-file.ts';
import { readyNodes, runFrontier } from '../../graph/frontier.ts';
import { findConflicts } from '../../repo/apply.ts';
import { now } from '../../session/session.ts';
import { stamp } from '../step/stamps.ts';
import type { UnitWriter } from '../unit-writer.ts';
import { noteEntry } from './context.ts';
import { type ExecutionOptions, executionHandlers, type Halt } from './nodes.ts';
import { isApplied, paidProposal, requireExecution, saveExecution, withNote } from './proposals.ts';

export type FinalHalt = Exclude<Halt, { kind: 'sent-back' }>;

export function newExecution(unit: string): Execution {
  return { dag: dagFromTemplate('execution', unit), repair: 0, context: [], feedback: [] };
}

/** VERIFYING → EXECUTING: the same execution again, with one more entry in its context. */
export function beginRepair(writer: UnitWriter, reason: string, entry: string): void {
  const { unit, session } = writer;
  const repair = unit.repairs + 1;
  const last = unit.execution ?? newExecution(unit.id);
  const paid = paidProposal(writer);
  const wasDeclined = last.dag.nodes.some(({ kind, status }) => kind === 'human_gate' && status === 'halted');
  const isStillDue =
    paid && !isApplied(writer, paid.call) && !wasDeclined && paid.from === unit.passes.at(-1)?.tree;
  const dag = { ...afterContext(last, repair), version: last.dag.version + 1 };
  const execution = {
    ...last,
    dag,
    repair,
    feedback: [session.mask(entry)],
    call: isStillDue ? paid.call : undefined,
    sent_back: isStillDue ? last.sent_back : undefined,
  };
  writer.move('EXECUTING', reason, { repairs: repair, execution });
}

/** Runs the execution graph from its first node that is not done. With no halt, the unit is in VERIFYING. */
export async function runExecution(
  writer: UnitWriter,
  options: ExecutionOptions,
): Promise<FinalHalt | undefined> {
  const { mask } = writer.session;
  const save = (dag: Dag): void => {
    // In this order, a crash between the two runs the node again, which mends the file.
    writer.publishDag(dag);
    saveExecution(writer, { dag });
  };

  if (!hasUsableProposal(writer))
    saveExecution(writer, { dag: afterContext(requireExecution(writer)), call: undefined });
  for (;;) {
    const halt = await runFrontier(requireExecution(writer).dag, {
      handlers: executionHandlers(writer, options),
      save,
      now,
    });
    if (!halt) break;
    if (halt.kind !== 'sent-back') return halt;
    const { context, ...execution } = requireExecution(writer);
    const { before, after, from, to, files } = halt.proposal;
    const note = mask(halt.note);
    const revision = {
      context: [...context, noteEntry(note)],
      sent_back: { before, after, from, to, files, findings: mask(halt.findings) },
    };
    writer.save({
      ...withNote(writer.unit, note),
      execution: { ...execution, ...revision, dag: afterContext({ ...execution, context }), call: undefined },
    });
  }

  const proposals = providersProposals(writer.unit);
  const providers = new Set(proposals.map(({ provider }) => provider));
  finishExecution(
    writer,
    [...providers].join(', '),
    proposals.flatMap(({ files }) => files),
  );
  return undefined;
}

export function hasUsableProposal(writer: UnitWriter): boolean {
  const paid = paidProposal(writer);
  if (!paid) return false;
  return isApplied(writer, paid.call) || findConflicts(writer.session.workspace, paid).length === 0;
}

/** Where an execution goes on that was cut short. One that halted, or whose provider failed, starts anew. */
export function describeExecutionResumption(writer: UnitWriter): string | undefined {
  const { state, execution } = writer.unit;
  if (state !== 'EXECUTING' || !execution) return undefined;
  const [reached] = readyNodes(execution.dag);
  const paid = paidProposal(writer);
  if (reached?.status === 'halted' || (reached?.status === 'failed' && !paid)) return undefined;
  const saving = paid && !isApplied(writer, paid.call) ? ' The proposal that was paid for is kept.' : '';
  return `The execution was cut short, and resumes at ${reached?.id ?? 'its end'}.${saving}`;
}

export function finishExecution(writer: UnitWriter, by: string, files: readonly string[]): void {
  const fields = {
    by,
    files: listSome([...new Set(files)], 50),
    repairs: String(writer.unit.repairs),
    at: now(),
  };
  stamp(writer.session.workspace, writer.unit, 'execution', fields);
  writer.move('VERIFYING', `the change by ${by} is in the tree`);
}

export function describeHalt(halt: FinalHalt): string {
  switch (halt.kind) {
    case 'gave-up':
      return `the provider gave up: ${halt.reason}`;
    case 'revert':
      return `the repair would take your own change out of ${listSome(halt.files)}, which counts as giving up, so nothing was written`;
    case 'no-change':
      return 'no change was proposed';
    case 'going-in-circles':
      return 'the proposal leads back to a tree that has already failed, so it was not applied';
    case 'declined':
      return 'the proposal was declined, and nothing was written';
    case 'conflict':
      return `nothing was written, since it would overwrite what the provider did not see (edited meanwhile, or ignored by git): ${listSome(halt.files)}`;
  }
}

function afterContext({ dag, context }: Execution, repair?: number): Dag {
  return withNodesReset(dag, ({ kind }) => kind !== 'context_assembly' || context.length === 0, repair);
}
