import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import type { TestResult } from '../../core/check-result.ts';
import { type CheckResult, type FinishedRun, idsWithStatus, reportedTests } from '../../core/check-result.ts';
import type { Weakening } from '../../core/gate-result.ts';
import { count, listSome } from '../../core/text.ts';
import { nameMatcher, namesFor } from '../../ecosystems/file-names.ts';
import { collect, toolsFor } from '../../ecosystems/index.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { hashJson } from '../../os/digest.ts';
import { type Change, readEntries, readEntryInTree, readPaths } from '../../repo/trees.ts';
import { cachedTreeRun } from '../cache/base-runs.ts';
import type { PlannedGate, Reference, RunContext } from '../context.ts';
import { isHeldOut } from '../executor/oracle.ts';
import { detectInTree } from '../gates.ts';
import { blockedBaseNote, fallsShort } from '../verdict/blocked.ts';
import type { GuardResult, TreeRun } from '../verdict/facts.ts';
import { withoutIncidentals } from '../verdict/failures.ts';
import { confirmWeakenings } from './confirm.ts';
import type { Estimates } from './estimates.ts';
import { findHiddenSettings } from './hidden-settings.ts';
import { parseInvocation } from './invocation.ts';
import { buildReplayTree, type ReplayInput, runReplay } from './replay-tree.ts';
import { findReplayBlock } from './unreplayed.ts';
import {
  findWeakenedTests,
  mergeWeakenings,
  testsThatLoadOnlyNow,
  testsThatRan,
  type WeakenedTest,
  withoutCounterpart,
} from './weakenings.ts';

/** Runs an earlier tree, once however often it is asked. */
export type RunTree = (check: Check, tree: string) => Promise<TreeRun>;

const listsTools = nameMatcher(collect(({ files }) => files?.toolLists));
const BY_EXIT_CODE =
  "the base's test side was replayed by exit code alone, which is weaker than test by test";

/** Holds a run against the base, and against each tree that a provider was asked to mend. */
export async function runGuard(
  context: RunContext,
  gate: PlannedGate,
  now: FinishedRun,
  runTree: RunTree,
  estimates?: Estimates,
): Promise<GuardResult> {
  const references = [{ tree: context.base, providersFiles: [] }, ...context.held];
  const weakenings: Weakening[] = [];
  const notes: string[] = [];
  const hidesSettings = (await findHiddenSettings(context, gate.check)).length > 0;
  const differs = ({ tree }: Reference): boolean =>
    tree !== context.tree || (hidesSettings && tree === context.base);
  const { searchesSource, shortcutFinder } = await import('../shortcuts/confirm.ts');
  const findShortcuts = searchesSource(context, gate.check)
    ? shortcutFinder(context, gate.check, now)
    : undefined;
  for (const reference of references.filter(differs)) {
    const cleared =
      estimates && !hidesSettings && (await clearCheaply(context, reference, gate, now, estimates));
    const found = cleared || (await runGuardAgainst(context, reference, gate, now, runTree));
    if ('cause' in found) return found;
    const shortcuts = await findShortcuts?.(reference.tree, () => runTree(gate.check, reference.tree));
    weakenings.push(...found.weakenings, ...(shortcuts ?? []));
    if (reference.tree === context.base) notes.push(...found.notes);
  }
  return { weakenings: mergeWeakenings(context, weakenings), notes };
}

