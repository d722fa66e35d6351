import { linkSync, rmSync, writeFileSync } from 'node:fs';
import { errorCode } from './errors.ts';
import { inNewFolder, readText } from './files.ts';
import { type Identity, isAlive, ownIdentity } from './identity.ts';

export interface Holder extends Identity {
  purpose: string;
}

export type Attempt = { release: () => void } | { holder: Holder };

/**
 * A lock is a file that names its holder. A dead holder's lock is taken over at once.
 */
export function tryLock(path: string, purpose: string): Attempt {
  const { pid, started } = ownIdentity();
  for (;;) {
    if (createWhole(path, `${pid} ${started} ${purpose}`))
      return { release: () => rmSync(path, { force: true }) };
    const holder = holderOf(path);
    if (!holder) continue;
    if (isAlive(holder)) return { holder };

    // Of several who find the same dead holder, only one may remove its lock.
    const takeover = tryLock(`${path}.after-${holder.pid}`, purpose);
    if ('holder' in takeover) return takeover;
    const still = holderOf(path);
    if (still?.pid === holder.pid && still.started === holder.started) rmSync(path);
    takeover.release();
  }
}

const PATIENCE_MS = 30_000;
const PAUSE_MS = 5;

/** Waits for a lock that its holders keep for a moment only. */
export function withBriefLock<T>(path: string, action: () => T): T {
  for (let waited = 0; ; waited += PAUSE_MS) {
    const attempt = tryLock(path, 'brief');
    if ('release' in attempt) {
      try {
        return action();
      } finally {
        attempt.release();
      }
    }
    if (waited > PATIENCE_MS) throw new Error(`process ${attempt.holder.pid} does not let go of ${path}`);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
}

/** False if the file exists. It appears with its text or not at all. */
function createWhole(path: string, text: string): boolean {
  const draft = inNewFolder(`${path}.${process.pid}`);
  try {
    writeFileSync(draft, text);
    linkSync(draft, path);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function holderOf(path: string): Holder | undefined {
  const target = readText(path);
  if (target === undefined) return undefined;
  const [pid, started = '', ...purpose] = target.split(' ');
  return { pid: Number(pid), started, purpose: purpose.join(' ') };
}
