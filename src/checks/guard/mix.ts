import type { Check } from '../../model/check.ts';
import { type Observation, testsOf } from '../../model/observation.ts';
import {
  type Change,
  changesBetween,
  type Edit,
  editTree,
  MODES,
  readFromTree,
  writeBlob,
} from '../../workspace/trees.ts';
import type { Hearing } from '../hearing.ts';
import { testSideReversions } from './test-side.ts';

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
  /** Changes that are left as the source tree has them. */
  isLeftAlone?(change: Change): boolean;
}

/** One tree's test side over another tree's source. */
export async function mixTrees({ lab: { workspace }, protect }: Hearing, parts: Ingredients): Promise<Mix> {
  const differences = changesBetween(workspace, parts.tests, parts.source).filter(
    (change) => !parts.isLeftAlone?.(change),
  );
  const changes = new Map(differences.map((change) => [change.path, change]));
  const reported = parts.run ? testsOf(parts.run).filter(({ kind }) => kind === undefined) : [];
  const reversions = await testSideReversions({
    check: parts.check,
    changed: [...changes.keys()],
    before: (path) => readFromTree(workspace, parts.tests, path),
    after: (path) => readFromTree(workspace, parts.source, path),
    testFiles: new Set(reported.flatMap(({ file }) => file ?? [])),
    protect,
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
