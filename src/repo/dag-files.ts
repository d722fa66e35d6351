import { join } from 'node:path';
import type { Dag } from '../core/dag.ts';
import type { Unit } from '../core/unit.ts';
import { printDag } from '../graph/dag-file.ts';
import { replaceFile } from '../os/atomic-write.ts';
import { readText } from '../os/files.ts';
import { branchFolder } from '../store/home.ts';
import { writeFile } from './own-files.ts';
import type { Workspace } from './workspace.ts';

/** Beside the step, unless a person's file has that name. An adopted working tree has no step, and nothing of it may appear in the user's tree. */
export function publishDag(
  workspace: Workspace,
  { id, step, branch }: Pick<Unit, 'id' | 'step' | 'branch'>,
  dag: Dag,
): void {
  const path = step?.replace(/txt$/i, `${dag.kind}.dag`);
  if (path && isFreeForDag(join(workspace.root, path), dag)) writeFile(workspace, path, printDag(dag));
  else replaceFile(join(branchFolder(workspace.home, branch), `${id}.${dag.kind}.dag`), printDag(dag));
}

function isFreeForDag(file: string, { kind }: Dag): boolean {
  const text = readText(file);
  return !text || (text.startsWith('schema: ') && text.includes(`\nkind: ${kind}`));
}
