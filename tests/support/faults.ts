import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const PRELOAD = join(import.meta.dirname, 'fault-preload.cjs');

/** Options for `run` that bring on `fault` (SIGKILL, ENOSPC or EROFS) at the command's write number `at`. */
export function faulting(repo, fault, at, log) {
  const plan = JSON.stringify({ root: repo.root, fault, at, log });
  return { env: { NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)}`, TEST_FAULT: plan } };
}

/** Runs a command undisturbed, and also gives the writes at which `fault` could have struck. */
export async function listingWrites(repo, words, fault = 'SIGKILL') {
  const log = join(repo.outside, 'writes');
  rmSync(log, { force: true });
  const started = performance.now();
  const result = await repo.run(words, faulting(repo, fault, Number.MAX_SAFE_INTEGER, log));
  return {
    ...result,
    ms: performance.now() - started,
    writes: readFileSync(log, 'utf8').trimEnd().split('\n'),
  };
}

/** Waits for a file to hold a whole line, and gives that line. */
export async function lineIn(path) {
  while (!existsSync(path) || !readFileSync(path, 'utf8').endsWith('\n')) await sleep(20);
  return readFileSync(path, 'utf8').trim();
}

/** A gate that, while `hold` exists beside the project, waits on a child and notes both ids in `pids`. */
export function holdingGate({ outside }) {
  return `#!/bin/sh
if [ -e '${outside}/hold' ]; then sleep 600 & echo $$ $! > '${outside}/pids'; wait; fi
grep -qx 42 answer.txt
`;
}
