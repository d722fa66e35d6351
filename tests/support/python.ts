import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { observeIn } from './observe.ts';

const cache = mkdtempSync(join(tmpdir(), 'b3-test-'));
afterAll(() => rmSync(cache, { recursive: true, force: true }));

/** Like `observeIn`, with a cache that is kept between runs, as a real pass has. */
export function observePython(root, adapter, settings = {}, job = {}) {
  return observeIn(root, adapter, settings, { cache, ...job });
}

export function byId(observation) {
  return Object.fromEntries(observation.report.tests.map((test) => [test.id, test]));
}

/** Makes `.venv` in the folder, and gives its interpreter. */
export function makeVirtualenv(folder, ...flags) {
  execFileSync('python3', ['-m', 'venv', '--without-pip', ...flags, '.venv'], { cwd: folder });
  return join(folder, '.venv/bin/python');
}
