import { fstatSync, fsyncSync, readSync, writeFileSync } from 'node:fs';
import { entryAt, inNewFolder, withOpenFile } from './files.ts';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 16 * 1024;

/** A crash can leave a last line without its end. It is ended first, or the new line would fuse with it. */
export function appendLines(path: string, lines: readonly string[], { sync }: { sync: boolean }): void {
  withOpenFile(inNewFolder(path), 'a+', (fd) => {
    const { size } = fstatSync(fd);
    const isTorn = size > 0 && readRange(fd, size - 1, size)[0] !== NEWLINE;
    writeFileSync(fd, `${isTorn ? '\n' : ''}${lines.join('\n')}\n`);
    if (sync) fsyncSync(fd);
  });
}

/** A file's lines from the last to the first, reading no more of it than is asked for. */
export function* linesFromEnd(path: string): Generator<string> {
  let carried: Buffer = Buffer.alloc(0);
  for (let end = entryAt(path)?.size ?? 0; end > 0; ) {
    const start = Math.max(0, end - Math.max(CHUNK_BYTES, carried.length));
    const chunk = Buffer.concat([withOpenFile(path, 'r', (fd) => readRange(fd, start, end)), carried]);
    const firstWhole = start === 0 ? 0 : chunk.indexOf(NEWLINE) + 1 || chunk.length;
    carried = chunk.subarray(0, firstWhole);
    yield* chunk.subarray(firstWhole).toString().split('\n').filter(Boolean).reverse();
    end = start;
  }
}

function readRange(fd: number, start: number, end: number): Buffer {
  const buffer = Buffer.alloc(end - start);
  return buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, start));
}
