import { join } from 'node:path';
import type { Diff, FileSummary } from '../core/diff.ts';
import { makeFolder } from '../os/files.ts';
import { processScratch } from './scratch/area.ts';
import type { Workspace } from './workspace.ts';

/** With `paths`, of just those files. */
export async function readDiff(
  workspace: Workspace,
  from: string,
  to: string,
  paths: readonly string[] = [],
): Promise<Diff> {
  // Away from the working tree and its index, no `.gitattributes` can hide a file's text from a reader.
  const nowhere = makeFolder(join(processScratch(workspace), 'empty'));
  const env = { GIT_WORK_TREE: nowhere, GIT_INDEX_FILE: join(nowhere, 'index') };
  const git = workspace.git.with({ cwd: nowhere, env });
  const diff = (...flags: string[]): string[] => [
    'diff-tree',
    '-r',
    '--no-renames',
    ...flags,
    from,
    to,
    '--',
    ...paths,
  ];

  const statuses = await git.records(diff('-z', '--name-status'));
  const files = (await git.records(diff('-z', '--numstat'))).map((record, index): FileSummary => {
    const [added = '', removed = '', ...path] = record.split('\t');
    const letter = statuses[index * 2];
    const change = letter === 'A' ? 'added' : letter === 'D' ? 'deleted' : 'changed';
    const lines = added === '-' ? undefined : { added: Number(added), removed: Number(removed) };
    return { path: path.join('\t'), change, lines };
  });
  return {
    files,
    patch: (await git.run(diff('--patch', '--no-color', '--no-ext-diff', '--no-textconv'))).toString(),
  };
}
