import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Patch } from '../core/unit.ts';
import { inNewFolder, makeFolder, readStats, readText, remove } from '../os/files.ts';
import { processScratch } from './scratch/area.ts';
import { MODES, readBlob, readChanges } from './trees.ts';
import type { Workspace } from './workspace.ts';

const isRuleFile = (path: string): boolean => basename(path).toLowerCase() === '.gitignore';

/** The files on disk that git ignores now, and would not once the patch is in. */
export async function findUnignored(workspace: Workspace, { before, after }: Patch): Promise<string[]> {
  const { root, git } = workspace;
  const changed = readChanges(workspace, before, after).filter(({ path }) => isRuleFile(path));
  if (changed.length === 0) return [];
  const list = (...flags: string[]): Promise<string[]> =>
    git.records(['ls-files', '-z', '--exclude-standard', ...flags]);
  const ignored = await list('--others', '--ignored');
  if (ignored.length === 0) return [];

  // git is asked in a folder that holds nothing but the rules, as they would be.
  const folder = makeFolder(join(processScratch(workspace), 'ignore-rules'));
  try {
    for (const path of [...(await list('--cached', '--others')), ...ignored].filter(isRuleFile)) {
      if (readStats(join(root, path))?.isFile())
        writeFileSync(inNewFolder(join(folder, path)), readText(join(root, path)) ?? '');
    }
    for (const { path, after: entry } of changed) {
      const rules = entry && entry.mode !== MODES.link ? await readBlob(workspace, entry.hash) : '';
      writeFileSync(inNewFolder(join(folder, path)), rules);
    }
    const answer = await git.answer(['check-ignore', '--no-index', '-z', '--stdin'], {
      cwd: folder,
      env: { GIT_WORK_TREE: folder, GIT_LITERAL_PATHSPECS: '0' },
      input: ignored.map((path) => `./${path}\0`).join(''),
    });
    const still = new Set(answer?.split('\0'));
    return ignored.filter((path) => !still.has(`./${path}`));
  } finally {
    remove(folder);
  }
}
