import { execFileSync } from 'node:child_process';

/** End-to-end tests run the built command, which must never be older than the source. */
export default function buildFirst() {
  execFileSync(process.execPath, ['scripts/build.js'], { stdio: 'inherit' });
}
