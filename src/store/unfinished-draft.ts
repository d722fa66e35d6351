import * as z from 'zod/mini';
import { hashJson } from '../os/digest.ts';
import { type CacheEntry, cacheEntry } from './cache.ts';
import { type Egress, newRunId, readEgress } from './egress.ts';
import type { Home } from './home.ts';

/** The calls of a draft that is not written yet, by what each was asked. Until then no unit can name them. */
function entryOf(home: Home): CacheEntry<Record<string, string>> {
  return cacheEntry(home, 'drafts', 'unfinished', z.record(z.string(), z.string()));
}

/** Makes the call, unless a command that was cut short already got its reply. */
export async function payOnce(
  home: Home,
  question: unknown,
  call: (id: string) => Promise<Egress>,
): Promise<Egress> {
  const calls = entryOf(home).get() ?? {};
  const earlier = calls[hashJson(question)];
  const paid = earlier === undefined ? undefined : readEgress(home, earlier);
  if (paid?.reply && paid.error === undefined) return paid;
  const id = newRunId();
  entryOf(home).set({ ...calls, [hashJson(question)]: id });
  return call(id);
}

export function forgetDraftCalls(home: Home): void {
  entryOf(home).drop();
}
