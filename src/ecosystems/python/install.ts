import { join, relative } from 'node:path';
import type { Check } from '../../core/check.ts';
import { shellWord } from '../../core/text.ts';
import { readStats, readText } from '../../os/files.ts';
import type { CiStep, Subproject } from '../ecosystem.ts';
import { parseToml, tableAt } from '../parse.ts';
import { ciStepIn, commandIn, findVersionFile, foldersUp, fromRoot } from '../paths.ts';
import type { Folder, Site } from '../runner.ts';
import { findInterpreter, findVirtualenv } from './environment.ts';

const MANAGERS = [
  {
    lockfile: 'uv.lock',
    sync: 'uv sync --all-extras --all-groups',
    add: 'uv add --dev',
    inCi: 'pipx run uv sync --locked --all-extras --all-groups',
  },
  {
    lockfile: 'poetry.lock',
    sync: 'poetry install --all-extras',
    add: 'poetry add --group dev',
    inCi: 'POETRY_VIRTUALENVS_IN_PROJECT=true pipx run poetry install --all-extras',
    // Poetry keeps its virtualenv outside the project, where only an activated one is found.
    activate: '. "$(poetry env info --path)/bin/activate"',
  },
];
type Manager = (typeof MANAGERS)[number];

/** The command, typed at the workspace's root, that gives the project's interpreter a distribution. */
export function installCommand(site: Site, distribution: string, pipArguments = [distribution]): string {
  return command(site, pipArguments, (manager, lock) =>
    lock.includes(`name = "${distribution}"`) ? manager.sync : `${manager.add} ${shellWord(distribution)}`,
  );
}

/** The command that builds the project in `folder`, and installs it as editable. */
export function installProjectCommand(site: Site, folder: string): string {
  return command(site, ['-e', pipPath(site, folder)], ({ sync }) => sync);
}

/** pip takes a folder without its `./` for the name of a distribution. */
export function pipPath({ root }: Site, folder: string): string {
  return `./${relative(root, folder)}`.replace(/\/$/, '');
}

function command(
  site: Site,
  pipArguments: string[],
  choose: (manager: Manager, lock: string) => string,
): string {
  for (const folder of foldersUp(site)) {
    const manager = MANAGERS.find(({ lockfile }) => readStats(join(folder, lockfile)));
    if (!manager) continue;
    const install = choose(manager, readText(join(folder, manager.lockfile)) ?? '');
    const isInUse = findVirtualenv(site) ?? site.env.VIRTUAL_ENV;
    const line = manager.activate && !isInUse ? `${install} && ${manager.activate}` : install;
    return commandIn(fromRoot(site, folder), line);
  }
  const python = findInterpreter(site).replace(`${site.workspace}/`, '');
  return [python, '-m', 'pip', 'install', ...pipArguments].map(shellWord).join(' ');
}

export const INSTALL_PYTHON = 'install Python 3.8 or later, or make the virtualenv again if there is one';

const REQUIREMENTS =
  /^(?:requirements\/(?:base|dev|tests?)|(?:(?:dev|test)[-_])?requirements(?:[-_](?:dev|tests?))?)\.txt$/;
const TEST_GROUP = /^(?:dev|tests?|testing|lint|typing)$/;

export function installPythonInCi(
  projects: readonly Subproject[],
  tree: Folder,
  checks: readonly Check[],
): CiStep[] {
  const tools = ['pytest', 'ruff', 'mypy'].filter((tool) => checks.some(({ use }) => use === tool));
  if (projects.length + tools.length === 0) return [];
  const homes = projects.length > 0 ? projects : [{ ...tree, path: '' }];
  const managed = homes.flatMap(({ path, paths }) => {
    const manager = MANAGERS.find(({ lockfile }) => paths.includes(lockfile));
    return manager ? ciStepIn(path, manager.inCi) : [];
  });
  const withPip = homes.flatMap((home) => {
    const words = [...pipArgumentsFor(home), ...tools];
    return words.length > 0 ? ciStepIn(home.path, `python -m pip install ${words.join(' ')}`) : [];
  });
  // A pyenv file may name a virtualenv, which is no version.
  const file = findVersionFile(tree, projects, {
    '.python-version': /^(?:pypy)?\d/m,
    '.tool-versions': /^python /m,
  });
  const setup: CiStep = {
    uses: 'actions/setup-python@v6',
    with: file ? { 'python-version-file': file } : { 'python-version': '3.x' },
  };
  return [setup, ...(managed.length > 0 ? managed : withPip)];
}

function* pipArgumentsFor({ paths, read }: Folder): Generator<string> {
  const pyproject = parseToml(read('pyproject.toml'));
  const groupsIn = (...table: string[]): string[] =>
    Object.keys(tableAt(pyproject, table)).filter((name) => TEST_GROUP.test(name));
  if (pyproject.project || paths.includes('setup.py')) {
    const extras = groupsIn('project', 'optional-dependencies');
    yield `-e ${shellWord(extras.length > 0 ? `.[${extras}]` : '.')}`;
  }
  for (const group of groupsIn('dependency-groups')) yield `--group ${group}`;
  for (const path of paths) if (REQUIREMENTS.test(path)) yield `-r ${path}`;
}
