// `process.stdin` and `process.stdout` load Node's streams and sockets, which a hook would pay for on every tool call.

import { fstatSync, readSync, writeSync } from 'node:fs';
import { tolerating } from '../core/errors.ts';
import { sleepSync } from './time.ts';

const CHUNK_BYTES = 64 * 1024;
const PAUSE_MS = 2;

/** All of standard input, or a little over `limit` bytes of it. A terminal gives nothing. */
export function readInput(limit: number): Buffer {
  const chunks: Buffer[] = [];
  for (let total = 0, isOpen = !fstatSync(0).isCharacterDevice(); isOpen && total <= limit; ) {
    const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
    const size = whenReady(() => readSync(0, chunk));
    chunks.push(chunk.subarray(0, size));
    total += size;
    isOpen = size > 0;
  }
  return Buffer.concat(chunks);
}

export function writeOutput(text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(1, bytes, done));
}

/** The other end may have made the pipe non-blocking. */
function whenReady(transfer: () => number): number {
  for (;;) {
    const size = tolerating(['EAGAIN'], transfer);
    if (size !== undefined) return size;
    sleepSync(PAUSE_MS);
  }
}
