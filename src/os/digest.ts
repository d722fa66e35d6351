import { createHash } from 'node:crypto';
import { readSync } from 'node:fs';
import { withOpenFile } from './files.ts';

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** For a file of any size. */
export function sha256File(path: string): string {
  const hash = createHash('sha256');
  const buffer = Buffer.allocUnsafe(1024 * 1024);
  withOpenFile(path, 'r', (fd) => {
    for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer))
      hash.update(buffer.subarray(0, size));
  });
  return hash.digest('hex');
}

/** A short, stable name for any JSON value. */
export function hashJson(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 24);
}
