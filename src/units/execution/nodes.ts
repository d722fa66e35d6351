import type { Config } from '../../core/config/schema.ts';
import { clip, count, listSome } from '../../core/text.ts';
import type { Applied, Execution, Patch, Proposal } from '../../core/unit.ts';
import type { Handler } from '../../graph/frontier.ts';
import type { ProviderCall } from '../../providers/call.ts';
import { callOnce } from '../../providers/call.ts';
import type { Provider } from '../../providers/provider.ts';
import { applyPatch, findConflicts } from '../../repo/apply.ts';
import { readDiff } from '../../repo/patches.ts';
import { refuseUnignoring, watchForProposal } from '../../repo/proposal.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import type { Session } from '../../session/session.ts';
import { activePrompter, now } from '../../session/session.ts';
import { type Egress, readCallUsage, readEgress } from '../../store/egress.ts';
import { unitFile } from '../../store/units.ts';
import type { UnitWriter } from '../unit-writer.ts';
import { assembleContext, contextOfCall } from './context.ts';
import { findReverts } from './reverts.ts';

export type Halt =
  | { kind: 'gave-up'; reason: string }
  | { kind: 'no-change' | 'going-in-circles' | 'declined' }
  | { kind: 'sent-back'; note: string; proposal: Proposal }
  | { kind: 'conflict' | 'revert'; files: string[] };

export interface ExecutionOptions {
  config: Config;
  /** Asked for only when a call must be made. */
  provider(): Promise<Provider>;
  /** Trees that have already failed. A proposal that leads back to one is not applied. */
  failedTrees: readonly string[];
}

export function requireExecution({ unit }: UnitWriter): Execution {
  if (!unit.execution) throw new Error(`${unit.id} has no execution`);
  return unit.execution;
}

export function saveExecution(writer: UnitWriter, changes: Partial<Execution>): void {
  writer.save({ execution: { ...requireExecution(writer), ...changes } });
}

/** The latest call, if it brought a proposal. */
export function paidProposal(writer: UnitWriter): (Egress & { proposal: Proposal }) | undefined {
  const id = writer.unit.execution?.call;
  const egress = id === undefined ? undefined : readEgress(writer.session.workspace.home, id);
  return egress?.proposal?.files.length ? { ...egress, proposal: egress.proposal } : undefined;
}

export function isApplied({ unit }: UnitWriter, call: string): boolean {
  return unit.applied.some((applied) => applied.call === call);
}

/** What each kind of node in the execution graph does. */
export function executionHandlers(
  writer: UnitWriter,
  options: ExecutionOptions,
): Record<string, Handler<Halt>> {
  const { session } = writer;
  const { workspace, emit, mask } = session;
  const approved = (): Egress & { proposal: Proposal } => paidProposal(writer) ?? unreachable();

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
      const egress = approved();
      const { proposal, provider } = egress;
      await showProposal(session, proposal, provider, replySummary(egress));
      const person = activePrompter(session);
      const reverted = await findReverts(workspace, writer.unit, proposal);
      if (reverted.length > 0 && !person) {
        saveExecution(writer, { call: undefined });
        return { detail: "it takes a person's change out", halt: { kind: 'revert', files: reverted } };
      }
      if (reverted.length > 0)
        emit({ kind: 'warning', text: `this repair takes your own change out of ${listSome(reverted)}` });
      const decision = await person?.decide();
      if (decision?.choice === 'decline') return { detail: 'declined', halt: { kind: 'declined' } };
      if (decision?.choice === 'send-back')
        return { detail: 'sent back', halt: { kind: 'sent-back', note: decision.note, proposal } };
      return { detail: decision ? 'approved' : 'approved by --yes' };
    },

    async tool_call() {
      const egress = approved();
      const { id, proposal, provider } = egress;
      const detail = `wrote ${listSome(proposal.files, 20)}`;
      if (isApplied(writer, id)) return { detail };
      const files = findConflicts(workspace, proposal);
      if (files.length > 0) return { detail: 'nothing was written', halt: { kind: 'conflict', files } };
      const { repair } = requireExecution(writer);
      await applyProposal(writer, proposal, {
        call: id,
        provider,
        repair,
        summary: replySummary(egress),
        unfinished: egress.unfinished ? true : undefined,
      });
      return { detail };
    },
  };
}

export async function showProposal(
  { workspace, emit, mask }: Session,
  { before, after }: Patch,
  provider: string,
  summary: string,
): Promise<void> {
  const { files, patch } = await readDiff(workspace, before, after);
  emit({ kind: 'proposal', provider, summary, diff: { files, patch: mask(patch) } });
}

/** Writes an approved proposal, and records it for `undo` and for the evidence. */
export async function applyProposal(
  writer: UnitWriter,
  proposal: Proposal,
  origin: Pick<Applied, 'call' | 'provider' | 'repair' | 'fix' | 'summary' | 'unfinished'>,
): Promise<void> {
  const { workspace, emit } = writer.session;
  // An ignored file may have appeared since the proposal was made.
  await refuseUnignoring(workspace, proposal);
  const applied = { ...proposal, at: now(), ...origin, undone: false };
  await applyPatch(workspace, proposal, unitFile(workspace.home, writer.unit), (modes) =>
    writer.save({ applied: [...writer.unit.applied, { ...applied, modes }] }),
  );
  emit({ kind: 'note', text: `Applied: ${listSome(proposal.files)}` });
}

async function askProvider(writer: UnitWriter, options: ExecutionOptions): Promise<Egress> {
  const { session } = writer;
  const execution = requireExecution(writer);
  const { repair } = execution;
  const note = (id: string): void =>
    writer.save({ execution: { ...execution, call: id }, calls: [...writer.unit.calls, { id, usage: {} }] });
  const prepare = async (): Promise<ProviderCall> => ({
    provider: await options.provider(),
    config: options.config,
    unit: writer.unit,
    role: 'edit',
    scenario: repair > 0 ? `repair-${repair}` : 'execute',
    task: repair > 0 ? `repair ${repair}` : 'the change',
    tree: (await takeSnapshot(session.workspace)).tree,
    context: contextOfCall(execution),
    earlier: writer.unit.calls,
    watch(copy, rules) {
      const proposalNow = watchForProposal(session.workspace, copy, rules);
      return async () => ({ proposal: await proposalNow() });
    },
  });
  try {
    return await callOnce(session, { paid: paidProposal(writer)?.id, note }, prepare);
  } finally {
    writer.save({ calls: readCallUsage(session.workspace.home, writer.unit.calls) });
  }
}

/** What the provider said of its change: the last paragraph, unless that is the change itself. */
function replySummary({ reply, unfinished }: Egress): string {
  if (unfinished) return `Unfinished: ${unfinished}`;
  const paragraphs = reply?.text.trim().split(/\n\s*\n/) ?? [];
  const last = paragraphs.at(-1) ?? '';
  return /^(```|@@|>{7} )/m.test(last) ? '' : clip(last, 500);
}

function unreachable(): never {
  throw new Error('a later node ran with no proposal');
}
