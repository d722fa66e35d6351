import { posix } from 'node:path';
import { EnvironmentError } from '../core/errors.ts';
import { standingProposals } from '../core/unit.ts';
import type { CommandTrace } from '../ecosystems/ecosystem.ts';
import type { Provider } from '../providers/provider.ts';
import { openTree } from '../repo/tree-files.ts';
import { readChanges } from '../repo/trees.ts';
import { traceCommand } from '../verify/guard/trace.ts';
import type { ReviewState } from './state.ts';

/** A script in the tree runs from the copy, so a change that edited it would be judging itself. */
export function requireBaseReviewer(state: ReviewState, { name }: Provider, isDirected: boolean): void {
  const edits = listReviewerEdits(state, name);
  const proposals = state.target.unit ? standingProposals(state.target.unit) : [];
  const proposed = edits.find((path) => proposals.some(({ files }) => files.includes(path)));
  if (proposed)
    throw new EnvironmentError(
      `A proposal changed ${proposed}, which is the reviewer itself.`,
      'b3ubot undo',
    );
  if (edits[0] && !isDirected)
    throw new EnvironmentError(
      `The change edits ${edits[0]}, which is the reviewer itself.`,
      vouchFor(state, edits[0]),
    );
}

export function vouchFor(state: ReviewState, path: string): string {
  return `put ${path} back, or read the edit and have it review all the same: ${state.command('review --again')}`;
}

/** The changed files that the reviewer's command names or comes to run. */
export function listReviewerEdits(
  { config, session: { workspace }, review, tree }: ReviewState,
  name = '',
): string[] {
  const { command = [], args = [], mock = [] } = config.providers?.[name] ?? {};
  const words = [command, args, mock].flat();
  if (words.length === 0) return [];
  const { root } = workspace;
  const trace = (of: string): CommandTrace => traceCommand(words, { ...openTree(workspace, of), root });
  const [before, after] = [trace(review.base.tree), trace(tree)];
  const named = words.map((word) =>
    posix.relative(root, posix.resolve(root, word.replace(/^--?[\w-]+=/, ''))),
  );
  const hasOtherCommands = [...before.commands].join('\n') !== [...after.commands].join('\n');
  const own = new Set([
    ...named,
    ...before.files,
    ...after.files,
    ...(hasOtherCommands ? after.taskFiles.keys() : []),
  ]);
  return readChanges(workspace, review.base.tree, tree).flatMap(({ path }) => (own.has(path) ? path : []));
}