/** Gives a result only if nothing is weakened. A doubt is for the full comparison to settle. */
async function clearCheaply(
  context: RunContext,
  reference: Reference,
  { check, formerly }: PlannedGate,
  now: FinishedRun,
  estimates: Estimates,
): Promise<GuardResult | undefined> {
  if (formerly || check.tier !== 'T1' || now.report.kind !== 'tests') return undefined;
  const kept = (await cachedTreeRun(context, check, reference.tree, [])).get()?.run;
  const run = kept ?? (await estimates.list(reference.tree));
  if (run?.ending !== 'finished' || run.blocked || reportedTests(run).some(({ kind }) => kind === 'unloaded'))
    return undefined;
  const before = testsThatRan(run);
  const replayTree = await buildReplayTree(context, replayInput(context, reference, check, run));
  const replay = replayTree.edits.length > 0 ? await estimates.replay(replayTree, before) : undefined;
  if (replayTree.edits.length > 0 && !replay) return undefined;
  // A test that a sandbox makes skip has not been replayed.
  const skipped = replay ? idsWithStatus(replay, 'skipped') : new Set();
  const isIntact =
    !testsThatRan(now).some(({ id }) => skipped.has(id)) &&
    findWeakenedTests({ name: check.name, before, now, replay }).length === 0;
  return isIntact ? { weakenings: [], notes: notesOn(run, now) } : undefined;
}

function replayInput(
  context: RunContext,
  reference: Reference,
  check: Check,
  run?: CheckResult,
): ReplayInput {
  return {
    check,
    tests: reference.tree,
    run,
    source: context.tree,
    isRepair: context.repaired.includes(reference.tree),
    isLeftAlone: restoresTheBase(context, reference),
  };
}

async function runGuardAgainst(
  context: RunContext,
  reference: Reference,
  gate: PlannedGate,
  now: FinishedRun,
  runTree: RunTree,
): Promise<GuardResult> {
  // What builds or generates is the product's own to change, and has no test side to replay.
  if (/^(?:build|generated|lockfile)$/.test(gate.check.ci?.kind ?? '')) return { weakenings: [], notes: [] };
  const isBase = reference.tree === context.base;
  const check = (isBase && gate.formerly) || gate.check;
  const wasRedefined = check !== gate.check;
  const run = isWorthListing(check, now) ? (await runTree(check, reference.tree)).run : undefined;
  const before = run ? testsToHold(run, now) : [];
  const notes = run ? notesOn(run, now) : [];
  const parts = replayInput(context, reference, check, run);
  const { tree, edits } = await buildReplayTree(context, parts);
  const replayTree = { tree, edits: [...edits, ...(await findHiddenSettings(context, check))] };
  const editsByPath = new Map(replayTree.edits.map((edit) => [edit.path, edit]));
  const conclude = (weakened: readonly WeakenedTest[]): GuardResult => ({
    weakenings: weakened.map((test) => toWeakening(test, check, reference.tree, editsByPath)),
    notes,
  });

  const hasOtherTestSide = replayTree.edits.length > 0 || wasRedefined;
  const wasAGate = !(isBase && gate.isNew);
  const listedTests = run !== undefined && reportedTests(run).length > 0;
  if (
    !hasOtherTestSide ||
    !(listedTests || (run?.blocked && wasAGate) || hadCheck(context, reference.tree, check, wasAGate))
  )
    return conclude(findWeakenedTests({ name: check.name, before, now }));

  const replay = await runReplay(context, check, replayTree);
  const block = await findReplayBlock(context, { check, replayTree, now, replay });
  if (block) {
    const skipped = findWeakenedTests({ name: check.name, before, now }).filter(
      ({ cause }) => cause === 'skipped',
    );
    return conclude([
      ...skipped,
      { id: check.name, cause: 'unreplayed', message: `${block.cause}: ${block.remedy}` },
    ]);
  }
  if (replay.ending === 'unrunnable') {
    const cause = `the base's tests cannot be replayed: ${replay.cause}`;
    // Whoever moves to another runner uninstalls the old one, and must be able to say that this is meant.
    const leftAToolBehind = replay.notInstalled && replayTree.edits.some(({ path }) => listsTools(path));
    if (wasRedefined || leftAToolBehind)
      return conclude([{ id: check.name, cause: 'missing', message: cause }]);
    return { cause, remedy: replay.remedy };
  }
  if (replay.ending === 'finished' && replay.report.kind === 'exit') notes.push(BY_EXIT_CODE);

  const owed = run ? [...before, ...testsThatLoadOnlyNow(run, replay)] : before;
  // The visible tests that an oracle runs too are another gate's to guard.
  const isPartial = wasRedefined && (gate.sharesFormer === true || now.report.kind === 'exit');
  const weakened = findWeakenedTests({ name: check.name, before: owed, now, replay, isPartial }).filter(
    ({ file }) =>
      !check.overlay ||
      !file ||
      isHeldOut(context.executor.workspace.root, check.overlay, file, replayTree.edits),
  );
  const confirmed = await confirmWeakenings(context, {
    parts,
    wasRedefined,
    replayTree,
    before,
    now,
    replay,
    weakened,
  });
  if ('cause' in confirmed) return confirmed;
  notes.push(...confirmed.notes);
  return conclude(confirmed.weakened);
}

