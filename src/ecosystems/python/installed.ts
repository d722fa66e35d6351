import { dirname, join } from 'node:path';
import { listFolder } from '../../os/files.ts';
import { findProgram } from '../../os/programs.ts';
import type { Site } from '../adapter.ts';
import { normalName } from './declared.ts';
import { interpreterOf } from './environment.ts';

export function installedDistributions(site: Site): Set<string> {
  const python = findProgram(interpreterOf(site), site.env.PATH, site.cwd);
  if (!python) return new Set();
  const lib = join(dirname(python), '..', 'lib');
  const entries = listFolder(lib)
    .filter(({ name }) => name.startsWith('python'))
    .flatMap(({ name }) =>
      ['site-packages', 'dist-packages'].flatMap((inner) => listFolder(join(lib, name, inner))),
    );
  return new Set(entries.map(({ name }) => normalName(/^([^-]+)-.*-info$/.exec(name)?.[1] ?? '')));
}
