import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { b3ubot, race, run } from '../measure.js';
import { dirtyRepository } from '../repositories.js';
import { against, table } from '../table.js';

const ROWS = 100_000;
const TARGET = 1.1;
const COMMANDS = ['check', 'check --no-cache', 'status', 'log --limit 2'];

export function history() {
  const [young, old] = ['young', 'old'].map((name) => dirtyRepository(20, name));
  for (const cwd of [young, old]) run({ cwd, argv: b3ubot('check') });
  for (const log of ['verifications', 'trail']) lengthen(join(old, `.git/b3ubot/${log}.jsonl`));

  const rows = COMMANDS.map((words) => {
    const argv = b3ubot(words);
    const { few, many } = race({ few: { argv, cwd: young }, many: { argv, cwd: old } }, { rounds: 81 });
    return [`\`${words}\``, few.toFixed(0), many.toFixed(0), against(many / few, TARGET, 2)];
  });
  return table('History', [['', 'One pass, ms', '100,000 rows in each log, ms', 'Ratio'], ...rows]);
}

function lengthen(log) {
  const lines = readFileSync(log, 'utf8').trimEnd().split('\n');
  writeFileSync(log, Array.from({ length: ROWS }, (_, row) => `${lines[row % lines.length]}\n`).join(''));
}
