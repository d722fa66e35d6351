import { join } from 'node:path';
import { parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { readPackageFile, readStats } from '../os/files.ts';
import { writeFile } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { noGatesFound, openTreeFolder, workspaceGates } from '../verify/gates.ts';
import { findPackageUrl, installSteps, secretsAmong } from './github-workflow.ts';

const BACKLOG_WORKFLOW = '.github/workflows/b3ubot-backlog.yml';

/** What a runner needs for each kind of provider. */
const PROVIDER_NEEDS: Record<string, { install?: string; key?: string }> = {
  claude: { install: 'npm install --global @anthropic-ai/claude-code', key: 'ANTHROPIC_API_KEY' },
  codex: { install: 'npm install --global @openai/codex', key: 'CODEX_API_KEY' },
  gemini: { install: 'npm install --global @google/gemini-cli', key: 'GEMINI_API_KEY' },
  opencode: { install: 'npm install --global opencode-ai', key: 'OPENCODE_API_KEY' },
  aider: { install: 'pipx install aider-chat' },
  anthropic: { key: 'ANTHROPIC_API_KEY' },
  openai: { key: 'OPENAI_API_KEY' },
};

/** Writes the workflow that runs the ledger's units on GitHub Actions. */
export async function initBacklogWorkflow(
  session: Session,
  packageUrl?: string,
): Promise<{ workflow: string; secrets: string[]; next: string }> {
  const { workspace } = session;
  if (readStats(join(workspace.root, BACKLOG_WORKFLOW))) {
    throw new UsageError(
      `${BACKLOG_WORKFLOW} is here already, and is left as it is`,
      'to have it written afresh, remove it, then: b3ubot init --ci github --backlog',
    );
  }
  const config = readConfig(workspace);
  const { tree } = await takeSnapshot(workspace);
  const checks = workspaceGates(workspace, config, tree).map(({ check }) => check);
  if (checks.length === 0) throw noGatesFound(workspace);

  const providers = [config.provider, config.drafter, config.repairer, config.reviewer, config.fallback]
    .flat()
    .flatMap((name) => {
      if (name === undefined) return [];
      const { preset, api, key_env, env = [] } = config.providers?.[name] ?? {};
      const { install, key } = PROVIDER_NEEDS[preset ?? api ?? name] ?? {};
      return { install, variables: [key_env ?? key ?? [], env].flat() };
    });
  const secrets = secretsAmong([
    ...new Set([...providers.flatMap(({ variables }) => variables), ...(config.env ?? [])]),
  ]);
  const folder = openTreeFolder(workspace, tree);
  const agents = new Set(providers.flatMap(({ install }) => install ?? []));
  const installs = [...[...agents].map((run) => ({ run })), ...installSteps(folder, checks)];

  const workflow = parseDocument(readPackageFile('assets/ci/github-backlog.yml'));
  const source = await findPackageUrl(folder, packageUrl);
  if (source !== undefined) workflow.setIn(['env', 'B3UBOT_PACKAGE'], source);
  for (const job of ['work', 'land']) {
    const steps = workflow.getIn(['jobs', job, 'steps']) as YAMLSeq<YAMLMap>;
    if (folder.paths.includes('.gitmodules')) steps.setIn([0, 'with', 'submodules'], 'recursive');
    const at = steps.items.findIndex((step) => step.get('id') === 'units');
    for (const secret of secrets) steps.setIn([at, 'env', secret], `\${{ secrets.${secret} }}`);
    steps.items.splice(at, 0, ...installs.map((step) => workflow.createNode(step) as YAMLMap));
  }
  writeFile(workspace, BACKLOG_WORKFLOW, workflow.toString({ lineWidth: 0, flowCollectionPadding: false }));
  const naming =
    config.provider === undefined
      ? `name a \`provider:\` in ${CONFIG_FILE} and give the workflow its key, `
      : '';
  return {
    workflow: BACKLOG_WORKFLOW,
    secrets,
    next: `${naming}${source ? '' : 'write a git URL or tarball of b3ubot after B3UBOT_PACKAGE in it, '}read its install steps, commit it with the ledger, and start it from the Actions tab`,
  };
}
