import { statSync } from 'node:fs';
import { join } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import type { Environment } from '../../os/exec.ts';
import { listFolder, readStats, remove } from '../../os/files.ts';
import type { Job } from '../adapter.ts';
import { virtualenvOf } from './environment.ts';

/** As in `stats.cpython-312.pyc`, or `test_stats.cpython-312-pytest-8.4.1.pyc`. */
const BYTECODE_ENDING = /\.(?:cpython|pypy|graalpy)[^/]*$/;
/** A file may be edited between the moment that it is read and the moment that its bytecode is written. */
const COMPILING_MS = 2000;

/**
 * Keeps bytecode out of the tree. Python takes an edit of the same size in the same second for no edit,
 * so that of each changed or touched file is dropped. The rest is kept, as is that of the dependencies.
 */
export function freshBytecode(job: Job): Environment {
  const prefix = join(job.cache, 'bytecode');
  const virtualenv = virtualenvOf(job);
  const changed = new Set(job.changed.map((path) => join(job.root, path)));

  function dropStale(folder: string): void {
    for (const entry of listFolder(join(prefix, folder))) {
      const path = join(folder, entry.name);
      const source = path.replace(BYTECODE_ENDING, '.py');
      if (entry.isDirectory()) {
        if (path !== virtualenv) dropStale(path);
      } else if (changed.has(source) || !isUntouchedSince(source, join(prefix, path))) {
        remove(join(prefix, path));
      }
    }
  }

  dropStale(job.root);
  return { PYTHONPYCACHEPREFIX: prefix };
}

/** No tool can put a file's change time back. */
function isUntouchedSince(source: string, bytecode: string): boolean {
  const touched = tolerating(['ENOENT', 'ENOTDIR'], () => statSync(source).ctimeMs);
  return touched !== undefined && touched + COMPILING_MS < (readStats(bytecode)?.mtimeMs ?? 0);
}
