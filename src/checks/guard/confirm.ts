import type { Check } from '../../model/check.ts';
import { type FinishedRun, type Observation, testsOf } from '../../model/observation.ts';
import { listSome } from '../../model/text.ts';
import type { Hearing } from '../hearing.ts';
import { redsOf } from '../judge/reds.ts';
import { newlyIgnoredSettings } from '../kept-runs.ts';
import { runInCopy } from '../lab.ts';
import type { Lapse } from './lapses.ts';
import type { Mix } from './mix.ts';

interface Replayed {
  check: Check;
  mix: Mix;
  now: FinishedRun;
  lapses: Lapse[];
}

type Confirmed = { lapses: Lapse[]; notes: string[] } | { cause: string; remedy: string };

/**
 * A test that nobody edited, that passes here and failed in the replay, may have failed by chance or
 * for being in a copy. It gets a second replay, and the working tree a run in a copy as the control.
 */
export async function confirm(hearing: Hearing, { check, mix, now, lapses }: Replayed): Promise<Confirmed> {
  const { lab, changed } = hearing;
  const edited = new Set(mix.edits.map(({ path }) => path));
  const doubtful = new Set(
    lapses.flatMap(({ id, cause, file }) => (cause !== 'skipped' && !edited.has(file ?? '') ? id : [])),
  );
  const suspects = testsOf(now).filter(({ id, status }) => status === 'passed' && doubtful.has(id));
  const isWholeGate = doubtful.has(check.name);
  if (suspects.length === 0 && !isWholeGate) return { lapses, notes: [] };

  const experiment = {
    check,
    purpose: 'control',
    changed,
    only: isWholeGate ? undefined : suspects,
  } as const;
  const { run: control } = await runInCopy(lab, hearing.tree, experiment);
  if (isWholeGate) {
    if (!isRedAsAWhole(control, check)) return { lapses, notes: [] };
    const remedy = 'make the check independent of its folder, or commit the test changes on their own';
    return { cause: 'the replay cannot be set up: the check fails in any copy of the tree', remedy };
  }

  const { run: second } = await runInCopy(
    lab,
    mix.tree,
    { ...experiment, purpose: 'replay' },
    newlyIgnoredSettings(hearing),
  );
  const [inControl, inSecond] = [passedIn(control), passedIn(second)];
  const bound = suspects.flatMap(({ id }) => (inControl.has(id) ? [] : id));
  const cleared = new Set([...bound, ...suspects.flatMap(({ id }) => (inSecond.has(id) ? id : []))]);
  return {
    lapses: lapses.filter(({ id }) => !cleared.has(id)),
    notes:
      bound.length > 0
        ? [`not replayed, since they pass only in the workspace itself: ${listSome(bound, 3)}`]
        : [],
  };
}

function passedIn(run: Observation): Set<string> {
  return new Set(testsOf(run).flatMap(({ id, status }) => (status === 'passed' ? id : [])));
}

function isRedAsAWhole(run: Observation, { name }: Check): boolean {
  return run.ending !== 'finished' || redsOf(run, name).some(({ id }) => id === name);
}
