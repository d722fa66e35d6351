import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../folder.js';
import { b3ubot, run } from '../measure.js';
import { dirtyRepository, edit } from '../repositories.js';
import { against, table } from '../table.js';

const TARGET_MB = 120;
const PRELOAD = ['--require', join(import.meta.dirname, '../peak-memory.cjs')];

export function memory() {
  const cwd = dirtyRepository(100_000);
  const peakOf = (words, more) => {
    const { output } = run({ cwd, argv: b3ubot(words, PRELOAD), ...more });
    return against(Number(/^peak: (\d+) KB$/m.exec(output)[1]) / 1024, TARGET_MB, 0);
  };
  const rows = [
    ['The first `check`', peakOf('check')],
    ['`check`, nothing changed', peakOf('check')],
    ['`check` after an edit', peakOf('check', { before: () => edit(cwd) })],
    ['`verify --yes`', peakOf('verify --yes')],
  ];
  try {
    writeFiles(cwd, { 'tests/new.txt': '' });
    rows.push(['`check` with a replay in a scratch copy', peakOf('check', { says: /replayed/ })]);
    rmSync(join(cwd, 'b3ubot.yaml'));
    writeFiles(cwd, { 'ruff.toml': '' });
    rows.push(['`gates`, detected with no config', peakOf('gates', { says: /ruff/ })]);
  } finally {
    run({ cwd, argv: ['git', 'checkout', 'b3ubot.yaml'] });
    rmSync(join(cwd, 'ruff.toml'), { force: true });
    rmSync(join(cwd, 'tests'), { recursive: true });
  }
  return table('Peak memory of b3ubot at 100,000 files', [['', 'MB'], ...rows]);
}