/** Only a list of tests is worth a run of the reference. An oracle's list is the same on every tree. */
function isWorthListing({ tier, use }: Check, now: FinishedRun): boolean {
  return tier !== 'T3' && (now.report.kind === 'tests' || (tier === 'T1' && use !== 'command'));
}

function restoresTheBase(
  { executor, base }: RunContext,
  { providersFiles }: Reference,
): (change: Change) => boolean {
  const inBase =
    providersFiles.length > 0 ? readEntries(executor.workspace, base, providersFiles) : undefined;
  return ({ path, after }) => after !== undefined && inBase?.get(path)?.hash === after.hash;
}

/** A blocked run may list failures, such as a hook's, that are no tests at all. */
function testsToHold(reference: CheckResult, now: FinishedRun): TestResult[] {
  const listed = new Set(reportedTests(now).map(({ id }) => id));
  return testsThatRan(reference).filter(
    ({ id, status }) => !reference.blocked || status === 'passed' || listed.has(id),
  );
}

function notesOn(reference: CheckResult, now: FinishedRun): string[] {
  if (reference.blocked && fallsShort(reference, now)) return [blockedBaseNote(reference.blocked)];
  if (reference.ending === 'unrunnable') return [`the base's tests could not be listed: ${reference.cause}`];
  if (reference.ending === 'timeout') return ["the base's tests could not be listed: they did not finish"];
  const [before, after] = [reportedTests(reference), testsThatRan(now)];
  const added = withoutCounterpart(after, before).map(({ id }) => id);
  return added.length > 0 ? [`${count(added.length, 'test')} added or renamed: ${listSome(added, 3)}`] : [];
}

function toWeakening(
  { failure, ...weakened }: WeakenedTest,
  check: Check,
  since: string,
  edits: ReadonlyMap<string, Change>,
): Weakening {
  const own = weakened.cause === 'silenced' ? undefined : edits.get(weakened.file ?? '');
  const causes = own ? [own] : [...edits.values()];
  const finding = weakened.cause === 'silenced' ? weakened.message : undefined;
  const test = hashJson([
    check.name,
    weakened.id,
    weakened.cause,
    finding,
    causes.length > 0 ? causes : since,
  ]);
  const key = failure === undefined ? test : `${test}:${hashJson(withoutIncidentals(failure))}`;
  return { ...weakened, edits: causes.map(({ path }) => path), since, key };
}

/**
 * Whether this check meant anything on an earlier tree. One that the change itself sets up has nothing to be
 * held to. `wasAGate` says that the tree was judged by it, whatever files it has.
 */
function hadCheck(
  { executor: { workspace }, changed }: RunContext,
  tree: string,
  check: Check,
  wasAGate: boolean,
): boolean {
  const { use, name, tier, cwd, run = [] } = check;
  const has = (path: string): boolean => readEntryInTree(workspace, tree, path) !== undefined;
  if (use === 'script') return has(name);
  if (!has(cwd)) return false;
  if (use === 'command')
    return parseInvocation(run)
      .files.map((name) => posix.join(cwd, name))
      .every((path) => !changed.includes(path) || has(path));
  if (tier === 'T3' || (wasAGate && RUNNERS[use].needsNoSettings)) return true;
  if (detectInTree(workspace, tree).some((found) => found.use === use)) return true;
  return tier === 'T0' && readPaths(workspace, tree).some(namesFor(toolsFor(check)).isSettings);
}
