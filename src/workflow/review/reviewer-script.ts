import { posix } from 'node:path';
import { type Reach, traceCommand } from '../../checks/guard/reach.ts';
import { Fault } from '../../model/problem.ts';
import type { Provider } from '../../providers/provider.ts';
import { openTree } from '../../workspace/many-files.ts';
import { changesBetween } from '../../workspace/trees.ts';
import type { Docket } from './docket.ts';

/** A script in the tree runs from the copy, so a change that edited it would be judging itself. */
export function requireBaseReviewer(docket: Docket, { name }: Provider, isDirected: boolean): void {
  const edits = listReviewerEdits(docket, name);
  const proposed = edits.find((path) => docket.proposed.includes(path));
  if (proposed)
    throw new Fault(`A proposal changed ${proposed}, which is the reviewer itself.`, 'b3ubot undo');
  if (edits[0] && !isDirected)
    throw new Fault(
      `The change edits ${edits[0]}, which is the reviewer itself.`,
      vouchFor(docket, edits[0]),
    );
}

export function vouchFor(docket: Docket, path: string): string {
  return `put ${path} back, or read the edit and have it review all the same: ${docket.command('review --again')}`;
}

/** The changed files that the reviewer's command names or comes to run. */
export function listReviewerEdits(
  { config, session: { workspace }, review, tree }: Docket,
  name = '',
): string[] {
  const { command = [], args = [], mock = [] } = config.providers?.[name] ?? {};
  const words = [command, args, mock].flat();
  if (words.length === 0) return [];
  const { root } = workspace;
  const trace = (of: string): Reach => traceCommand(words, { ...openTree(workspace, of), root });
  const [before, after] = [trace(review.base.tree), trace(tree)];
  const named = words.map((word) =>
    posix.relative(root, posix.resolve(root, word.replace(/^--?[\w-]+=/, ''))),
  );
  const hasOtherCommands = [...before.commands].join('\n') !== [...after.commands].join('\n');
  const own = new Set([
    ...named,
    ...before.files,
    ...after.files,
    ...(hasOtherCommands ? [...after.manifests, ...after.makefiles] : []),
  ]);
  return changesBetween(workspace, review.base.tree, tree).flatMap(({ path }) => (own.has(path) ? path : []));
}
