import { createHash } from 'node:crypto';
import { readChunks } from './lines.ts';

export function sha256(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}

/** For a file of any size. */
export function sha256File(path: string): string {
  const hash = createHash('sha256');
  for (const chunk of readChunks(path)) hash.update(chunk);
  return hash.digest('hex');
}

/** A short, stable name for any JSON value. */
export function hashJson(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 24);
}
