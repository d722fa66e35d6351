import { join, relative } from 'node:path';
import { shellWord } from '../../../model/text.ts';
import { entryAt, readText } from '../../../system/files.ts';
import type { Site } from '../../adapter.ts';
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

/** The command, typed at the workspace's root, that gives the project's interpreter a distribution. */
export function installCommand(site: Site, distribution: string, pipArguments = [distribution]): string {
  for (const folder of foldersUp(site)) {
    const manager = MANAGERS.find(({ lockfile }) => entryAt(join(folder, lockfile)));
    if (!manager) continue;
    const isLocked = readText(join(folder, manager.lockfile))?.includes(`name = "${distribution}"`);
    const install = isLocked ? manager.sync : `${manager.add} ${shellWord(distribution)}`;
    const isInUse = virtualenvOf(site) ?? site.env.VIRTUAL_ENV;
    const command = manager.activate && !isInUse ? `${install} && ${manager.activate}` : install;
    return folder === site.root ? command : `cd ${shellWord(relative(site.root, folder))} && ${command}`;
  }
  const python = interpreterOf(site).replace(`${site.workspace}/`, '');
  return [python, '-m', 'pip', 'install', ...pipArguments].map(shellWord).join(' ');
}

export const INSTALL_PYTHON = 'install Python 3.8 or later, or make the virtualenv again if there is one';
