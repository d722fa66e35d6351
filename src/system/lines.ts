import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';

const BLOCK_BYTES = 64 * 1024;
const LONGEST_LINE = 512 * 1024;

/** A file of any size as blocks of whole lines. A line too long to hold comes in pieces. */
export function* readBlocks(path: string): Generator<string> {
  const fd = openSync(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    const decoder = new StringDecoder('utf8');
    let partial = '';
    for (let size = readSync(fd, buffer); size > 0; size = readSync(fd, buffer)) {
      const text = decoder.write(buffer.subarray(0, size));
      const end = partial.length > LONGEST_LINE ? text.length : text.lastIndexOf('\n') + 1;
      if (end > 0) yield partial + text.slice(0, end);
      partial = (end > 0 ? '' : partial) + text.slice(end);
    }
    partial += decoder.end();
    if (partial) yield partial;
  } finally {
    closeSync(fd);
  }
}

export function* readLines(path: string): Generator<string> {
  for (const block of readBlocks(path)) yield* block.replace(/\r?\n$/, '').split(/\r?\n/);
}
