import { join } from 'node:path';
import { folderOfTree } from '../../checks/detect-in-tree.ts';
import { CONFIG_FILE } from '../../model/config.ts';
import { Refusal } from '../../model/problem.ts';
import { entryAt } from '../../system/files.ts';
import { writeFile } from '../../workspace/files.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { readConfig } from '../config.ts';
import { noGatesFound, workspaceGates } from '../gates.ts';
import { type Initiation, init } from '../init.ts';
import type { Session } from '../session.ts';
import { GITHUB_WORKFLOW, githubWorkflow, secretsAmong } from './github.ts';

export interface CiInitiation {
  workflow: string;
  /** Absent where there was a config already. */
  config?: Initiation;
  gates: string[];
  /** The variables that the workflow takes from the repository's secrets. */
  secrets: string[];
  next: string;
}

/** Writes the workflow for GitHub Actions, and a first config if there is none. */
export async function initGitHub(session: Session): Promise<CiInitiation> {
  const { workspace } = session;
  const isThere = (path: string): boolean => entryAt(join(workspace.root, path)) !== undefined;
  if (isThere(GITHUB_WORKFLOW)) {
    throw new Refusal(
      `${GITHUB_WORKFLOW} is here already, and is left as it is`,
      'to have it written afresh, remove it, then: b3ubot init --ci github',
    );
  }
  const config = readConfig(workspace);
  const { tree } = await takeSnapshot(workspace);
  const gates = workspaceGates(workspace, config, tree);
  if (gates.length === 0) throw noGatesFound(workspace);

  const secrets = secretsAmong(config.env ?? []);
  const checks = gates.map(({ check }) => check);
  const text = githubWorkflow(folderOfTree(workspace, tree), checks, secrets);
  const firstConfig = isThere(CONFIG_FILE) ? undefined : await init(session);
  writeFile(workspace, GITHUB_WORKFLOW, text);
  return {
    workflow: GITHUB_WORKFLOW,
    config: firstConfig,
    gates: gates.map(({ id }) => id),
    secrets,
    next: 'read its install steps, commit it, set the repository variable B3UBOT_PACKAGE to a git URL or tarball of b3ubot, and make `verdict` a required check',
  };
}
