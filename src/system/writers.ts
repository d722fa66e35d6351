import { readlinkSync } from 'node:fs';
import { tolerating } from './errors.ts';
import { listFolder } from './files.ts';

/** The processes whose standard error goes to a file under `folder`. Only Linux can tell. */
export function processesWritingTo(folder: string): number[] {
  const pids = listFolder('/proc').flatMap(({ name }) => (/^\d+$/.test(name) ? Number(name) : []));
  return pids.filter((pid) => {
    const target = tolerating(['ENOENT', 'ESRCH', 'EACCES', 'EPERM'], () =>
      readlinkSync(`/proc/${pid}/fd/2`),
    );
    return target?.startsWith(`${folder}/`);
  });
}
