import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import { EnvironmentError, tolerating } from '../core/errors.ts';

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

/** Waits for the person's editor, which draws on standard error, since standard output may be a pipe. */
export function openInEditor(cwd: string, files: readonly string[], env: NodeJS.ProcessEnv): void {
  const editor = env.VISUAL || env.EDITOR || 'vi';
  const paths = files.map((path) => `./${path}`);
  const { status, signal } = spawnSync('/bin/sh', ['-c', `${editor} "$@"`, editor, ...paths], {
    cwd,
    env,
    stdio: ['inherit', process.stderr.fd, 'inherit'],
  });
  if (status !== 0)
    throw new EnvironmentError(`${editor} ended with ${status ?? signal}`, 'check $VISUAL and $EDITOR');
}
