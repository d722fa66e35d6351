import { readChunks } from '../lines.ts';
import { decodePath } from '../path-bytes.ts';

/** A tracer's log is a row of `<letter><thread> <text>`, each ended by a NUL. The text is a path, unless said. */
const KINDS = {
  b: 'begin',
  /** The text of these two is the new id. */
  f: 'fork',
  t: 'thread',
  r: 'read',
  s: 'stat',
  /** Only whether the path is there was asked, or where it links to. */
  k: 'lookup',
  l: 'list',
  w: 'write',
  /** The target of the link that the thread has just written. */
  y: 'link',
  /** The text of these two is `:PORT`, or a socket's path. */
  c: 'connect',
  n: 'bind',
  /** The text says why the log is not whole. */
  u: 'unseen',
  /** The text says why the program may act differently while it is traced. */
  d: 'disturbed',
} as const;

export interface TraceEvent {
  kind: (typeof KINDS)[keyof typeof KINDS];
  thread: number;
  text: string;
}

export function* readTrace(log: string): Generator<TraceEvent> {
  let rest = Buffer.alloc(0);
  for (const chunk of readChunks(log)) {
    const bytes = Buffer.concat([rest, chunk]);
    const end = bytes.lastIndexOf(0);
    rest = bytes.subarray(end + 1);
    if (end < 0) continue;
    for (const record of decodePath(bytes.subarray(0, end)).split('\0')) {
      const space = record.indexOf(' ');
      const kind = KINDS[record[0] as keyof typeof KINDS] ?? 'unseen';
      yield { kind, thread: Number(record.slice(1, space)), text: record.slice(space + 1) };
    }
  }
}
