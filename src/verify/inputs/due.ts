import { relative } from 'node:path';
import { count, listSome } from '../../core/text.ts';
import type { Runner } from '../../ecosystems/runner.ts';
import { isWithin } from '../../os/files.ts';
import { splitInput } from './attribute.ts';
import { isSettled, type Recording, type Terms, testsOf } from './recording.ts';
import { stillHolds } from './states.ts';

/** What must run again, and why. With no `parts`, all of it must. */
export interface Due {
  why: string;
  parts?: DuePart[];
}

export interface DuePart {
  name: string;
  hasFailed: boolean;
  /** The changed paths that it read, from the root. */
  changed: string[];
}

/** Nothing is due if this gives `undefined`. */
export function findDue(
  recording: Recording | undefined,
  terms: Terms,
  runner: Runner,
  root: string,
): Due | undefined {
  if (!recording) return { why: 'no earlier run of it can be reused' };
  const term = Object.keys(terms).find((name) => terms[name] !== recording.terms[name]);
  if (term) return { why: `${term} changed` };

  const stale = recording.states.map((state) => !stillHolds(state));
  const changedIn = (places: readonly number[]): string[] =>
    places.flatMap((place) => (stale[place] ? describe(recording.states[place]?.[0] ?? '', root) : []));
  const shared = changedIn(recording.shared);
  if (shared.length > 0) return { why: `${listSome([...new Set(shared)])} changed` };

  const unsettled = testsOf(recording).filter((test) => !isSettled(test));
  const failed = new Set(unsettled.map((test) => runner.partOf?.(test)));
  const parts = recording.parts
    .map(([name, places]) => ({ name, hasFailed: failed.has(name), changed: changedIn(places) }))
    .filter(({ hasFailed, changed }) => hasFailed || changed.length > 0);
  if (parts.length === 0) return undefined;
  const changed = [...new Set(parts.flatMap((part) => part.changed))];
  const reasons = [
    ...(changed.length > 0 ? [`${listSome(changed)} changed`] : []),
    ...(unsettled.length > 0 ? [`${count(unsettled.length, 'test')} failed last time`] : []),
  ];
  const names = listSome(parts.map(({ name }) => name));
  return { why: `${reasons.join(', and ')}, which bears on ${names}`, parts };
}

function describe(input: string, root: string): string {
  const [aspect, path] = splitInput(input);
  const name = isWithin(root, path) ? relative(root, path) || '.' : path;
  return aspect === 'entries' ? `the listing of ${name}/` : name;
}
