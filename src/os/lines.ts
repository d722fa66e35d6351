import { closeSync, fstatSync, fsyncSync, openSync, readSync, writeFileSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { inNewFolder, readStats, withOpenFile } from './files.ts';
import { encodePath } from './path-bytes.ts';

const BLOCK_BYTES = 64 * 1024;
const LONGEST_LINE = 512 * 1024;

/** A file's bytes from `start` on. Each chunk is overwritten by the next. */
export function* readChunks(path: string, start = 0): Generator<Buffer> {
  const fd = openSync(encodePath(path), 'r');
  try {
    const buffer = Buffer.allocUnsafe(BLOCK_BYTES);
    for (let position = start, size = 1; size > 0; position += size) {
      size = readSync(fd, buffer, 0, buffer.length, position);
      if (size > 0) yield buffer.subarray(0, size);
    }
  } finally {
    closeSync(fd);
  }
}

/** A file of any size as blocks of whole lines. A line too long to hold comes in pieces. */
export function* readBlocks(path: string): Generator<string> {
  const decoder = new StringDecoder('utf8');
  let partial = '';
  for (const chunk of readChunks(path)) {
    const text = decoder.write(chunk);
    const end = partial.length > LONGEST_LINE ? text.length : text.lastIndexOf('\n') + 1;
    if (end > 0) yield partial + text.slice(0, end);
    partial = (end > 0 ? '' : partial) + text.slice(end);
  }
  partial += decoder.end();
  if (partial) yield partial;
}

export function* readLines(path: string): Generator<string> {
  for (const block of readBlocks(path)) yield* block.replace(/\r?\n$/, '').split(/\r?\n/);
}

const POLL_MS = 100;

/** Reports each line that is added to a file, until the returned function is called. */
export function followLines(path: string, onLine: (line: string) => void): () => void {
  const decoder = new StringDecoder('utf8');
  let position = 0;
  let partial = '';

  function catchUp(): void {
    for (const chunk of readChunks(path, position)) {
      position += chunk.length;
      const lines = (partial + decoder.write(chunk)).split('\n');
      partial = (lines.pop() ?? '').slice(0, LONGEST_LINE);
      for (const line of lines) onLine(line);
    }
  }

  const timer = setInterval(catchUp, POLL_MS);
  return () => {
    clearInterval(timer);
    catchUp();
    if (partial) onLine(partial);
  };
}

const NEWLINE = 0x0a;
const CHUNK_BYTES = 16 * 1024;

/** A crash can leave a last line without its end. It is ended first, or the new line would fuse with it. */
export function appendLines(path: string, lines: readonly string[], { sync }: { sync: boolean }): void {
  withOpenFile(inNewFolder(path), 'a+', (fd) => {
    const { size } = fstatSync(fd);
    const isTorn = size > 0 && readRange(path, size - 1, size)[0] !== NEWLINE;
    writeFileSync(fd, `${isTorn ? '\n' : ''}${lines.join('\n')}\n`);
    if (sync) fsyncSync(fd);
  });
}

/** A file's lines from the last to the first, reading no more of it than is asked for. */
export function* linesFromEnd(path: string): Generator<string> {
  let carried: Buffer = Buffer.alloc(0);
  for (let end = readStats(path)?.size ?? 0; end > 0; ) {
    const start = Math.max(0, end - Math.max(CHUNK_BYTES, carried.length));
    const chunk = Buffer.concat([readRange(path, start, end), carried]);
    const firstWhole = start === 0 ? 0 : chunk.indexOf(NEWLINE) + 1 || chunk.length;
    carried = chunk.subarray(0, firstWhole);
    yield* chunk.subarray(firstWhole).toString().split('\n').filter(Boolean).reverse();
    end = start;
  }
}

export function readRange(path: string, start: number, end: number): Buffer {
  const buffer = Buffer.alloc(end - start);
  return buffer.subarray(
    0,
    withOpenFile(path, 'r', (fd) => readSync(fd, buffer, 0, buffer.length, start)),
  );
}
