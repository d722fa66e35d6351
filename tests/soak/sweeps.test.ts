import { expect, test } from 'vitest';
import { ADOPTED, FULLY_REVIEWED, PLANNED, REJECTED_ONCE } from '../support/arcs.ts';
import { sweepBacklog } from '../support/backlog.ts';
import { sweep } from '../support/sweep.ts';

async function reported(annotate, sweeping) {
  const strikes = await sweeping;
  await annotate(`${strikes} faults`);
  expect(strikes).toBeGreaterThan(0);
}

test(`a kill at each write of ${ADOPTED.name}`, ({ annotate }) =>
  reported(annotate, sweep(ADOPTED, 'SIGKILL')));

for (const arc of [REJECTED_ONCE, FULLY_REVIEWED]) {
  test(`a kill at each write of verify, in ${arc.name}`, ({ annotate }) => {
    const isChosen = (_, words) => words.startsWith('verify');
    return reported(annotate, sweep(arc, 'SIGKILL', isChosen));
  });
}

test(`a full disk at the writes of ${PLANNED.name}`, ({ annotate }) => {
  // Most writes are to these few files, again and again.
  const REPEATED = /trail\.jsonl|\/cache\/|\.dag\.|writer\.lock/;
  let repeats = 0;
  const isChosen = (write) => !REPEATED.test(write) || repeats++ % 20 === 0;
  return reported(annotate, sweep(PLANNED, 'ENOSPC', isChosen));
});

test('a kill at each write of a backlog with a conflict', ({ annotate }) =>
  reported(
    annotate,
    sweepBacklog((writes) => writes.keys()),
  ));
