import { execFileSync } from 'node:child_process';
import { inNewFolder } from './files.ts';

/** Copies a file or folder with its links, modes and times. `cp` is several times faster than `fs.cp`. */
export function copyVerbatim(from: string, to: string): void {
  execFileSync('cp', ['-a', from, inNewFolder(to)], { stdio: ['ignore', 'ignore', 'pipe'] });
}
