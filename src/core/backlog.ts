import type { State } from './states.ts';
import { count } from './text.ts';
import type { Spending } from './usage.ts';
import type { Outcome } from './verdict.ts';

/** `ready` could start now, and `verified` is green on its own base. `blocked` waits for a unit that did not land. */
export type Standing =
  'waiting' | 'ready' | 'working' | 'verified' | 'landing' | 'landed' | 'parked' | 'blocked';

/** One unit of a backlog, as the board, the report and the JSON show it. */
export interface QueuedUnit {
  unit: string;
  goal: string;
  after: readonly string[];
  state: State;
  standing: Standing;
  /** The gate or the call that is running, or why the unit stopped. */
  message: string;
  repairs: number;
  duration_ms: number;
  spending: Spending;
  /** Since when it has been worked on, while it is. */
  since?: number;
  commit?: string;
  outcome?: Outcome;
  failures?: readonly string[];
  attempt?: string;
  next?: string;
}

export interface BacklogResult {
  outcome: Outcome;
  message: string;
  next?: string;
  branch: string;
  units: readonly QueuedUnit[];
  spending: Spending;
}

/** "3 landed, 1 parked". */
export function countStandings(units: readonly QueuedUnit[]): string {
  const order: Standing[] = [
    'landed',
    'landing',
    'verified',
    'working',
    'parked',
    'blocked',
    'ready',
    'waiting',
  ];
  return order
    .map((name) => [units.filter(({ standing }) => standing === name).length, name] as const)
    .flatMap(([amount, name]) => (amount > 0 ? `${amount} ${name}` : []))
    .join(', ');
}

/** "45 s", "3 min 7 s". */
export function elapsedText({ duration_ms, since }: QueuedUnit, now: number): string {
  const seconds = Math.round((duration_ms + now - (since ?? now)) / 1000);
  if (seconds < 60) return seconds > 0 ? `${seconds} s` : '-';
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function costText({ calls, tokens, usd }: Spending): string {
  if (usd !== null) return `$${usd.toFixed(2)}`;
  return tokens !== null
    ? `${tokens.toLocaleString('en-US')} tokens`
    : calls > 0
      ? count(calls, 'call')
      : '-';
}
