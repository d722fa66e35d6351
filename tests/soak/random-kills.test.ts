import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { signalGroup } from '../../src/os/exec.ts';
import { PLANNED } from '../support/arcs.ts';
import { rehearse } from '../support/sweep.ts';

const KILLS = Number(process.env.KILLS ?? 200);

/** Every moment of the whole arc is as likely as any other. */
function randomMoment(stages) {
  let ms = Math.random() * stages.reduce((total, stage) => total + stage.ms, 0);
  for (const stage of stages) {
    if (ms < stage.ms) return { stage, ms };
    ms -= stage.ms;
  }
  return randomMoment(stages);
}

test(`${KILLS} kills at random moments of ${PLANNED.name}`, async () => {
  const stages = await rehearse(PLANNED);
  const tally = {};
  for (let kills = 0; kills < KILLS; ) {
    const { stage, ms } = randomMoment(stages);
    stage.rewind();
    const started = performance.now();
    const command = stage.repo.start(stage.words, { detached: true });
    await Promise.race([sleep(ms), command]);
    // Every other kill takes a running git with it.
    if (kills % 2 === 0) command.kill('SIGKILL');
    else signalGroup(command.pid, 'SIGKILL');
    if ((await command).signal !== 'SIGKILL') {
      stage.ms = performance.now() - started;
      continue;
    }
    await stage.recover(`${stage.words}, killed after ${Math.round(ms)} ms`);
    tally[stage.words] = (tally[stage.words] ?? 0) + 1;
    if (++kills % 20 === 0 || kills === KILLS) console.log(`${kills} kills`, tally);
  }
});
