import { heldOutPaths } from '../../checks/oracle.ts';
import { checksOf } from '../../model/config.ts';
import type { Diff } from '../../model/diff.ts';
import { frozenText } from '../../model/step/records.ts';
import { clip } from '../../model/text.ts';
import { diffOf } from '../../workspace/diff.ts';
import { editTree, entriesOf } from '../../workspace/trees.ts';
import { asData, prompt } from '../prompts.ts';
import { readStep } from '../step.ts';
import type { Docket } from './docket.ts';

const LONGEST = { patch: 100_000, fileList: 20_000 };

/** All that a reviewer is told. It is read from the step and the trees: none of it is the builder's. */
export async function reviewContext(docket: Docket): Promise<string[]> {
  return [prompt('reviewer'), planOf(docket), await changeOf(docket)];
}

/** From the base to the tree, less the files of held-out oracles. */
export async function reviewedChange({
  session: { workspace, mask },
  config,
  review,
  tree,
}: Docket): Promise<Diff> {
  const hidden = heldOutPaths(workspace.root, checksOf(config));
  const visiblePart = async (whole: string): Promise<string> => {
    const heldOut = hidden.length === 0 ? [] : [...entriesOf(workspace, whole, hidden).keys()];
    const removals = heldOut.map((path) => [path, undefined] as const);
    return editTree(workspace, whole, removals);
  };
  const { files, patch } = await diffOf(
    workspace,
    await visiblePart(review.base.tree),
    await visiblePart(tree),
  );
  return { files, patch: mask(patch) };
}

function planOf({ session, unit }: Docket): string {
  if (!unit?.step) return 'There is no written plan. Take the intent from the change and its tests.';
  const answers = unit.ratification?.answers.map(({ id, answer }) => `${id}: ${answer}`) ?? [];
  return [
    `The ratified plan, ${unit.step}:`,
    asData(frozenText(readStep(session.workspace, unit.step))),
    ...(answers.length > 0 ? ['A person settled its open questions:', asData(answers.join('\n'))] : []),
  ].join('\n');
}

async function changeOf(docket: Docket): Promise<string> {
  const { files, patch } = await reviewedChange(docket);
  const { label } = docket.review.base;
  if (files.length === 0) return `Nothing has changed since ${label}, so judge the tree as it stands.`;
  if (patch.length <= LONGEST.patch) return `The change since ${label}:\n${asData(patch)}`;
  const listed = files.map(({ change, path }) => `${change} ${path}`).join('\n');
  return [
    `The change since ${label} is too long to show whole. Read the rest in these files:`,
    asData(clip(listed, LONGEST.fileList)),
    asData(clip(patch, LONGEST.patch)),
  ].join('\n');
}
