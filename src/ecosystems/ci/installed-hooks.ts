import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Check } from '../../core/check.ts';
import { tolerating } from '../../core/errors.ts';
import type { Environment } from '../../os/exec.ts';
import { listPathsIn } from '../paths.ts';

/** The folders with the programs that pre-commit has installed for a check's hook, at the version that is pinned. */
export function findHookFolders(
  { ci }: Check,
  { HOME = '/', XDG_CACHE_HOME = join(HOME, '.cache') }: Environment,
): string[] {
  if (!ci?.repo) return [];
  const { url, rev } = ci.repo;
  // SQLite keeps the texts of a row side by side: the address with any further packages, the revision, the folder.
  const rows =
    tolerating(['ENOENT', 'EACCES'], () => readFileSync(join(XDG_CACHE_HOME, 'pre-commit', 'db.db'), 'utf8'))
      ?.split(url)
      .slice(1) ?? [];
  const clones = rows.flatMap((row) =>
    row.startsWith(':') || row.startsWith(`${rev}/`)
      ? (/^\/[^\0]*?\/(repo\w{8})/.exec(row.slice(row.indexOf(`${rev}/`) + rev.length))?.[1] ?? [])
      : [],
  );
  const environments = clones.flatMap((clone) => listPathsIn(join(XDG_CACHE_HOME, 'pre-commit', clone)));
  return environments.filter((folder) => /env-[^/]+$/.test(folder)).map((folder) => join(folder, 'bin'));
}
