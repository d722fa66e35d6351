import { configuredChecks } from '../core/config/schema.ts';
import { clip } from '../core/text.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Diff } from '../repo/patches.ts';
import { readDiff } from '../repo/patches.ts';
import { editTree, readEntries } from '../repo/trees.ts';
import { heldOutPaths } from '../session/config.ts';
import type { ReviewState } from './state.ts';

const LONGEST = { patch: 100_000, fileList: 20_000 };

/** All that a reviewer is told. It is read from the step and the trees: none of it is the builder's. */
export async function reviewContext(state: ReviewState): Promise<string[]> {
  return [prompt('reviewer'), readPlanSection(state), await readChangeSection(state)];
}

/** From the base to the tree, less the files of held-out oracles. */
export async function reviewedChange({
  session: { workspace, mask },
  config,
  review,
  tree,
}: ReviewState): Promise<Diff> {
  const hidden = heldOutPaths(workspace.root, configuredChecks(config));
  const visiblePart = async (whole: string): Promise<string> => {
    const heldOut = hidden.length === 0 ? [] : [...readEntries(workspace, whole, hidden).keys()];
    const removals = heldOut.map((path) => [path, undefined] as const);
    return editTree(workspace, whole, removals);
  };
  const { files, patch } = await readDiff(
    workspace,
    await visiblePart(review.base.tree),
    await visiblePart(tree),
  );
  return { files, patch: mask(patch) };
}

function readPlanSection({ target, unit }: ReviewState): string {
  if (!unit?.step) return 'There is no written plan. Take the intent from the change and its tests.';
  const answers = unit.ratification?.answers.map(({ id, answer }) => `${id}: ${answer}`) ?? [];
  return [
    `The ratified plan, ${unit.step}:`,
    asData(target.step?.readText() ?? ''),
    ...(answers.length > 0 ? ['A person settled its open questions:', asData(answers.join('\n'))] : []),
  ].join('\n');
}

async function readChangeSection(state: ReviewState): Promise<string> {
  const { files, patch } = await reviewedChange(state);
  const { label } = state.review.base;
  if (files.length === 0) return `Nothing has changed since ${label}, so judge the tree as it stands.`;
  if (patch.length <= LONGEST.patch) return `The change since ${label}:\n${asData(patch)}`;
  const listed = files.map(({ change, path }) => `${change} ${path}`).join('\n');
  return [
    `The change since ${label} is too long to show whole. Read the rest in these files:`,
    asData(clip(listed, LONGEST.fileList)),
    asData(clip(patch, LONGEST.patch)),
  ].join('\n');
}
