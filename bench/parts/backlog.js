import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../folder.js';
import { b3ubot, run } from '../measure.js';
import { dirtyRepository } from '../repositories.js';
import { against, table } from '../table.js';

const TARGET_SPEED_UP = 3;
const TARGET_SECONDS = 2;

/** Each unit has its step, so it makes one call, which writes a file of its own after `seconds`. */
function secondsFor({ files, units, parallel = 1, seconds = 0 }) {
  const cwd = dirtyRepository(files, `backlog-${files}`, {});
  const script = `sleep ${seconds}; echo done > "$(sed -n 's/^UoW: //p').txt"`;
  const config = {
    allow: ['true'],
    checks: { gate: { tier: 'T1', run: ['true'] } },
    provider: 'scripted',
    providers: { scripted: { command: ['sh', '-c', script] } },
  };
  const steps = Array.from({ length: units }, (_, index) => [
    `steps/step.${index + 1}.txt`,
    `a file\nUoW: U${index + 1}\nProof: none\n## Verification gates\nG1 It holds. [T1:gate]\n`,
  ]);
  rmSync(join(cwd, 'steps'), { recursive: true, force: true });
  writeFiles(cwd, { 'b3ubot.yaml': config, ...Object.fromEntries(steps) });
  run({ cwd, argv: ['git', 'update-ref', '-d', 'refs/heads/night'] });
  const argv = b3ubot(`run --all --onto night --parallel ${parallel} --yes`);
  return run({ cwd, argv, says: new RegExp(`${units} landed`) }).ms / 1000;
}

export function backlog() {
  const [one, four] = [1, 4].map((parallel) => secondsFor({ files: 20, units: 20, parallel, seconds: 10 }));
  const each = (files, units) => against(secondsFor({ files, units }) / units, TARGET_SECONDS);
  const verdict = one / four >= TARGET_SPEED_UP ? 'target' : 'MISSES';
  return table('A backlog', [
    ['', 'Seconds'],
    ['20 units of 10 s, `--parallel 1`', against(one)],
    [
      'The same, `--parallel 4`',
      `${against(four)}: ${(one / four).toFixed(1)} times sooner (${verdict} ${TARGET_SPEED_UP})`,
    ],
    ['Own cost of a unit: 10,000 files, 20 queued', each(10_000, 20)],
    ['Own cost of a unit: 10,000 files, 200 queued', each(10_000, 200)],
  ]);
}
