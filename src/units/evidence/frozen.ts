import { join } from 'node:path';
import * as z from 'zod/mini';
import type { GateResult } from '../../core/gate-result.ts';
import { LIMITS } from '../../core/limits.ts';
import { STEP_ATTRIBUTES } from '../../core/paths.ts';
import { sha256 } from '../../os/digest.ts';
import { readStats } from '../../os/files.ts';
import { readBytes, writeFile } from '../../repo/own-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { parseStored } from '../../store/stored.ts';
import { type VerificationRow, verificationSchema } from '../../store/verifications.ts';
import { type Evidence, evidenceSchema } from './evidence.ts';
import { type FileChange, parseFileChanges } from './file-change.ts';

const headSchema = z.extend(evidenceSchema, {
  instance: z.string(),
  step_hash: z.optional(z.string()),
  /** With this the changes have no lines, since the diff beside the step has them. */
  diff_digest: z.optional(z.string()),
});

/** What a closed unit leaves in the repository: its evidence on one line, then its rows of the log. */
export interface Frozen {
  evidence: z.infer<typeof headSchema>;
  rows: VerificationRow[];
  /** What the CLOSED stamp holds. Line ends do not count, since git may change them. */
  digest: string;
}

/** None ends in `.md` or `.json`, which the project's own formatter would then fail on. */
export function filesBeside(step: string): Record<'retro' | 'diff' | 'evidence', string> {
  const stem = step.replace(/\.txt$/i, '');
  return { retro: `${stem}.retro.txt`, diff: `${stem}.diff`, evidence: `${stem}.evidence.jsonl` };
}

export function freeze(
  workspace: Workspace,
  step: string,
  { evidence, rows }: Omit<Frozen, 'digest'>,
): Frozen {
  const lines = [evidence, ...rows.map((row) => ({ ...row, log: null }))].map((line) => JSON.stringify(line));
  writeFile(workspace, filesBeside(step).evidence, `${lines.join('\n')}\n`);
  return { evidence, rows, digest: sha256(lines.join('\n')) };
}

/** `undefined` when the file is missing or damaged. */
export function readFrozen(workspace: Workspace, step: string): Frozen | undefined {
  const path = filesBeside(step).evidence;
  const lines = (readBytes(workspace, path, LIMITS.reportBytes)?.toString() ?? '').trim().split(/\r?\n/);
  const [head = '', ...rest] = lines;
  const evidence = parseStored(path, head, headSchema);
  const rows = rest.flatMap((line) => parseStored(path, line, verificationSchema) ?? []);
  return evidence && { evidence, rows, digest: sha256(lines.join('\n')) };
}

/** Without what must not be committed: this machine's log files, and what an oracle's held-out tests said. */
export function fitToCommit(evidence: Evidence): Evidence {
  const fit = (gate: GateResult): GateResult => ({
    ...gate,
    log: undefined,
    ...(gate.tier === 'T3' && { failures: [], notes: [], excerpt: undefined }),
  });
  const passes = evidence.passes.map((pass) => ({ ...pass, gates: pass.gates.map(fit) }));
  return { ...evidence, passes, gates: evidence.gates.map(fit) };
}

/** The change is committed once, as the diff. */
export function withoutLines(evidence: Evidence, diff: string): Evidence & { diff_digest: string } {
  const bare = <T extends { files: FileChange[] }>(holder: T): T => ({
    ...holder,
    files: holder.files.map((file) => ({ ...file, lines: [], omitted: 0 })),
  });
  const { changes, edits } = evidence;
  return {
    ...bare(evidence),
    changes: changes.map(bare),
    edits: edits.map(bare),
    diff_digest: digestDiff(diff),
  };
}

/** The evidence with the lines of the final change, if the diff is still the one that was written. */
export function withLines(
  workspace: Workspace,
  step: string,
  { diff_digest, ...evidence }: Frozen['evidence'],
): Evidence {
  const diff = diff_digest && readBytes(workspace, filesBeside(step).diff, LIMITS.reportBytes)?.toString();
  if (!diff || digestDiff(diff) !== diff_digest) return evidence;
  const parsed = parseFileChanges(diff.replaceAll('\r\n', '\n'), () => false, String);
  const files = evidence.files.map((file) => {
    const { lines = [], omitted = 0 } = parsed.find(({ path }) => path === file.path) ?? {};
    return { ...file, lines, omitted };
  });
  return { ...evidence, files };
}

function digestDiff(diff: string): string {
  return sha256(diff.replaceAll('\r', ''));
}

/** Has GitHub and GitLab fold what only a program reads. Attributes that are there already stay as they are. */
export function markAsGenerated(workspace: Workspace): void {
  if (readStats(join(workspace.root, STEP_ATTRIBUTES))) return;
  const lines = ['diff', 'evidence.jsonl', 'dag'].map(
    (ending) => `step.*.${ending} linguist-generated gitlab-generated\n`,
  );
  writeFile(workspace, STEP_ATTRIBUTES, lines.join(''));
}
