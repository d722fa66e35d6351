import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { FOLDER } from '../folder.js';
import { run } from '../measure.js';
import { against, table } from '../table.js';

const TARGET_MS = 15;

export function sandbox() {
  const cwd = join(FOLDER, 'confined');
  const outfile = join(cwd, 'measure.cjs');
  mkdirSync(join(FOLDER, 'home'), { recursive: true });
  const entryPoints = [join(import.meta.dirname, '../confined-process.js')];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', logLevel: 'error' });
  const { bare, ...confined } = JSON.parse(run({ argv: [process.execPath, outfile], cwd }).output);
  return table(`What the sandbox adds to a process that takes ${bare.toFixed(1)} ms without it`, [
    ['', 'Milliseconds'],
    ...Object.entries(confined).map(([name, ms]) => [name, against(ms - bare, TARGET_MS)]),
  ]);
}
