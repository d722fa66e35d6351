import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { STEPS_FOLDER, stepNumberOf } from '../core/paths.ts';
import { hashJson } from '../os/digest.ts';
import { listFolder, makeFolder, readText } from '../os/files.ts';
import { asLines } from '../os/git.ts';
import { listStepFiles } from '../repo/own-files.ts';
import type { Workspace } from '../repo/workspace.ts';
import { createHome, homeAt } from '../store/home.ts';
import { readUnits } from '../store/units.ts';

/**
 * A step's number for each owner, which no worktree and no known branch has used. It stays the owner's
 * until its step is written, so a draft that is under way elsewhere, or was cut short, keeps its own.
 */
export function reserveStepNumbers(workspace: Workspace, owners: readonly string[]): number[] {
  const folder = reservationsFolder(workspace);
  const used = new Set(
    listKnownSteps(workspace).map((path) => Number.parseInt(stepNumberOf(path) ?? '0', 10)),
  );
  const reserved = listFolder(folder).flatMap((entry) =>
    /^\d+$/.test(entry.name) ? Number(entry.name) : [],
  );
  const held = new Map(
    reserved
      .filter((number) => !used.has(number))
      .map((number) => [readText(join(folder, `${number}`)), number]),
  );
  let last = [...used, ...reserved].reduce((most, number) => Math.max(most, number), 0);

  function reserve(name: string): number {
    // Not a dangling link, which stops `node --test` when it walks .git. A file left empty only skips a number.
    const file = join(folder, `${++last}`);
    return tolerating(['EEXIST'], () => writeFileSync(file, name, { flag: 'wx' }) ?? last) ?? reserve(name);
  }

  return owners
    .map((owner) => hashJson([workspace.home.own, owner]))
    .map((name) => held.get(name) ?? reserve(name));
}

/** In the one home that all of a repository's worktrees can find. */
function reservationsFolder({ home, repository }: Workspace): string {
  const common = !repository
    ? home
    : home.workspace === 'local'
      ? homeAt(join(dirname(repository.objects), 'b3ubot'))
      : homeAt(home.root, hashJson(repository.objects).slice(0, 12));
  createHome(common);
  return makeFolder(join(common.own, 'step-numbers'));
}

function listKnownSteps({ root, home, branch, repository, git }: Workspace): string[] {
  const here = [...listStepFiles(root), ...readUnits(home, branch).flatMap(({ step }) => step ?? [])];
  if (!repository) return here;
  const ask = (args: string[], input: string[] = []): string[] =>
    git
      .lookUp(args, { input: asLines(input) })
      .toString()
      .split('\n')
      .filter(Boolean);
  const worktrees = ask(['worktree', 'list', '--porcelain']).flatMap(
    (line) => /^worktree (.*)/.exec(line)?.[1] ?? [],
  );
  const folders = ask([
    'for-each-ref',
    `--format=%(objectname):${STEPS_FOLDER}`,
    'refs/heads',
    'refs/remotes',
  ]);
  const trees = ask(['cat-file', '--batch-check=%(objecttype) %(objectname)'], folders).flatMap(
    (line) => /^tree (\w+)$/.exec(line)?.[1] ?? [],
  );
  const committed = [...new Set(trees)].flatMap((tree) => ask(['ls-tree', '--name-only', tree]));
  return [...here, ...worktrees.flatMap(listStepFiles), ...committed];
}
