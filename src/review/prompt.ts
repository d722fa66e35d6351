import { configuredChecks } from '../core/config/schema.ts';
import type { Finding } from '../core/review.ts';
import { clip } from '../core/text.ts';
import { readPackageFile } from '../os/files.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Diff } from '../repo/patches.ts';
import { readDiff } from '../repo/patches.ts';
import { editTree, findChangedPaths, readEntries } from '../repo/trees.ts';
import { heldOutPaths } from '../session/config.ts';
import { findingInFull, findingStatus, findingText } from './record.ts';
import type { ReviewState } from './state.ts';
import type { ReadingStep } from './steps.ts';

const LONGEST = { patch: 100_000, fileList: 20_000, edit: 30_000 };

/** What every call to a reviewer starts with. It is read from the step and the trees: none of it is the builder's. */
export async function reviewContext(state: ReviewState): Promise<string[]> {
  return [prompt('reviewer'), readPlanSection(state), await readChangeSection(state)];
}

/** A step that read the tree `since` is asked only about what is new, or it could find something for ever. */
export async function stepQuestion(
  state: ReviewState,
  step: ReadingStep,
  inDoubt: readonly Finding[],
  since: string | undefined,
): Promise<string> {
  const { session, findings, tree } = state;
  const known = findings.filter((each) => !inDoubt.includes(each) && findingStatus(each, tree) !== 'fixed');
  const canCompare = since !== undefined && findChangedPaths(session.workspace, since, tree);
  const edit = canCompare ? (await reviewedChange(state, since)).patch : '';
  const parts = [
    edit !== '' && edit.length <= LONGEST.edit && prompt('review-edit', { edit: asData(edit) }),
    listed('These are already recorded, so do not repeat them:', known.map(findingText)),
    listed(
      'These were found before the last edit. Check each, and list it again with its `id` if the fault is still there:',
      inDoubt.map(findingInFull),
    ),
  ];
  return prompt('review-step', {
    lens: readPackageFile(`assets/skill/handlers/${step}.md`).trim(),
    known: parts.filter(Boolean).join('\n\n'),
  });
}

/** The verifier has the last word on what became of each finding. */
export function verdictQuestion({ findings, tree }: ReviewState): string {
  const having = (status: string): Finding[] =>
    findings.filter((each) => findingStatus(each, tree) === status);
  const parts = [
    listed(
      'Earlier readers found these, which are said to be fixed. Check that they are:',
      having('fixed').map(findingInFull),
    ),
    listed(
      'The author dismissed these findings. The reasons are only claims, and you have the last word: reject the change, naming the finding, if one of them is such a fault after all.',
      having('dismissed').map(
        (each) => `${findingInFull(each)}\n  Dismissed because: ${each.resolution?.reason}`,
      ),
    ),
  ];
  return prompt('review-verdict', { findings: parts.filter(Boolean).join('\n\n') });
}

function listed(title: string, items: readonly string[]): string {
  return items.length > 0 ? `${title}\n${asData(items.join('\n'))}` : '';
}

/** From the base, or from an earlier tree, less the files of held-out oracles. */
export async function reviewedChange(
  { session: { workspace, mask }, config, review, tree }: ReviewState,
  from = review.base.tree,
): Promise<Diff> {
  const hidden = heldOutPaths(workspace.root, configuredChecks(config));
  const visiblePart = async (whole: string): Promise<string> => {
    const heldOut = hidden.length === 0 ? [] : [...readEntries(workspace, whole, hidden).keys()];
    const removals = heldOut.map((path) => [path, undefined] as const);
    return editTree(workspace, whole, removals);
  };
  const { files, patch } = await readDiff(workspace, await visiblePart(from), await visiblePart(tree));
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
  const names = files.map(({ change, path }) => `${change} ${path}`).join('\n');
  return [
    `The change since ${label} is too long to show whole. Read the rest in these files:`,
    asData(clip(names, LONGEST.fileList)),
    asData(clip(patch, LONGEST.patch)),
  ].join('\n');
}
