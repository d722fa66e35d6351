import { join } from 'node:path';
import * as z from 'zod/mini';
import { isUnder } from '../core/paths.ts';
import { appendLines, linesFromEnd } from '../os/lines.ts';
import type { Home } from '../store/home.ts';
import { createHome, JOURNAL } from '../store/home.ts';
import { parseJson } from '../store/stored.ts';

/** How a checkout stood at one moment. */
export const markSchema = z.object({
  at: z.number(),
  tree: z.string(),
  head: z.optional(z.string()),
  reflog: z.optional(z.number()),
});
export type Mark = z.infer<typeof markSchema>;

const toolCallSchema = z.object({
  /** The files and folders that it names for writing or removal, from the root. */
  paths: z.array(z.string()),
  /** The folders in which it runs a program that may write anything. */
  runsIn: z.array(z.string()),
  installs: z.boolean(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const rowSchema = z.object({
  at: z.number(),
  /** The conversation. */
  by: z.string(),
  /** Taken at each prompt and stop, and before a tool call that follows another conversation's row. */
  mark: z.optional(markSchema),
  tool: z.optional(toolCallSchema),
  isStop: z.optional(z.boolean()),
});
export type JournalRow = z.infer<typeof rowSchema>;

/** What the conversations in one checkout do, in order. It is how each one's edits are told from another's. */
function journalFile(home: Home): string {
  return join(home.own, JOURNAL);
}

export function appendJournal(home: Home, row: Omit<JournalRow, 'at'>): void {
  createHome(home);
  appendLines(journalFile(home), [JSON.stringify({ at: row.mark?.at ?? Date.now(), ...row })], {
    sync: false,
  });
}

function* readNewestFirst(home: Home): Generator<JournalRow> {
  for (const line of linesFromEnd(journalFile(home))) {
    const row = rowSchema.safeParse(parseJson(line)).data;
    if (row) yield row;
  }
}

export function readLastRow(home: Home): JournalRow | undefined {
  return readNewestFirst(home).next().value;
}

/** A mark is dated from before its snapshot, so rows may be out of order by this much. */
const DISORDER_MS = 60_000;

/** The rows after a moment, oldest first. */
export function readJournal(home: Home, since: number): JournalRow[] {
  const rows: JournalRow[] = [];
  for (const row of readNewestFirst(home)) {
    if (row.at < since - DISORDER_MS) break;
    if (row.at > since) rows.push(row);
  }
  return rows.reverse();
}

export function toolCallsBy(rows: readonly JournalRow[], conversation: string): ToolCall[] {
  return rows.flatMap(({ by, tool }) => (by === conversation && tool ? tool : []));
}

export function namesPath({ paths }: ToolCall, path: string): boolean {
  return paths.some((top) => top === '' || isUnder(top, path));
}
