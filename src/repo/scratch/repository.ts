import { copyFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inNewFolder, listFolder, readText, remove } from '../../os/files.ts';
import { Git } from '../../os/git.ts';
import type { Workspace } from '../workspace.ts';

const SCRATCH_AUTHOR = { name: 'b3ubot', email: 'b3ubot@localhost' };
const MOST_PACK_FILES = 100;

/** Agents and some suites expect a repository. This one has a single commit, and no way back to the user's. */
export async function makeRepository(
  workspace: Workspace,
  { root, slot }: { root: string; slot: string },
  tree: string,
): Promise<void> {
  const git = new Git({ cwd: root });
  const gitDir = join(root, '.git');
  await git.run([
    'init',
    '--quiet',
    '--template=',
    `--object-format=${tree.length === 64 ? 'sha256' : 'sha1'}`,
  ]);
  const { name, email } = SCRATCH_AUTHOR;
  writeFileSync(join(gitDir, 'config'), `[user]\n\tname = ${name}\n\temail = ${email}\n`, { flag: 'a' });
  const objects = join(slot, 'objects');
  await packTree(workspace, objects, tree);
  writeFileSync(inNewFolder(join(gitDir, 'objects', 'info', 'alternates')), objects);
  copyFileSync(join(slot, 'index'), join(gitDir, 'index'));
  await git.run([
    'update-ref',
    'HEAD',
    await git.line(['commit-tree', '--no-gpg-sign', '-m', 'Scratch copy', tree]),
  ]);
}

/** Adds to a kept store what the last tree did not have. What a partial clone lacks is not fetched. */
async function packTree({ git }: Workspace, objects: string, tree: string): Promise<void> {
  if (listFolder(join(objects, 'pack')).length > MOST_PACK_FILES) remove(objects);
  const record = join(objects, 'last-tree');
  const last = readText(record);
  if (last === tree) return;
  const flags = ['--quiet', '--revs', '--missing=allow-any', '--window=0', '--compression=1'];
  const input = last ? `${tree}\n^${last}\n` : `${tree}\n`;
  await git.run(['pack-objects', ...flags, inNewFolder(join(objects, 'pack', 'pack'))], { input });
  writeFileSync(record, tree);
}
