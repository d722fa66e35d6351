import { rmSync } from 'node:fs';
import { tolerating } from '../core/errors.ts';
import { writeThroughDraft } from './atomic-write.ts';
import { inNewFolder, readText } from './files.ts';
import { isAlive, ownIdentity, type ProcessIdentity } from './processes.ts';
import { sleepSync, stopwatch } from './time.ts';

export interface LockHolder extends ProcessIdentity {
  purpose: string;
}

export type LockAttempt = { release: () => void } | { holder: LockHolder };

/**
 * A lock is a file that names its holder. A dead holder's lock is taken over at once.
 */
export function tryLock(path: string, purpose: string): LockAttempt {
  const { pid, started } = ownIdentity();
  for (;;) {
    if (createWhole(path, `${pid} ${started} ${purpose}`))
      return { release: () => rmSync(path, { force: true }) };
    const text = readText(path);
    if (text === undefined) continue;
    const holder = parseHolder(text);
    if (isAlive(holder)) return { holder };

    // Of several who find the same dead holder, only one may remove its lock.
    const takeover = tryLock(`${path}.takeover`, purpose);
    if ('holder' in takeover) return takeover;
    try {
      if (readText(path) === text) rmSync(path);
    } finally {
      takeover.release();
    }
  }
}

export function readLivingHolder(path: string): LockHolder | undefined {
  const text = readText(path);
  const holder = text === undefined ? undefined : parseHolder(text);
  return holder && isAlive(holder) ? holder : undefined;
}

const PATIENCE_MS = 30_000;
const PAUSE_MS = 5;

/** As `tryLock`, but it waits for a holder that keeps the lock for a moment only. */
export function awaitLock(
  path: string,
  purpose: string,
  isBrief: (holder: LockHolder) => boolean,
): LockAttempt {
  const waited = stopwatch();
  for (;;) {
    const attempt = tryLock(path, purpose);
    if ('release' in attempt || !isBrief(attempt.holder) || waited() > PATIENCE_MS) return attempt;
    sleepSync(PAUSE_MS);
  }
}

/** For a lock that all of its holders keep for a moment only. */
export function withBriefLock<T>(path: string, action: () => T): T {
  const attempt = awaitLock(path, 'brief', () => true);
  if ('holder' in attempt) throw new Error(`process ${attempt.holder.pid} does not let go of ${path}`);
  try {
    return action();
  } finally {
    attempt.release();
  }
}

/** False if the file exists. It appears with its text or not at all. */
function createWhole(path: string, text: string): boolean {
  return (
    tolerating(['EEXIST'], () => writeThroughDraft(inNewFolder(path), text, { exclusive: true }) ?? true) ??
    false
  );
}

/** Damaged text names a process that is not alive. */
function parseHolder(text: string): LockHolder {
  const [pid, started = '', ...purpose] = text.split(' ');
  return { pid: Number(pid), started, purpose: purpose.join(' ') };
}
