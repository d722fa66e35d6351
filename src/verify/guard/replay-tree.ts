import { posix } from 'node:path';
import { type Check, isOwnCommand } from '../../core/check.ts';
import { type CheckResult, reportedTests, type TestResult } from '../../core/check-result.ts';
import { inlineChangedSubmodules } from '../../repo/submodules.ts';
import { openTree, writeBlobs } from '../../repo/tree-files.ts';
import { type Change, type Edit, editTree, MODES, readChanges } from '../../repo/trees.ts';
import type { RunContext } from '../context.ts';
import { runInCopy } from '../executor/run.ts';
import { findHiddenSettings, leavingBehind } from './hidden-settings.ts';
import { testSideReversions } from './test-side.ts';

export interface ReplayTree {
  tree: string;
  /** The test-side files that differ between the two trees. With none, the mix is the source tree itself. */
  edits: Change[];
}

export interface ReplayInput {
  check: Check;
  /** The tree to take the test side from, with a run of it that shows where its tests are. */
  tests: string;
  run?: CheckResult;
  source: string;
  isRepair?: boolean;
  /** Changes that are left as the source tree has them. */
  isLeftAlone?(change: Change): boolean;
}

/** One tree's test side over another tree's source. */
export async function buildReplayTree(
  { executor: { workspace }, protect }: RunContext,
  parts: ReplayInput,
): Promise<ReplayTree> {
  const { check, isRepair } = parts;
  const [tests, source] = await inlineChangedSubmodules(workspace, parts.tests, parts.source);
  const differences = readChanges(workspace, tests, source).filter((change) => !parts.isLeftAlone?.(change));
  const changes = new Map(differences.map((change) => [change.path, change]));
  const listed = parts.run ? reportedTests(parts.run) : [];
  const reported = listed.filter(({ kind }) => kind === undefined);
  // A command's own report does not say which of its tests are inline.
  const knowsKinds = listed.length > 0 && !isOwnCommand(check);
  const changed = [...changes.keys()];
  const { read, listPaths, readEach } = openTree(workspace, tests, changed);
  const reversions = await testSideReversions({
    check,
    changed,
    before: read,
    after: openTree(workspace, source, changed).read,
    listPaths,
    readEach,
    root: workspace.root,
    testFiles: new Set(reported.flatMap(({ file }) => file ?? [])),
    hasInlineTests: knowsKinds ? listed.some(({ kind }) => kind === 'inline') : undefined,
    isRepair,
    protect: check.overlay === undefined ? protect : [...protect, posix.join(check.overlay, '**')],
  });
  const hashes = await writeBlobs(
    workspace,
    reversions.flatMap((each) => ('content' in each ? each.content : [])),
  );
  const edits = reversions.map((reversion): Edit => {
    const { before, after } = changes.get(reversion.path) ?? {};
    if (!('content' in reversion)) return [reversion.path, before];
    return [
      reversion.path,
      { mode: (after ?? before)?.mode ?? MODES.file, hash: hashes.get(reversion.content) ?? '' },
    ];
  });
  return {
    tree: await editTree(workspace, source, edits),
    edits: edits.map(([path]) => changes.get(path) ?? { path }),
  };
}

export async function runReplay(
  context: RunContext,
  check: Check,
  { tree }: ReplayTree,
  only?: readonly TestResult[],
): Promise<CheckResult> {
  const request = { check, purpose: 'replay', changed: context.changed, only } as const;
  return (
    await runInCopy(context.executor, tree, request, leavingBehind(await findHiddenSettings(context, check)))
  ).run;
}
