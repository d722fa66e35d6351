import { shellWord } from '../core/text.ts';
import type { Folder } from '../ecosystems/adapter.ts';
import { ECOSYSTEMS } from '../ecosystems/ecosystems.ts';
import { findSubprojects, type Subproject } from '../ecosystems/subprojects.ts';

export type Step =
  { uses: string; with?: Record<string, string> } | { run: string; 'working-directory'?: string };

const NODE_INSTALLS = [
  ['pnpm-lock.yaml', 'corepack enable && pnpm install --frozen-lockfile'],
  ['yarn.lock', 'corepack enable && yarn install --frozen-lockfile'],
  ['package-lock.json', 'npm ci'],
] as const;

/** The version in a go.mod is only the oldest that works, and many have none. */
const SETUP_GO: Step = { uses: 'actions/setup-go@v6', with: { 'go-version': 'stable' } };

const REQUIREMENTS =
  /^(?:requirements\/(?:base|dev|tests?)|(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?))?)\.txt$/;
const TEST_GROUP = /^(dev|tests?|testing|lint|typing)\s*=/gm;

/** What a runner needs before the gates can run. Cargo and CMake are on GitHub's runners already. */
export function installSteps(tree: Folder, pythonTools: readonly string[]): Step[] {
  const projectsOf = (manifest: string): Subproject[] =>
    ECOSYSTEMS.filter(({ manifests }) => manifests.includes(manifest)).flatMap((ecosystem) =>
      findSubprojects(tree, ecosystem).filter(({ paths }) =>
        ecosystem.manifests.some((name) => paths.includes(name)),
      ),
    );
  const python = projectsOf('pyproject.toml');
  return [
    ...projectsOf('package.json').flatMap(nodeSteps),
    ...(python.length + pythonTools.length > 0 ? pythonSteps(python, tree, pythonTools) : []),
    ...(projectsOf('go.mod').length > 0 ? [SETUP_GO] : []),
  ];
}

function inFolder(path: string, run: string): Step {
  return path === '' ? { run } : { run, 'working-directory': path };
}

function nodeSteps({ path, paths, ancestors }: Subproject): Step[] {
  const locked = NODE_INSTALLS.find(([lockfile]) => paths.includes(lockfile))?.[1];
  const isMember = ancestors.some(
    (outer) =>
      outer.paths.includes('pnpm-workspace.yaml') || outer.read('package.json')?.includes('"workspaces"'),
  );
  // A new lockfile would be a change to the judged tree.
  return locked || !isMember ? [inFolder(path, locked ?? 'npm install --no-package-lock')] : [];
}

function pythonSteps(projects: readonly Subproject[], tree: Folder, tools: readonly string[]): Step[] {
  const homes: (Folder & { path: string })[] = projects.length > 0 ? [...projects] : [{ ...tree, path: '' }];
  const managed = homes.flatMap(({ path, paths }) => {
    if (paths.includes('uv.lock'))
      return inFolder(path, 'pipx run uv sync --locked --all-extras --all-groups');
    const poetry = 'POETRY_VIRTUALENVS_IN_PROJECT=true pipx run poetry install --all-extras';
    return paths.includes('poetry.lock') ? inFolder(path, poetry) : [];
  });
  const withPip = homes.flatMap((home) => {
    const words = [...pipArguments(home), ...tools];
    return words.length > 0 ? inFolder(home.path, `python -m pip install ${words.join(' ')}`) : [];
  });
  const setup = { uses: 'actions/setup-python@v6', with: { 'python-version': '3.x' } };
  return [setup, ...(managed.length > 0 ? managed : withPip)];
}

function* pipArguments({ paths, read }: Folder): Generator<string> {
  const pyproject = read('pyproject.toml') ?? '';
  const groupsIn = (table: string): string[] => {
    const body = pyproject.split(/^(?=\[)/m).find((part) => part.startsWith(`[${table}]`)) ?? '';
    return [...body.matchAll(TEST_GROUP)].map(([, name = '']) => name);
  };
  if (/^\[project\]/m.test(pyproject) || paths.includes('setup.py')) {
    const extras = groupsIn('project.optional-dependencies');
    yield `-e ${shellWord(extras.length > 0 ? `.[${extras}]` : '.')}`;
  }
  for (const group of groupsIn('dependency-groups')) yield `--group ${group}`;
  for (const path of paths) if (REQUIREMENTS.test(path)) yield `-r ${path}`;
}
