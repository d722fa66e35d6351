import { posix } from 'node:path';
import type { Check } from '../../model/check.ts';
import type { Loss } from '../../model/gate-result.ts';
import { type FinishedRun, type Observation, testsOf } from '../../model/observation.ts';
import { count, listSome } from '../../model/text.ts';
import { digestOf } from '../../system/digest.ts';
import { type Change, entriesOf } from '../../workspace/trees.ts';
import { detectedIn } from '../detect-in-tree.ts';
import type { Hearing, PlannedGate, Reference } from '../hearing.ts';
import type { Inspection, KeptRun } from '../judge/facts.ts';
import { newlyIgnoredSettings } from '../kept-runs.ts';
import { runInCopy } from '../lab.ts';
import { confirm } from './confirm.ts';
import { type Lapse, lapsesOf, testsThatRan, withoutCounterpart } from './lapses.ts';
import { mixTrees } from './mix.ts';

/** Runs an earlier tree, once however often it is asked. */
export type RunOf = (check: Check, tree: string) => Promise<KeptRun>;

/** Holds a run against the base, and against each tree that a provider was asked to mend. */
export async function inspect(
  hearing: Hearing,
  gate: PlannedGate,
  now: FinishedRun,
  runOf: RunOf,
): Promise<Inspection> {
  const references = [{ tree: hearing.base, providersFiles: [] }, ...hearing.held];
  const losses: Loss[] = [];
  const notes: string[] = [];
  if (gate.check.tier === 'T3') return { losses, notes };
  for (const reference of references.filter(({ tree }) => tree !== hearing.tree)) {
    const check = (reference.tree === hearing.base && gate.formerly) || gate.check;
    const found = await inspectAgainst(hearing, reference, check, now, runOf, check !== gate.check);
    if ('cause' in found) return found;
    const known = new Set(losses.map(({ id }) => id));
    losses.push(...found.losses.filter(({ id }) => !known.has(id)));
    if (reference.tree === hearing.base) notes.push(...found.notes);
  }
  return { losses, notes };
}

async function inspectAgainst(
  hearing: Hearing,
  reference: Reference,
  check: Check,
  now: FinishedRun,
  runOf: RunOf,
  wasRedefined: boolean,
): Promise<Inspection> {
  const { lab, tree, changed } = hearing;
  // Only a list of tests is worth a run of the reference.
  const mayList = now.report.kind === 'tests' || (check.tier === 'T1' && check.use !== 'command');
  const run = mayList ? (await runOf(check, reference.tree)).run : undefined;
  const before = run ? testsThatRan(run) : [];
  const isLeftAlone = restoresTheBase(hearing, reference);
  const mix = await mixTrees(hearing, { check, tests: reference.tree, run, source: tree, isLeftAlone });
  const notes = run ? notesOn(run, now) : [];

  let replay: Observation | undefined;
  if (
    (mix.edits.length > 0 || wasRedefined) &&
    (before.length > 0 || hadCheck(hearing, reference.tree, check))
  ) {
    ({ run: replay } = await runInCopy(
      lab,
      mix.tree,
      { check, purpose: 'replay', changed },
      newlyIgnoredSettings(hearing),
    ));
    if (replay.ending === 'unrunnable')
      return { cause: `the base's tests cannot be replayed: ${replay.cause}`, remedy: replay.remedy };
    if (replay.ending === 'finished' && replay.report.kind === 'exit') notes.push(BY_EXIT_CODE);
  }

  const lapses = lapsesOf({ name: check.name, before, now, replay });
  const confirmed = replay ? await confirm(hearing, { check, mix, now, lapses }) : { lapses, notes: [] };
  if ('cause' in confirmed) return confirmed;
  const losses = confirmed.lapses.map((lapse) => lossOf(lapse, check, reference.tree, mix.edits));
  return { losses, notes: [...notes, ...confirmed.notes] };
}

const BY_EXIT_CODE =
  "the base's test side was replayed by exit code alone, which is weaker than test by test";

function restoresTheBase({ lab, base }: Hearing, { providersFiles }: Reference): (change: Change) => boolean {
  const inBase = providersFiles.length > 0 ? entriesOf(lab.workspace, base, providersFiles) : undefined;
  return ({ path, after }) => after !== undefined && inBase?.get(path)?.hash === after.hash;
}

/** A check that the change itself brings in has nothing to be held to. */
function hadCheck({ lab: { workspace }, changed }: Hearing, tree: string, check: Check): boolean {
  const { use, name, cwd, run = [] } = check;
  const has = (path: string): boolean => entriesOf(workspace, tree, [path]).size > 0;
  if (use === 'script') return has(name);
  if (!has(cwd)) return false;
  if (use === 'command')
    return run.map((word) => posix.join(cwd, word)).every((path) => !changed.includes(path) || has(path));
  const isSetUpIn = (where: string): boolean =>
    detectedIn(workspace, where).some((found) => found.use === use);
  return check.tier !== 'T0' ? isSetUpIn(tree) : isSetUpIn(tree) || !['tsc', 'eslint', 'biome'].includes(use);
}

function notesOn(reference: Observation, now: FinishedRun): string[] {
  if (reference.ending === 'unrunnable') return [`the base's tests could not be listed: ${reference.cause}`];
  if (reference.ending === 'timeout') return ["the base's tests could not be listed: they did not finish"];
  const [before, after] = [testsOf(reference), testsThatRan(now)];
  const added = withoutCounterpart(after, before).map(({ id }) => id);
  return added.length > 0 ? [`${count(added.length, 'test')} added or renamed: ${listSome(added, 3)}`] : [];
}

function lossOf(lapse: Lapse, check: Check, since: string, edits: readonly Change[]): Loss {
  const own = edits.filter(({ path }) => path === lapse.file && lapse.cause !== 'silenced');
  const causes = own.length > 0 ? own : edits;
  const finding = lapse.cause === 'silenced' ? lapse.message : undefined;
  const key = digestOf([check.name, lapse.id, finding, causes.length > 0 ? causes : since]);
  return { ...lapse, edits: causes.map(({ path }) => path), since, key };
}
