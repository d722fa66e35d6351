import { readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { withOpenFile } from './files.ts';

const POLL_MS = 100;
const LONGEST_LINE = 1024 * 1024;

/** Reports each line that is added to a file, until the returned function is called. */
export function followLines(path: string, onLine: (line: string) => void): () => void {
  const buffer = Buffer.allocUnsafe(64 * 1024);
  const decoder = new StringDecoder('utf8');
  let position = 0;
  let partial = '';

  const catchUp = (): void =>
    withOpenFile(path, 'r', (fd) => {
      for (;;) {
        const size = readSync(fd, buffer, 0, buffer.length, position);
        if (size === 0) return;
        position += size;
        const lines = (partial + decoder.write(buffer.subarray(0, size))).split('\n');
        partial = (lines.pop() ?? '').slice(0, LONGEST_LINE);
        for (const line of lines) onLine(line);
      }
    });

  const timer = setInterval(catchUp, POLL_MS);
  return () => {
    clearInterval(timer);
    catchUp();
    if (partial) onLine(partial);
  };
}
