import { dirname } from 'node:path';
import type { Check, Gate } from '../../core/check.ts';
import { isWithin } from '../../os/files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { splitInput } from './attribute.ts';
import { openRecording, type Recording } from './recording.ts';

/** A quicker gate gains nothing by company, and in a row it is spared when an earlier one is red. */
const SHORTEST_MS = 1000;

/** Says of two gates whether their last runs show that neither disturbs the other. */
export function readIndependence(
  workspace: Workspace,
  gates: readonly Gate[],
): (a: Gate, b: Gate) => boolean {
  const recordings = new Map(gates.map(({ id, check }) => [id, openRecording(workspace, check).get()]));
  return (a, b) => {
    const [first, second] = [recordings.get(a.id), recordings.get(b.id)];
    if (!first || !second || Math.min(first.durationMs, second.durationMs) < SHORTEST_MS) return false;
    return (
      !(first.usesSockets && second.usesSockets) && !writesInto(first, second) && !writesInto(second, first)
    );
  };
}

function writesInto({ writes }: Recording, other: Recording): boolean {
  const used = new Set([...other.writes, ...other.states.map(([input]) => splitInput(input)[1])]);
  const listed = new Set(other.states.map(([input]) => input));
  return writes.some((path) => used.has(path) || listed.has(`entries:${dirname(path)}`));
}

/** Whether a check that runs after this one may use what it wrote in the workspace. */
export function feedsLaterCheck(
  workspace: Workspace,
  checks: readonly Check[],
  check: Check,
  recording: Recording,
): boolean {
  const writes = recording.writes.filter((path) => isWithin(workspace.root, path));
  const later = checks.filter(
    (other, place) => other.tier > check.tier || (other.tier === check.tier && place > checks.indexOf(check)),
  );
  return (
    writes.length > 0 &&
    later.some((other) => {
      const read = openRecording(workspace, other)
        .get()
        ?.states.map(([input]) => input);
      return !read || writes.some((path) => read.includes(`content:${path}`));
    })
  );
}
