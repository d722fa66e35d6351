import { posix } from 'node:path';
import type { Check } from '../../model/check.ts';
import { type Observation, type TestResult, testsOf } from '../../model/observation.ts';
import {
  type Change,
  changesBetween,
  type Edit,
  editTree,
  MODES,
  readFromTree,
  writeBlob,
} from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Hearing } from '../hearing.ts';
import { newlyIgnoredSettings } from '../kept-runs.ts';
import { runInCopy } from '../lab.ts';
import { testSideReversions } from './test-side.ts';
import { isOwnCommand } from './topics.ts';

export interface Mix {
  tree: string;
  /** The test-side files that differ between the two trees. With none, the mix is the source tree itself. */
  edits: Change[];
}

export interface Ingredients {
  check: Check;
  /** The tree to take the test side from, with a run of it that shows where its tests are. */
  tests: string;
  run?: Observation;
  source: string;
  isRepair?: boolean;
  /** Changes that are left as the source tree has them. */
  isLeftAlone?(change: Change): boolean;
}

/** One tree's test side over another tree's source. */
export async function mixTrees({ lab: { workspace }, protect }: Hearing, parts: Ingredients): Promise<Mix> {
  const { check, isRepair } = parts;
  const differences = changesBetween(workspace, parts.tests, parts.source).filter(
    (change) => !parts.isLeftAlone?.(change),
  );
  const changes = new Map(differences.map((change) => [change.path, change]));
  const listed = parts.run ? testsOf(parts.run) : [];
  const reported = listed.filter(({ kind }) => kind === undefined);
  // A command's own report does not say which of its tests are inline.
  const knowsKinds = listed.length > 0 && !isOwnCommand(check);
  const reversions = await testSideReversions({
    check,
    changed: [...changes.keys()],
    before: readerOf(workspace, parts.tests),
    after: readerOf(workspace, parts.source),
    testFiles: new Set(reported.flatMap(({ file }) => file ?? [])),
    hasInlineTests: knowsKinds ? listed.some(({ kind }) => kind === 'inline') : undefined,
    isRepair,
    protect: check.overlay === undefined ? protect : [...protect, posix.join(check.overlay, '**')],
  });
  const edits = reversions.map((reversion): Edit => {
    const { before, after } = changes.get(reversion.path) ?? {};
    if (!('content' in reversion)) return [reversion.path, before];
    return [
      reversion.path,
      { mode: (after ?? before)?.mode ?? MODES.file, hash: writeBlob(workspace, reversion.content) },
    ];
  });
  return {
    tree: editTree(workspace, parts.source, edits),
    edits: edits.map(([path]) => changes.get(path) ?? { path }),
  };
}

export async function replayOf(
  hearing: Hearing,
  check: Check,
  { tree }: Mix,
  only?: readonly TestResult[],
): Promise<Observation> {
  const experiment = { check, purpose: 'replay', changed: hearing.changed, only } as const;
  return (await runInCopy(hearing.lab, tree, experiment, newlyIgnoredSettings(hearing))).run;
}

function readerOf(workspace: Workspace, tree: string): (path: string) => string | undefined {
  const texts = new Map<string, string | undefined>();
  return (path) => {
    if (!texts.has(path)) texts.set(path, readFromTree(workspace, tree, path));
    return texts.get(path);
  };
}
