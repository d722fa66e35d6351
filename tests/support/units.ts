import { expect } from 'vitest';
import { project } from './project.ts';
import { stepWith, WRONG_ANSWER_PROJECT } from './samples.ts';

/** The ANSWER project with unit U1 ratified, and red. */
export async function ratifiedUnit(files = {}) {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']), ...files });
  expect((await repo.run('ratify --yes')).code).toBe(0);
  return repo;
}

/** That unit in VERIFYING, after a change by hand that leaves it red. */
export async function verifyingUnit(files = {}) {
  const repo = await ratifiedUnit(files);
  repo.write({ 'answer.txt': '1\n' });
  expect((await repo.run('execute --adopt --yes')).code).toBe(0);
  return repo;
}
