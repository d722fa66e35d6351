import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export const FOLDER = join(tmpdir(), 'b3ubot-bench');

/** A folder that `make` fills once. One that was left half made is made again. */
export function keptFolder(name, make) {
  const folder = join(FOLDER, name);
  const mark = `${folder}.ready`;
  if (existsSync(mark) && existsSync(folder)) return folder;
  console.error(`(making ${name})`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  make(folder);
  writeFileSync(mark, '');
  return folder;
}

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content));
  }
}
