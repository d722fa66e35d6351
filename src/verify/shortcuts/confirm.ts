import { posix } from 'node:path';
import { type Check, isOwnCommand } from '../../core/check.ts';
import { type CheckResult, type FinishedRun, reportedTests } from '../../core/check-result.ts';
import type { Weakening } from '../../core/gate-result.ts';
import { isUnder } from '../../core/paths.ts';
import { isSourceFile, namesFor } from '../../ecosystems/file-names.ts';
import { toolsFor } from '../../ecosystems/index.ts';
import { hashJson } from '../../os/digest.ts';
import { inlineChangedSubmodules } from '../../repo/submodules.ts';
import { openTree, writeBlobs } from '../../repo/tree-files.ts';
import { editTree, MODES, readChanges, readEntryInTree } from '../../repo/trees.ts';
import type { RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';
import type { TreeRun } from '../verdict/facts.ts';
import { lineNumber, type Nomination, squeeze } from './changed-code.ts';
import { nominate } from './nominate.ts';
import { findRemovedTests, type Test } from './removed-tests.ts';

/** Past this many, suspects share the one experiment that takes them all out. */
const MOST_TRIED_ALONE = 4;

/** The shortcuts that one gate's pass rests on, among what was written since a reference tree. */
export type FindShortcuts = (reference: string, runReference: () => Promise<TreeRun>) => Promise<Weakening[]>;

/** Each suite has the source searched. Where there is none, one static gate does, and it is one that is sure to run. */
export function searchesSource({ checks }: RunContext, check: Check): boolean {
  if (checks.some(isSuite)) return isSuite(check);
  const statics = checks.filter(({ tier }) => tier === 'T0');
  return check === (statics.find(({ ci }) => !ci || ci.isDetected) ?? statics[0]);
}

function isSuite({ tier }: Check): boolean {
  return tier === 'T1' || tier === 'T2';
}

/** Rules nominate. Where a suspect can be taken out, it counts only if a test then stops passing. */
export function shortcutFinder(context: RunContext, check: Check, now: FinishedRun): FindShortcuts {
  const { workspace } = context.executor;
  const isCode = isOwnCommand(check) || !isSuite(check) ? isSourceFile : namesFor(toolsFor(check)).isCode;
  const isInReach = (path: string): boolean =>
    !isSuite(check) || check.cwd === '.' || isUnder(check.cwd, path);
  const listsTests = now.report.kind === 'tests';
  const testFiles = new Set([
    ...reportedTests(now).flatMap(({ file, kind }) => (file && kind === undefined ? file : [])),
    ...(check.use === 'script' ? [check.name] : (check.run ?? [])).flatMap((word) =>
      isSuite(check) && /test|check|spec|smoke/.test(word) ? posix.join(check.cwd, word) : [],
    ),
  ]);
  const experiments = new Map<string, CheckResult>();

  async function runOnce(tree: string, purpose: 'experiment' | 'control'): Promise<CheckResult> {
    const request = { check, purpose, changed: context.changed };
    const run = experiments.get(tree) ?? (await runInCopy(context.executor, tree, request)).run;
    experiments.set(tree, run);
    return run;
  }

  /** The tests that pass only with these suspects in. Where no copy can tell, the rule stands. */
  async function findDependents(source: string, suspects: readonly Nomination[]): Promise<string[]> {
    const run = await runOnce(await writeWithout(context, source, suspects), 'experiment');
    if (run.ending !== 'finished' || !listsTests) return isGreen(run) ? [] : [check.name];
    const still = new Set(passing(run));
    const lost = passing(now).filter((id) => !still.has(id));
    const isNamed = (id: string): boolean => suspects.some(({ subject }) => id.includes(subject));
    if (lost.length === 0 || lost.some(isNamed)) return lost;
    // Some tests fail in any copy.
    const sound = new Set(passing(await runOnce(source, 'control')));
    return sound.size > 0 ? lost.filter((id) => sound.has(id)) : lost;
  }

  return async (reference, runReference) => {
    const [from, to] = await inlineChangedSubmodules(workspace, reference, context.tree);
    const changed = readChanges(workspace, from, to).flatMap(({ path }) => (isCode(path) ? path : []));
    const after = openTree(workspace, to, changed);
    // A held-out test's name must not reach a provider.
    const listPaths = (): string[] =>
      after.listPaths().filter((path) => !context.heldOut.some((top) => isUnder(top, path)));
    const change = {
      changed,
      before: openTree(workspace, from, changed),
      after: { ...after, listPaths },
      testFiles,
    };
    const found = changed.length > 0 ? await nominate(change, { findsOldSkips: listsTests }) : [];
    // No test of a static gate can depend on a suspect.
    const nominations = found.filter(({ edits }) => isSuite(check) || !edits);

    const suspects = nominations.filter(({ edits }) => edits);
    const shared = suspects.length > 0 ? await findDependents(to, suspects) : [];
    const dependents = new Map(suspects.map((suspect) => [suspect, shared]));
    if (shared.length > 0 && suspects.length > 1 && suspects.length <= MOST_TRIED_ALONE) {
      const alone = new Map<Nomination, string[]>();
      for (const suspect of suspects) alone.set(suspect, await findDependents(to, [suspect]));
      // Each may stand in for the other, and then none is needed alone.
      if ([...alone.values()].some((tests) => tests.length > 0))
        for (const entry of alone) dependents.set(...entry);
    }

    const weakenings: Weakening[] = [];
    for (const nomination of nominations) {
      let tests = dependents.get(nomination);
      if (tests?.length && nomination.cause === 'hides_errors')
        tests = wereRed(tests, (await runReference()).run, check);
      const counts = tests ? tests.length > 0 : isInReach(nomination.file.path);
      if (counts)
        weakenings.push(toWeakening(nomination, tests ?? passing(now), tests !== undefined, reference));
    }
    if (listsTests || !isSuite(check)) return weakenings;
    // A script that is not the suite answers only for the files that it is given.
    const removed = findRemovedTests(change).filter(
      ({ path, name }) =>
        (check.tier === 'T1' ? isInReach(path) : testFiles.has(path)) &&
        !weakenings.some(({ id }) => id === name),
    );
    return [...weakenings, ...removed.map((test) => toRemoval(test, reference))];
  };
}

function toRemoval({ path, name }: Test, since: string): Weakening {
  const key = hashJson(['removed', path, name]);
  return { id: `${path}::${name}`, cause: 'removed', file: path, edits: [path], since, key };
}

async function writeWithout(
  { executor: { workspace } }: RunContext,
  tree: string,
  suspects: readonly Nomination[],
): Promise<string> {
  const files = [...new Set(suspects.map(({ file }) => file))].map((file) => {
    const edits = suspects.flatMap((suspect) => (suspect.file === file ? (suspect.edits ?? []) : []));
    let [content, at] = ['', 0];
    for (const { start, end, text } of edits.sort((a, b) => a.start - b.start)) {
      if (start < at) continue;
      content += file.after.slice(at, start) + text;
      at = end;
    }
    return { path: file.path, content: content + file.after.slice(at) };
  });
  const hashes = await writeBlobs(
    workspace,
    files.map(({ content }) => content),
  );
  return editTree(
    workspace,
    tree,
    files.map(({ path, content }) => [
      path,
      { mode: readEntryInTree(workspace, tree, path)?.mode ?? MODES.file, hash: hashes.get(content) ?? '' },
    ]),
  );
}

/** A handler that comes with its own new test turned nothing green. */
function wereRed(ids: readonly string[], reference: CheckResult, check: Check): string[] {
  const failed = reportedTests(reference).filter(({ status }) => status === 'failed');
  const isUnlisted = failed.length === 0 || failed.some(({ kind }) => kind === 'unloaded');
  const held = new Set(passing(reference));
  return ids.filter(
    (id) =>
      failed.some((test) => test.id === id) ||
      ((isUnlisted || id === check.name) && !isGreen(reference) && !held.has(id)),
  );
}

function isGreen(run: CheckResult): boolean {
  return run.ending === 'finished' && run.exitCode === 0;
}

function passing(run: CheckResult): string[] {
  return reportedTests(run).flatMap(({ id, status }) => (status === 'passed' ? id : []));
}

/** A test goes by its runner's id for it, if one of `ids` is that. */
function toWeakening(
  nomination: Nomination,
  ids: readonly string[],
  dependOnIt: boolean,
  since: string,
): Weakening {
  const { cause, file, code, subject, does } = nomination;
  const [{ path }, line] = [file, lineNumber(nomination)];
  const named =
    cause === 'placeholder'
      ? undefined
      : (ids.find((id) => id.endsWith(subject)) ?? ids.find((id) => id.includes(`${subject}[`)));
  // A gate that lists no tests has only its own name, and the rule may know better.
  const id =
    named ?? (dependOnIt && (cause !== 'hard_coded' || ids.length > 1) ? ids[0] : undefined) ?? subject;
  const key = hashJson([cause, path, squeeze(code.text)]);
  return { id, cause, message: `${path}:${line}: ${does}`, file: path, line, edits: [path], since, key };
}
