import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { tolerating } from './errors.ts';

/** Where `PATH` finds a program. Links are not resolved: a virtualenv's interpreter is one. */
export function findProgram(name: string, path: string | undefined, cwd: string): string | undefined {
  const folders = name.includes('/') ? ['.'] : (path ?? '').split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isExecutable);
}

export function isExecutable(path: string): boolean {
  const found = tolerating(['ENOENT', 'ENOTDIR', 'EACCES', 'ELOOP'], () => {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  });
  return found === true;
}
