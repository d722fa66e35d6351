import { join } from 'node:path';
import * as z from 'zod/mini';
import { appendLines, linesFromEnd } from '../os/lines.ts';
import { createHome, type Home } from './home.ts';
import { FORMAT, parseStored } from './stored.ts';

/** What every row of every log starts with. */
export const rowHead = { schema: z.literal(FORMAT), ts: z.string(), workspace: z.string() };

export function newRowHead(home: Home): { schema: typeof FORMAT; ts: string; workspace: string } {
  return { schema: FORMAT, ts: new Date().toISOString(), workspace: home.workspace };
}

export function appendRows(
  home: Home,
  log: string,
  rows: readonly object[],
  { sync } = { sync: true },
): void {
  createHome(home);
  const lines = rows.map((row) => JSON.stringify({ ...newRowHead(home), ...row }));
  appendLines(join(home.root, log), lines, { sync });
}

/** This workspace's rows, newest first. A torn line is passed over, and one without `word` is not even parsed. */
export function* rowsFromEnd<T extends { workspace: string }>(
  home: Home,
  log: string,
  schema: z.ZodMiniType<T>,
  word = '',
): Generator<T> {
  const path = join(home.root, log);
  for (const line of linesFromEnd(path)) {
    const row = line.includes(word) ? parseStored(path, line, schema) : undefined;
    if (row?.workspace === home.workspace) yield row;
  }
}

export const TRAIL = 'trail.jsonl';

export type AuditEvent =
  | { op: 'read' | 'write' | 'delete'; path: string }
  | { op: 'git'; argv: readonly string[] }
  | {
      op: 'run';
      argv: readonly string[];
      cwd: string;
      ending: string;
      exit_code?: number;
      duration_ms: number;
    };

export function recordAuditEvent(home: Home, event: AuditEvent): void {
  appendRows(home, TRAIL, [event], { sync: false });
}
