import { join } from 'node:path';
import { parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import type { Check } from '../core/check.ts';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { ciSteps } from '../ecosystems/detect.ts';
import { packageIn } from '../ecosystems/javascript/project.ts';
import type { Folder } from '../ecosystems/runner.ts';
import { packagePath, readPackageFile, readStats } from '../os/files.ts';
import { Git } from '../os/git.ts';
import { writeFile } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { noGatesFound, openTreeFolder, workspaceGates } from '../verify/gates.ts';
import type { InitResult } from './init.ts';
import { init } from './init.ts';

const GITHUB_WORKFLOW = '.github/workflows/b3ubot.yml';

/** The project's Node may be older than b3ubot can run on. */
const KEEP_OWN_NODE = {
  name: 'Keep b3ubot on the Node that installed it',
  run: [
    'bin="$RUNNER_TEMP/b3ubot-bin" && mkdir -p "$bin"',
    `printf '#!/bin/sh\\nexec "%s" "%s" "$@"\\n' "$(command -v node)" "$(command -v b3ubot)" > "$bin/b3ubot"`,
    'chmod +x "$bin/b3ubot" && echo "$bin" >> "$GITHUB_PATH"\n',
  ].join('\n'),
};

/** With no login in it, which the workflow would publish. */
const PACKAGE_URL = /^(?:(?:git\+)?https:\/\/[^\s/@]+\/|github:)[\w./#@:%+~-]+$/;

/** Where a runner gets b3ubot: as the person says, as the project itself does, or from the clone that is running. */
export async function findPackageUrl(tree: Folder, given: string | undefined): Promise<string | undefined> {
  if (given !== undefined && !PACKAGE_URL.test(given))
    throw new UsageError(
      '--package takes the https URL of a git repository or a tarball, with no login in it',
      'b3ubot init --ci github --package git+https://HOST/OWNER/b3ubot.git#COMMIT',
    );
  const { dependencies, devDependencies } = packageIn(tree);
  const urls = [given, devDependencies?.b3ubot, dependencies?.b3ubot];
  return [...urls, given ?? (await readOwnOrigin())].map(String).find((url) => PACKAGE_URL.test(url));
}

/** At the last commit that the remote is known to have. */
async function readOwnOrigin(): Promise<string | undefined> {
  if (!readStats(packagePath('.git'))) return undefined;
  const git = new Git({ cwd: packagePath('.') });
  const url = await git.answer(['config', '--get', 'remote.origin.url']);
  const tip = url && (await git.answer(['rev-parse', '--verify', '--quiet', 'origin/HEAD']));
  const commit = tip && (await git.answer(['merge-base', 'HEAD', tip]));
  return commit && `git+${url?.replace(/^git@([^:]+):/, 'https://$1/')}#${commit}`;
}

/** GitHub sets its own variables, and allows no secret by their names. */
export function secretsAmong(variables: readonly string[]): string[] {
  return variables.filter((name) => /^(?!GITHUB_|RUNNER_|CI$)[A-Z_]\w*$/i.test(name));
}

/** The shipped workflow, with this project's installs before the gate and its variables taken from secrets. */
export function githubWorkflow(
  tree: Folder,
  checks: readonly Check[],
  secrets: readonly string[],
  source?: string,
): string {
  const workflow = parseDocument(readPackageFile('assets/ci/github.yml'));
  const steps = workflow.getIn(['jobs', 'gate', 'steps']) as YAMLSeq<YAMLMap>;
  const gate = steps.items.findIndex((step) => step.get('name') === 'Run the gate');
  for (const secret of secrets) steps.setIn([gate, 'env', secret], `\${{ secrets.${secret} }}`);

  if (source !== undefined) workflow.setIn(['env', 'B3UBOT_PACKAGE'], source);
  if (tree.paths.includes('.gitmodules'))
    for (const job of ['plan', 'gate'])
      workflow.setIn(['jobs', job, 'steps', 0, 'with', 'submodules'], 'recursive');

  const installs = installSteps(tree, checks);
  steps.items.splice(gate, 0, ...installs.map((step) => workflow.createNode(step) as YAMLMap));
  return workflow.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export function installSteps(tree: Folder, checks: readonly Check[]): object[] {
  const installs = ciSteps(tree, checks);
  const changesNode = installs.some((step) => 'uses' in step && step.uses.startsWith('actions/setup-node@'));
  return [...(changesNode ? [KEEP_OWN_NODE] : []), ...installs];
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
export async function initGitHub(session: Session, packageUrl?: string): Promise<CiInitResult> {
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
  const folder = openTreeFolder(workspace, tree);
  const source = await findPackageUrl(folder, packageUrl);
  const text = githubWorkflow(folder, checks, secrets, source);
  const firstConfig = isThere(CONFIG_FILE) ? undefined : await init(session);
  writeFile(workspace, GITHUB_WORKFLOW, text);
  return {
    workflow: GITHUB_WORKFLOW,
    config: firstConfig,
    gates: gates.map(({ id }) => id),
    secrets,
    next: `${source ? '' : 'write a git URL or tarball of b3ubot after B3UBOT_PACKAGE in it, '}read its install steps, commit it, and make \`verdict\` a required check`,
  };
}
