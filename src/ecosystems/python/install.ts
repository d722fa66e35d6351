import { join, relative } from 'node:path';
import { shellWord } from '../../core/text.ts';
import { readStats, readText } from '../../os/files.ts';
import type { Site } from '../adapter.ts';
import { foldersUp } from '../javascript/project.ts';
import { interpreterOf, virtualenvOf } from './environment.ts';

const MANAGERS = [
  { lockfile: 'uv.lock', sync: 'uv sync --all-extras --all-groups', add: 'uv add --dev' },
  {
    lockfile: 'poetry.lock',
    sync: 'poetry install --all-extras',
    add: 'poetry add --group dev',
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
    const isInUse = virtualenvOf(site) ?? site.env.VIRTUAL_ENV;
    const line = manager.activate && !isInUse ? `${install} && ${manager.activate}` : install;
    return folder === site.root ? line : `cd ${shellWord(relative(site.root, folder))} && ${line}`;
  }
  const python = interpreterOf(site).replace(`${site.workspace}/`, '');
  return [python, '-m', 'pip', 'install', ...pipArguments].map(shellWord).join(' ');
}

export const INSTALL_PYTHON = 'install Python 3.8 or later, or make the virtualenv again if there is one';
