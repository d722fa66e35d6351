import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const PACKAGE_ROOT = join(import.meta.dirname, '..', '..');

/** A new folder that is removed when the running test ends. */
export function temporaryFolder(files = {}, parent = tmpdir()) {
  const folder = realpathSync(mkdtempSync(join(parent, 'b3-test-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

/** `null` deletes a file. One that starts with `#!` is made executable. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    if (content === null) {
      rmSync(path, { recursive: true });
      continue;
    }
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}
