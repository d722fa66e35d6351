import type { Workspace } from './workspace.ts';

const ANSWER_HEAD = /^(\w+) (\d+)$/;

/** Reads any number of a tree's files with one process. Links within the tree are followed. */
export function readManyFromTree(
  { git }: Workspace,
  tree: string,
  paths: readonly string[],
): Map<string, string | undefined> {
  const texts = new Map<string, string | undefined>();
  const asked = paths.filter((path) => !path.includes('\n'));
  if (asked.length === 0) return texts;
  const input = asked.map((path) => `${tree}:${path}\n`).join('');
  const output = git(['cat-file', '--batch=%(objecttype) %(objectsize)', '--follow-symlinks'], { input });

  let at = 0;
  for (const path of asked) {
    const start = output.indexOf('\n', at) + 1;
    // A path that is missing has a head of another form, and no body.
    const [, type, size] = ANSWER_HEAD.exec(output.toString('utf8', at, start - 1)) ?? [];
    texts.set(path, type === 'blob' ? output.toString('utf8', start, start + Number(size)) : undefined);
    at = size === undefined ? start : start + Number(size) + 1;
  }
  return texts;
}
