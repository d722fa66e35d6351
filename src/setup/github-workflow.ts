import { join } from 'node:path';
import { parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import type { Check } from '../core/check.ts';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { ciSteps } from '../ecosystems/detect.ts';
import type { Folder } from '../ecosystems/runner.ts';
import { readPackageFile, readStats } from '../os/files.ts';
import { writeFile } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { noGatesFound, openTreeFolder, workspaceGates } from '../verify/gates.ts';
import type { InitResult } from './init.ts';
import { init } from './init.ts';

export const GITHUB_WORKFLOW = '.github/workflows/b3ubot.yml';

/** GitHub sets its own variables, and allows no secret by their names. */
export function secretsAmong(variables: readonly string[]): string[] {
  return variables.filter((name) => /^(?!GITHUB_|RUNNER_|CI$)[A-Z_]\w*$/i.test(name));
}

/** The shipped workflow, with this project's installs before the gate and its variables taken from secrets. */
export function githubWorkflow(tree: Folder, checks: readonly Check[], secrets: readonly string[]): string {
  const workflow = parseDocument(readPackageFile('assets/ci/github.yml'));
  const steps = workflow.getIn(['jobs', 'gate', 'steps']) as YAMLSeq<YAMLMap>;
  const gate = steps.items.findIndex((step) => step.get('name') === 'Run the gate');
  for (const secret of secrets) steps.setIn([gate, 'env', secret], `\${{ secrets.${secret} }}`);

  steps.items.splice(gate, 0, ...ciSteps(tree, checks).map((step) => workflow.createNode(step) as YAMLMap));
  return workflow.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export interface CiInitResult {
  workflow: string;
  /** Absent where there was a config already. */
  config?: InitResult;
  gates: string[];
  /** The variables that the workflow takes from the repository's secrets. */
  secrets: string[];
  next: string;
}

/** Writes the workflow for GitHub Actions, and a first config if there is none. */
export async function initGitHub(session: Session): Promise<CiInitResult> {
  const { workspace } = session;
  const isThere = (path: string): boolean => readStats(join(workspace.root, path)) !== undefined;
  if (isThere(GITHUB_WORKFLOW)) {
    throw new UsageError(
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
  const text = githubWorkflow(openTreeFolder(workspace, tree), checks, secrets);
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
