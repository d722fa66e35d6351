import { join } from 'node:path';
import type { Check } from '../model/check.ts';
import type { Site } from './adapter.ts';
import type { Lab } from './lab.ts';

/** Where a check runs, in the workspace or in a copy at `root`. */
export function siteOf(
  { workspace, env }: Pick<Lab, 'workspace' | 'env'>,
  check: Check,
  root = workspace.root,
): Site {
  return { check, root, workspace: workspace.root, cwd: join(root, check.cwd), env };
}
