import type { GateResult, ReportedFailure, Weakening } from './gate-result.ts';
import { count } from './text.ts';
import type { Narrative } from './unit.ts';
import type { Outcome } from './verdict.ts';

export const OUTCOME_WORDS: Record<Outcome, string> = {
  green: 'Green',
  red: 'Red',
  needs_person: 'Needs a person',
  error: 'Could not run',
  refused: 'Refused',
};

/** A plain "Green" is kept for work whose narrative gates a person has found to hold. */
export function outcomeTitle(outcome: Outcome, narrative: readonly Narrative[] = []): string {
  const open = [false, undefined].flatMap((holds) => {
    const { length } = narrative.filter((gate) => gate.holds === holds);
    return length > 0 ? `${count(length, 'narrative gate')} ${narrativeWord({ holds })}` : [];
  });
  return outcome === 'green' && open.length > 0
    ? `Green, with ${open.join(' and ')}`
    : OUTCOME_WORDS[outcome];
}

export function narrativeWord({ holds }: Pick<Narrative, 'holds'>): string {
  return holds === undefined ? 'unanswered' : holds ? 'confirmed' : 'not met';
}

export const WEAKENING_WORDS: Record<Weakening['cause'], string> = {
  skipped: 'is now skipped',
  removed: 'was removed',
  fails: 'fails as it was written before',
  missing: 'no longer runs',
  silenced: 'is no longer reported',
  policy: 'was loosened',
  unreplayed: 'has old tests that cannot be replayed',
  hard_coded: 'has its answer hard-coded',
  test_aware: 'passes by a trick on the test',
  hides_errors: 'passes because an error is hidden',
  placeholder: 'is still to be written',
  never_runs: 'never runs',
  gutted: 'lost its assertions',
};

export function formatPlace({ file, line }: Pick<ReportedFailure, 'file' | 'line'>): string {
  return file === undefined ? '' : `${file}${line === undefined ? '' : `:${line}`}`;
}

export function shortHash(hash: string): string {
  return hash.slice(0, 12);
}

export function durationText(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 60) return `${minutes} min ${Math.floor(ms / 1000) % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** "2026-03-01 14:02:11". Every stored time is in UTC. */
export function timeText(at: string): string {
  return at.slice(0, 19).replace('T', ' ');
}

/** What held the runs of these gates. Gates from before the sandbox say nothing. */
export function sandboxText(gates: readonly GateResult[]): string | undefined {
  const records = gates.flatMap(({ sandbox }) => sandbox ?? []);
  const { mode, held_by } = records.find((record) => record.held_by) ?? records[0] ?? {};
  if (mode === undefined || mode === 'off') return mode;
  const held =
    held_by === 'none'
      ? 'but none could be had'
      : held_by
        ? `held by ${held_by}`
        : 'with no check to confine';
  return `${mode}, ${held}`;
}

export function reasonText(reason: string): string {
  return `The author's reason: ${reason}`;
}
