import type { Config } from '../../core/config/schema.ts';
import { count, listSome } from '../../core/text.ts';
import type { Handler } from '../../graph/frontier.ts';
import type { ProviderCall } from '../../providers/call.ts';
import { callOnce } from '../../providers/call.ts';
import type { Provider } from '../../providers/provider.ts';
import { findConflicts } from '../../repo/apply.ts';
import { watchForProposal } from '../../repo/proposal.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import { activePrompter } from '../../session/session.ts';
import { type Egress, readCallUsage } from '../../store/egress.ts';
import type { UnitWriter } from '../unit-writer.ts';
import type { Objection } from './approval.ts';
import { assembleContext, contextOfCall, sentBackEntry } from './context.ts';
import {
  applyProposal,
  isApplied,
  paidProposal,
  pendingProposal,
  requireExecution,
  saveExecution,
  showProposal,
} from './proposals.ts';
import { describeReverts, findReverts } from './reverts.ts';

export type Halt =
  | Objection
  | { kind: 'gave-up'; reason: string }
  | { kind: 'no-change' | 'going-in-circles' }
  | { kind: 'conflict' | 'revert'; files: string[] };

export interface ExecutionOptions {
  config: Config;
  /** Asked for only when a call must be made. */
  provider(): Promise<Provider>;
  /** Trees that have already failed. A proposal that leads back to one is not applied. */
  failedTrees: readonly string[];
}

/** What each kind of node in the execution graph does. */
export function executionHandlers(
  writer: UnitWriter,
  options: ExecutionOptions,
): Record<string, Handler<Halt>> {
  const { session } = writer;
  const { workspace, emit, mask } = session;

  return {
    async context_assembly() {
      const context = await assembleContext(
        workspace,
        writer.unit,
        options.config,
        (await takeSnapshot(workspace)).tree,
      );
      saveExecution(writer, { context: context.map(mask) });
      return { detail: count(context.length, 'entry', 'entries') };
    },

    async provider_run() {
      const { reply, proposal, provider } = await askProvider(writer, options);
      if (reply?.gave_up !== undefined)
        return { detail: `${provider} gave up`, halt: { kind: 'gave-up', reason: reply.gave_up } };
      if (!proposal?.files.length) return { detail: 'no change was proposed', halt: { kind: 'no-change' } };
      if (options.failedTrees.includes(proposal.to)) {
        saveExecution(writer, { call: undefined });
        return { detail: 'it leads back to a tree that failed', halt: { kind: 'going-in-circles' } };
      }
      return { detail: `${provider} proposed changes to ${count(proposal.files.length, 'file')}` };
    },

    async human_gate() {
      const person = activePrompter(session);
      if (person?.decide) {
        const { Approval } = await import('./approval.ts');
        const halt = await new Approval(writer, { ...person, decide: person.decide }, options.config).seek();
        return { detail: halt?.kind.replace('-', ' ') ?? 'approved', halt };
      }
      const proposal = pendingProposal(writer);
      await showProposal(session, proposal);
      const files = await findReverts(workspace, writer.unit, proposal);
      if (files.length > 0 && !person) {
        saveExecution(writer, { call: undefined });
        return { detail: "it takes a person's change out", halt: { kind: 'revert', files } };
      }
      if (files.length > 0) emit({ kind: 'warning', text: describeReverts(files) });
      return { detail: person ? 'approved' : 'approved by --yes' };
    },

    async tool_call() {
      const proposal = pendingProposal(writer);
      const detail = `wrote ${listSome(proposal.files, 20)}`;
      if (isApplied(writer, proposal.call)) return { detail };
      const files = findConflicts(workspace, proposal);
      if (files.length > 0) return { detail: 'nothing was written', halt: { kind: 'conflict', files } };
      await applyProposal(writer, proposal);
      return { detail };
    },
  };
}

async function askProvider(writer: UnitWriter, options: ExecutionOptions): Promise<Egress> {
  const { session } = writer;
  const execution = requireExecution(writer);
  const { repair, sent_back } = execution;
  const isKept = sent_back !== undefined && findConflicts(session.workspace, sent_back).length === 0;
  const note = (id: string): void =>
    writer.save({ execution: { ...execution, call: id }, calls: [...writer.unit.calls, { id, usage: {} }] });
  const prepare = async (): Promise<ProviderCall> => ({
    provider: await options.provider(),
    config: options.config,
    unit: writer.unit,
    role: 'edit',
    scenario: repair > 0 ? `repair-${repair}` : 'execute',
    task: sent_back ? 'a revision' : repair > 0 ? `repair ${repair}` : 'the change',
    revision: sent_back && writer.unit.sent_back?.length,
    startsFrom: isKept ? sent_back : undefined,
    tree: (await takeSnapshot(session.workspace)).tree,
    context: [
      ...contextOfCall(execution),
      ...(sent_back ? [await sentBackEntry(session.workspace, sent_back, isKept)] : []),
    ],
    earlier: writer.unit.calls,
    watch(copy, rules) {
      const proposalNow = watchForProposal(session.workspace, copy, rules);
      return async () => ({ proposal: await proposalNow() });
    },
  });
  try {
    return await callOnce(session, { paid: paidProposal(writer)?.call, note }, prepare);
  } finally {
    writer.save({ calls: readCallUsage(session.workspace.home, writer.unit.calls) });
  }
}
