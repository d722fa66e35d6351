import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** All that is under a folder but `.git`, by path: a file's mode and bytes, a link's target, a folder. */
export function contentsOf(root, prefix = '') {
  const entries = readdirSync(join(root, prefix)).flatMap((name) => {
    const path = join(prefix, name);
    if (path === '.git') return [];
    const stats = lstatSync(join(root, path));
    if (stats.isDirectory()) return [[path, 'a folder'], ...Object.entries(contentsOf(root, path))];
    if (stats.isSymbolicLink()) return [[path, `a link to ${readlinkSync(join(root, path))}`]];
    return [[path, `${(stats.mode & 0o777).toString(8)} ${readFileSync(join(root, path), 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}
