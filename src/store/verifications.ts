import { join } from 'node:path';
import * as z from 'zod/mini';
import { TIERS } from '../core/check.ts';
import { passSchema, sandboxRecordSchema } from '../core/gate-result.ts';
import { VERDICTS } from '../core/verdict.ts';
import { sha256 } from '../os/digest.ts';
import { linesFromEnd } from '../os/lines.ts';
import { withBriefLock } from '../os/lock.ts';
import { branchFolder, createHome, type Home } from './home.ts';
import { appendRows, newRowHead, rowHead } from './rows.ts';
import { parseStored, readOptional, writeOptional } from './stored.ts';

export const VERIFICATIONS = 'verifications.jsonl';

export const verificationSchema = z.object({
  ...rowHead,
  uow: z.string(),
  step: z.nullable(z.string()),
  /** The pass's number; 0 for a `check`. */
  attempt: z.number(),
  gate: z.string(),
  tier: z.enum(TIERS),
  check: z.string(),
  verdict: z.enum(VERDICTS),
  exit_code: z.nullable(z.number()),
  detail: z.string(),
  instance: z.string(),
  base: z.string(),
  tree: z.string(),
  log: z.nullable(z.string()),
  sandbox: z.optional(sandboxRecordSchema),
  /** The hash of the row before, whichever workspace wrote it. */
  prev: z.nullable(z.string()),
  hash: z.string(),
});
export type VerificationRow = z.infer<typeof verificationSchema>;
export type GateRow = Omit<VerificationRow, keyof typeof rowHead | 'prev' | 'hash'>;

/** Over all of a row but its own hash, with the keys in the order that they were written in. */
export function hashRow(row: object): string {
  return sha256(JSON.stringify({ ...row, hash: undefined }));
}

export function appendVerifications(home: Home, gates: readonly GateRow[]): void {
  if (gates.length === 0) return;
  createHome(home);
  const path = join(home.root, VERIFICATIONS);
  withBriefLock(`${path}.lock`, () => {
    let prev = readLastHash(path);
    const rows = gates.map((gate) => {
      const row = { ...newRowHead(home), ...gate, prev };
      prev = hashRow(row);
      return { ...row, hash: prev };
    });
    appendRows(home, VERIFICATIONS, rows);
  });
}

function readLastHash(path: string): string | null {
  for (const line of linesFromEnd(path)) {
    const row = parseStored(path, line, verificationSchema);
    if (row) return row.hash;
  }
  return null;
}

const latestSchema = z.object({ unit: z.string(), pass: passSchema });
export type StoredPass = z.infer<typeof latestSchema>;

function latestPassFile(home: Home, branch: string): string {
  return join(branchFolder(home, branch), 'latest-pass.json');
}

/** The pass that the person saw last on a branch, from whichever command. */
export function readLatestPass(home: Home, branch: string): StoredPass | undefined {
  return readOptional(latestPassFile(home, branch), latestSchema);
}

export function saveLatestPass(home: Home, branch: string, latest: StoredPass): void {
  writeOptional(latestPassFile(home, branch), latest);
}
