import type { Check } from '../../model/check.ts';
import type { Loss } from '../../model/gate-result.ts';
import { type FinishedRun, type Observation, testsOf } from '../../model/observation.ts';
import { count, listSome } from '../../model/text.ts';
import { digestOf } from '../../system/digest.ts';
import { type Change, entriesOf } from '../../workspace/trees.ts';
import type { Hearing, PlannedGate, Reference } from '../hearing.ts';
import type { Inspection, KeptRun } from '../judge/facts.ts';
import { steadyText } from '../judge/same-failure.ts';
import { isHeldOut } from '../oracle.ts';
import { confirm } from './confirm.ts';
import { hadCheck } from './had-check.ts';
import { findHiddenSettings } from './hidden-settings.ts';
import { type Lapse, lapsesOf, testsThatLoadOnlyNow, testsThatRan, withoutCounterpart } from './lapses.ts';
import { mergeLosses } from './losses.ts';
import { type Ingredients, mixTrees, replayOf } from './mix.ts';

/** Runs an earlier tree, once however often it is asked. */
export type RunOf = (check: Check, tree: string) => Promise<KeptRun>;

const MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|setup\.cfg|tox\.ini)$/;
const BY_EXIT_CODE =
  "the base's test side was replayed by exit code alone, which is weaker than test by test";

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
  const hidesSettings = (await findHiddenSettings(hearing, gate.check)).length > 0;
  const differs = ({ tree }: Reference): boolean =>
    tree !== hearing.tree || (hidesSettings && tree === hearing.base);
  for (const reference of references.filter(differs)) {
    const found = await inspectAgainst(hearing, reference, gate, now, runOf);
    if ('cause' in found) return found;
    losses.push(...found.losses);
    if (reference.tree === hearing.base) notes.push(...found.notes);
  }
  return { losses: mergeLosses(hearing, losses), notes };
}

async function inspectAgainst(
  hearing: Hearing,
  reference: Reference,
  gate: PlannedGate,
  now: FinishedRun,
  runOf: RunOf,
): Promise<Inspection> {
  const isBase = reference.tree === hearing.base;
  const check = (isBase && gate.formerly) || gate.check;
  const wasRedefined = check !== gate.check;
  const run = isWorthListing(check, now) ? (await runOf(check, reference.tree)).run : undefined;
  const before = run ? testsThatRan(run) : [];
  const notes = run ? notesOn(run, now) : [];
  const parts: Ingredients = {
    check,
    tests: reference.tree,
    run,
    source: hearing.tree,
    isRepair: hearing.repaired.includes(reference.tree),
    isLeftAlone: restoresTheBase(hearing, reference),
  };
  const { tree, edits } = await mixTrees(hearing, parts);
  const mix = { tree, edits: [...edits, ...(await findHiddenSettings(hearing, check))] };
  const editsByPath = new Map(mix.edits.map((edit) => [edit.path, edit]));
  const conclude = (lapses: readonly Lapse[]): Inspection => ({
    losses: lapses.map((lapse) => lossOf(lapse, check, reference.tree, editsByPath)),
    notes,
  });

  const hasOtherTestSide = mix.edits.length > 0 || wasRedefined;
  const listedTests = run !== undefined && testsOf(run).length > 0;
  if (
    !hasOtherTestSide ||
    !(listedTests || hadCheck(hearing, reference.tree, check, !(isBase && gate.isNew)))
  )
    return conclude(lapsesOf({ name: check.name, before, now }));

  const replay = await replayOf(hearing, check, mix);
  if (replay.ending === 'unrunnable') {
    const cause = `the base's tests cannot be replayed: ${replay.cause}`;
    // Whoever moves to another runner uninstalls the old one, and must be able to say that this is meant.
    const leftAToolBehind =
      replay.cause.includes('not installed') && mix.edits.some(({ path }) => MANIFEST.test(path));
    if (wasRedefined || leftAToolBehind)
      return conclude([{ id: check.name, cause: 'missing', message: cause }]);
    return { cause, remedy: replay.remedy };
  }
  if (replay.ending === 'finished' && replay.report.kind === 'exit') notes.push(BY_EXIT_CODE);

  const owed = run ? [...before, ...testsThatLoadOnlyNow(run, replay)] : before;
  // The visible tests that an oracle runs too are another gate's to guard.
  const isPartial = wasRedefined && (gate.sharesFormer === true || now.report.kind === 'exit');
  const lapses = lapsesOf({ name: check.name, before: owed, now, replay, isPartial }).filter(
    ({ file }) =>
      !check.overlay || !file || isHeldOut(hearing.lab.workspace.root, check.overlay, file, mix.edits),
  );
  const confirmed = await confirm(hearing, { parts, wasRedefined, mix, before, now, replay, lapses });
  if ('cause' in confirmed) return confirmed;
  notes.push(...confirmed.notes);
  return conclude(confirmed.lapses);
}

/** Only a list of tests is worth a run of the reference. An oracle's list is the same on every tree. */
function isWorthListing({ tier, use }: Check, now: FinishedRun): boolean {
  return tier !== 'T3' && (now.report.kind === 'tests' || (tier === 'T1' && use !== 'command'));
}

function restoresTheBase({ lab, base }: Hearing, { providersFiles }: Reference): (change: Change) => boolean {
  const inBase = providersFiles.length > 0 ? entriesOf(lab.workspace, base, providersFiles) : undefined;
  return ({ path, after }) => after !== undefined && inBase?.get(path)?.hash === after.hash;
}

function notesOn(reference: Observation, now: FinishedRun): string[] {
  if (reference.ending === 'unrunnable') return [`the base's tests could not be listed: ${reference.cause}`];
  if (reference.ending === 'timeout') return ["the base's tests could not be listed: they did not finish"];
  const [before, after] = [testsOf(reference), testsThatRan(now)];
  const added = withoutCounterpart(after, before).map(({ id }) => id);
  return added.length > 0 ? [`${count(added.length, 'test')} added or renamed: ${listSome(added, 3)}`] : [];
}

function lossOf(
  { failure, ...lapse }: Lapse,
  check: Check,
  since: string,
  edits: ReadonlyMap<string, Change>,
): Loss {
  const own = lapse.cause === 'silenced' ? undefined : edits.get(lapse.file ?? '');
  const causes = own ? [own] : [...edits.values()];
  const finding = lapse.cause === 'silenced' ? lapse.message : undefined;
  const test = digestOf([check.name, lapse.id, lapse.cause, finding, causes.length > 0 ? causes : since]);
  const key = failure === undefined ? test : `${test}:${digestOf(steadyText(failure))}`;
  return { ...lapse, edits: causes.map(({ path }) => path), since, key };
}
