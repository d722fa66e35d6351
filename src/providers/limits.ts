// What happens at a usage limit: the next provider, a wait, or a stop.

import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import type { Config } from '../core/config/schema.ts';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { durationText } from '../core/wording.ts';
import type { Session } from '../session/session.ts';
import { cacheEntry } from '../store/cache.ts';
import { clockTime, UsageLimitError } from './errors.ts';

const DEFAULT_MAX_WAIT_SECONDS = 6 * 3600;
/** Where no reset time is known, the pause doubles from the first to the longest. */
const FIRST_PAUSE_MS = 15_000;
const LONGEST_PAUSE_MS = 15 * 60_000;
/** A timer stands still while the machine sleeps, so the clock is read this often. */
const CLOCK_MS = 10_000;

/** Calls the first of the named providers that is not at its limit. With `--wait-for-limit`, until one is not. */
export async function untilNotLimited<T>(
  session: Session,
  config: Config,
  names: readonly string[],
  /** Gives `undefined` for a provider that cannot be used here. */
  attempt: (name: string) => Promise<T | undefined>,
): Promise<T> {
  const { limited, options, emit, workspace } = session;
  const ceiling = (config.max_wait ?? DEFAULT_MAX_WAIT_SECONDS) * 1000;
  const deadline = Date.now() + ceiling;
  // A wait that was killed goes on from this.
  const saved = cacheEntry(
    workspace.home,
    'limit-waits',
    names.map((name) => [name, config.providers?.[name]]),
    z.number(),
  );
  const wait = async (until: number, why: string): Promise<void> => {
    saved.set(until);
    emit({
      kind: 'waiting',
      text: `Waiting until ${clockTime(new Date(until))}, ${why}`,
      until: new Date(until),
    });
    await sleepUntil(until, session.signal);
    limited.clear();
  };
  const resumed = (options.waitForLimit && saved.get()) || 0;
  if (resumed > Date.now() && resumed <= deadline)
    await wait(resumed, 'for the usage limit that an earlier run met');
  saved.drop();

  for (let round = 0; ; round++) {
    const isLimited = (name: string): number => Number((limited.get(name) ?? 0) > Date.now());
    const waiting = names.toSorted((a, b) => isLimited(a) - isLimited(b));
    const met: { error: UsageLimitError; until: number }[] = [];
    for (const [index, name] of waiting.entries()) {
      try {
        const result = await attempt(name);
        if (result !== undefined) return result;
      } catch (error) {
        if (!(error instanceof UsageLimitError)) throw error;
        const reset = error.resetsAt?.getTime() ?? 0;
        const isKnown = reset > Date.now();
        met.push({
          error,
          until: isKnown ? reset : Date.now() + Math.min(FIRST_PAUSE_MS * 2 ** round, LONGEST_PAUSE_MS),
        });
        limited.set(name, isKnown ? reset : Date.now() + LONGEST_PAUSE_MS);
        const next = waiting[index + 1];
        if (next || options.waitForLimit || met.length > 1) emit({ kind: 'warning', text: error.message });
        if (next) emit({ kind: 'note', text: `Going on with ${next}. No repair is spent on a limit.` });
      }
    }

    const [soonest] = met.toSorted((a, b) => a.until - b.until);
    if (!soonest) throw new Error('no provider was called');
    const { error, until } = soonest;
    if (!options.waitForLimit || until > deadline) {
      const text = options.waitForLimit
        ? `Not waiting, since that would take longer than \`max_wait:\` in ${CONFIG_FILE} allows (${durationText(ceiling)}).`
        : `To get past a usage limit unattended, add --wait-for-limit, or name a \`fallback:\` in ${CONFIG_FILE}.`;
      emit({ kind: 'note', text });
      throw error;
    }
    await wait(until, `then asking ${error.limit.provider} again`);
    saved.drop();
  }
}

async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  // At least a second, so that a provider which always names the next instant is not called without pause.
  for (let left = Math.max(time - Date.now(), 1000); left > 0; left = time - Date.now()) {
    await sleep(Math.min(left, CLOCK_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
