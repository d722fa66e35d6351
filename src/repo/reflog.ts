import { join } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { readStats } from '../os/files.ts';
import { readRange } from '../os/lines.ts';

/** One move of a checkout's `HEAD`. */
export interface HeadMove {
  /** Absent where the checkout or its first commit was made. */
  from?: string;
  to: string;
  /** In whole seconds, as git keeps it. */
  second: number;
  /** As `commit (amend)` or `pull --rebase (pick)`. */
  action: string;
  subject: string;
}

/** A moment in a checkout's history. */
export interface HeadPosition {
  at: number;
  head?: string;
  /** The size of the reflog, which tells apart the moves of one second. */
  reflog?: number;
}

const LINE = /^([\da-f]{40,64}) ([\da-f]{40,64}) .*?> (\d+) [+-]\d+(?:\t(.*?)(?:: (.*))?)?$/gm;

function reflogFile(gitDir: string): string {
  return join(gitDir, 'logs', 'HEAD');
}

export function readReflogSize(gitDir: string | undefined): number | undefined {
  return gitDir === undefined ? undefined : (readStats(reflogFile(gitDir))?.size ?? 0);
}

/** Oldest first. There are none where git keeps no reflog, or keeps it in a reftable. */
export function readReflog(
  gitDir: string | undefined,
  start = 0,
  end = readReflogSize(gitDir) ?? 0,
): HeadMove[] {
  if (gitDir === undefined || end <= start) return [];
  const text = tolerating(['ENOENT'], () => readRange(reflogFile(gitDir), start, end).toString()) ?? '';
  return [...text.matchAll(LINE)].map(([, from = '', to = '', second, action = '', subject = '']) => ({
    ...{ to, action, subject, second: Number(second) },
    from: /^0+$/.test(from) ? undefined : from,
  }));
}

export function isSince({ second }: HeadMove, moment: number): boolean {
  return second >= Math.floor(moment / 1000);
}

/** How `HEAD` got from one position to another. Where the reflog does not say, it is one move. */
export function readHeadMoves(gitDir: string | undefined, from: HeadPosition, to: HeadPosition): HeadMove[] {
  if (from.head === to.head && from.reflog === to.reflog) return [];
  const exact = from.reflog === undefined ? [] : readReflog(gitDir, from.reflog, to.reflog);
  if (exact[0] && exact[0].from === from.head) return exact;
  // `git gc` rewrites the file.
  const recent = readReflog(gitDir, 0, to.reflog).filter((move) => isSince(move, from.at));
  const first = recent.findIndex((move) => move.from === from.head);
  if (first >= 0) return recent.slice(first);
  return to.head ? [{ from: from.head, to: to.head, second: 0, action: 'checkout', subject: '' }] : [];
}
