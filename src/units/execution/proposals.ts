import { clip, listSome } from '../../core/text.ts';
import type { Applied, Execution, Proposal, Unit } from '../../core/unit.ts';
import { applyPatch } from '../../repo/apply.ts';
import { type Diff, readDiff } from '../../repo/patches.ts';
import { refuseUnignoring } from '../../repo/proposal.ts';
import type { Preview } from '../../session/events.ts';
import { now, type Session } from '../../session/session.ts';
import { type Egress, readEgress } from '../../store/egress.ts';
import { unitFile } from '../../store/units.ts';
import type { UnitWriter } from '../unit-writer.ts';

export function requireExecution({ unit }: UnitWriter): Execution {
  if (!unit.execution) throw new Error(`${unit.id} has no execution`);
  return unit.execution;
}

export function saveExecution(writer: UnitWriter, changes: Partial<Execution>): void {
  writer.save({ execution: { ...requireExecution(writer), ...changes } });
}

/** The latest call's proposal, if it brought one, with what has been made of it since, as it would be recorded. */
export function paidProposal({ unit: { execution }, session }: UnitWriter): Applied | undefined {
  const egress =
    execution?.call === undefined ? undefined : readEgress(session.workspace.home, execution.call);
  if (!execution || !egress?.proposal?.files.length) return undefined;
  const amended = execution.amended?.call === egress.id ? execution.amended : undefined;
  return {
    ...(amended?.proposal ?? egress.proposal),
    at: now(),
    call: egress.id,
    provider: egress.provider,
    repair: execution.repair,
    summary: replySummary(egress),
    amended: amended?.how.join(', '),
    unfinished: egress.unfinished ? true : undefined,
    undone: false,
  };
}

export function pendingProposal(writer: UnitWriter): Applied {
  const proposal = paidProposal(writer);
  if (!proposal) throw new Error('a later node ran with no proposal');
  return proposal;
}

export function isApplied({ unit }: UnitWriter, call: string): boolean {
  return unit.applied.some((applied) => applied.call === call);
}

/** The unit's notes, with one more for the evidence. */
export function withNote({ sent_back = [] }: Unit, note: string): Pick<Unit, 'sent_back'> {
  return { sent_back: [...sent_back, { at: now(), note }] };
}

export async function showProposal(
  { workspace, emit, mask }: Session,
  { before, after, to, files, summary }: Proposal & Pick<Applied, 'summary'>,
  {
    preview,
    since,
  }: { preview?: Preview; since?: { title: string; earlier: Pick<Proposal, 'to' | 'files'> } } = {},
): Promise<void> {
  const masked = (diff: Diff): Diff => ({ ...diff, patch: mask(diff.patch) });
  const changes = since && {
    title: since.title,
    diff: masked(await readDiff(workspace, since.earlier.to, to, [...files, ...since.earlier.files])),
  };
  emit({
    kind: 'proposal',
    summary,
    diff: masked(await readDiff(workspace, before, after)),
    preview,
    since: changes,
  });
}

/** Writes an approved proposal, and records it for `undo` and for the evidence. */
export async function applyProposal(writer: UnitWriter, applied: Applied): Promise<void> {
  const { workspace, emit } = writer.session;
  // An ignored file may have appeared since the proposal was made.
  await refuseUnignoring(workspace, applied);
  await applyPatch(workspace, applied, unitFile(workspace.home, writer.unit), (modes) =>
    writer.save({ applied: [...writer.unit.applied, { ...applied, at: now(), modes }] }),
  );
  emit({ kind: 'note', text: `Applied: ${listSome(applied.files)}` });
}

/** What the provider said of its change: the last paragraph, unless that is the change itself. */
function replySummary({ reply, unfinished }: Egress): string {
  if (unfinished) return `Unfinished: ${unfinished}`;
  const paragraphs = reply?.text.trim().split(/\n\s*\n/) ?? [];
  const last = paragraphs.at(-1) ?? '';
  return /^(```|@@|>{7} )/m.test(last) ? '' : clip(last, 500);
}
