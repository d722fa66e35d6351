import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { sandboxRecordSchema } from '../core/gate-result.ts';
import type { Unit } from '../core/unit.ts';
import { proposalSchema } from '../core/unit.ts';
import { usageSchema } from '../core/usage.ts';
import { listPaths } from '../os/files.ts';
import type { Home } from './home.ts';
import { rowHead } from './rows.ts';
import { readOptional, readStored, writeStored } from './stored.ts';

/** An agent's session, with what it has cost in all. */
const conversationSchema = z.object({ id: z.string(), usd: z.optional(z.number()) });
export type SavedConversation = z.infer<typeof conversationSchema>;

export const egressSchema = z.object({
  ...rowHead,
  id: z.string(),
  uow: z.string(),
  instance: z.string(),
  provider: z.string(),
  scenario: z.string(),
  context: z.array(z.string()),
  prompt: z.string(),
  /** What followed the prompt, such as the results of tools. */
  sent: z.array(z.string()),
  usage: usageSchema,
  reply: z.optional(z.object({ text: z.string(), gave_up: z.optional(z.string()), at: z.string() })),
  proposal: z.optional(proposalSchema),
  error: z.optional(z.string()),
  sandbox: z.optional(sandboxRecordSchema),
  /** What kind of error it was: a usage limit, or a proposal that broke the rules. */
  error_kind: z.optional(z.enum(['limit', 'refused'])),
  /** Why the provider did not finish the proposal. */
  unfinished: z.optional(z.string()),
  duration_ms: z.optional(z.number()),
  conversation: z.optional(conversationSchema),
});

/** One provider call: all that was sent, and what came back. */
export type Egress = z.infer<typeof egressSchema>;

/** Sorts by time. */
export function newRunId(): string {
  return `${new Date().toISOString().replace(/[-:.]/g, '')}-${randomBytes(3).toString('hex')}`;
}

export function egressFile(home: Home, id: string): string {
  return join(home.root, 'runs', `${id}.json`);
}

export function readEgress(home: Home, id: string): Egress | undefined {
  return readStored(egressFile(home, id), egressSchema);
}

/** `undefined` for a record that is gone or damaged, which must not stand in the way of a report. */
export function findEgress(home: Home, id: string | undefined): Egress | undefined {
  return id === undefined ? undefined : readOptional(egressFile(home, id), egressSchema);
}

export function readScenario(home: Home, id: string): string | undefined {
  return findEgress(home, id)?.scenario;
}

/** The calls, each with the usage that its record has by now. One that failed may have used tokens too. */
export function readCallUsage(home: Home, calls: Unit['calls']): Unit['calls'] {
  return calls.flatMap((call) => {
    if (Object.keys(call.usage).length > 0) return call;
    const egress = findEgress(home, call.id);
    // A call that the budget refused has no record.
    return egress ? { id: call.id, usage: egress.usage } : [];
  });
}

export function saveEgress(home: Home, egress: Egress): void {
  writeStored(egressFile(home, egress.id), egress);
}

const summarySchema = z.omit(egressSchema, { context: true, prompt: true, sent: true });
export type CallSummary = z.infer<typeof summarySchema>;

/** This workspace's calls, oldest first, without what was sent. A damaged record is passed over. */
export function readCallSummaries(home: Home): CallSummary[] {
  const paths = listPaths(join(home.root, 'runs')).filter((path) => path.endsWith('.json'));
  return paths
    .sort()
    .flatMap((path) => readOptional(path, summarySchema) ?? [])
    .filter(({ workspace }) => workspace === home.workspace);
}
