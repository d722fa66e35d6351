import { expect, test } from 'vitest';
import { PLANNED } from '../support/arcs.ts';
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
