import { expect } from 'vitest';
import { project } from './project.ts';
import { ANSWER, stepWith } from './samples.ts';

/** The ANSWER project with unit U1 ratified, and red. */
export async function ratifiedUnit(files = {}) {
  const p = project({ ...ANSWER, ...stepWith(['[T2:gate.sh]']), ...files });
  expect((await p.run('ratify --yes')).code).toBe(0);
  return p;
}

/** That unit in VERIFYING, after a change by hand that leaves it red. */
export async function verifyingUnit(files = {}) {
  const p = await ratifiedUnit(files);
  p.write({ 'answer.txt': '1\n' });
  expect((await p.run('execute --adopt --yes')).code).toBe(0);
  return p;
}
