import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A file that ships in the package, by its path from the package's root. */
export function packagePath(path: string): string {
  return join(import.meta.dirname, '..', '..', path);
}

export function readPackageFile(path: string): string {
  return readFileSync(packagePath(path), 'utf8');
}
