import { expect, test } from 'vitest';
import { PLANNED } from '../support/arcs.ts';
import { sweepBacklog } from '../support/backlog.ts';
import { sweep } from '../support/sweep.ts';

const PATIENT = { timeout: 900_000 };

test(
  'killed at each of its durable writes in turn, an arc ends as an undisturbed one does',
  PATIENT,
  async () => {
    expect(await sweep(PLANNED, 'SIGKILL')).toBeGreaterThan(80);
  },
);

test('so it does when the disk fills up inside a proposal, a log or the ledger', PATIENT, async () => {
  const isChosen = (write) => /new\/|landed\.jsonl|end_to_end\.md/.test(write);
  expect(await sweep(PLANNED, 'ENOSPC', isChosen)).toBe(3);
});

test(
  'a backlog that is killed as it lands goes on, and nothing lands or is paid for twice',
  PATIENT,
  async () => {
    // Before and after the branch first moves, once the conflict's repair has come, and inside the last close.
    const choose = (writes) => {
      const at = (pattern) => writes.flatMap((write, index) => (pattern.test(write) ? index : []));
      return [...at(/run\.json$/).slice(1, 3), at(/runs\//).at(-1) + 1, at(/landed\.jsonl$/).at(-1)];
    };
    expect(await sweepBacklog(choose)).toBe(4);
  },
);
