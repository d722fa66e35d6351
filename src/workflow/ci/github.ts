import { parseDocument, type YAMLMap, type YAMLSeq } from 'yaml';
import type { Folder } from '../../checks/adapter.ts';
import type { Check } from '../../model/check.ts';
import { readPackageFile } from '../../system/assets.ts';
import { installSteps } from './install-steps.ts';

export const GITHUB_WORKFLOW = '.github/workflows/b3ubot.yml';

const PYTHON_TOOLS: readonly string[] = ['pytest', 'ruff', 'mypy'];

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
  const tools = PYTHON_TOOLS.filter((tool) => checks.some(({ use }) => use === tool));
  steps.items.splice(
    gate,
    0,
    ...installSteps(tree, tools).map((step) => workflow.createNode(step) as YAMLMap),
  );
  return workflow.toString({ lineWidth: 0, flowCollectionPadding: false });
}
