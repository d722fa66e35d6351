import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { tolerating } from '../core/errors.ts';

/** Where `PATH` finds a program. Links are not resolved: a virtualenv's interpreter is one. */
export function findProgram(name: string, path: string | undefined, cwd: string): string | undefined {
  const places = name.includes('/') ? [name] : placesOn(path ?? '', name);
  const found = places.find((place) => isExecutable(isAbsolute(place) ? place : resolve(cwd, place)));
  return found && resolve(cwd, found);
}

function placesOn(path: string, name: string): string[] {
  return path.split(delimiter).flatMap((folder) => (folder ? `${folder}/${name}` : []));
}

export function isExecutable(path: string): boolean {
  const found = tolerating(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP'], () => {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  });
  return found === true;
}

/** Shows text in the person's pager, as git would start it. False if there is none. */
export function showInPager(text: string, variables: NodeJS.ProcessEnv): boolean {
  const env = { LESS: 'FRX', ...variables };
  const { status } = spawnSync(variables.PAGER || 'less -R', {
    shell: true,
    env,
    input: `${text}\n`,
    stdio: ['pipe', 'inherit', 'ignore'],
  });
  return status !== 127;
}
