import { expect } from 'vitest';
import { verdicts } from './project.ts';
/**
 * Takes a project with no config through a bug, and then through a skip of the test that shows it.
 * Each edit is `[path, find, replace]`. Gives the failure that the bug caused.
 */
export async function expectGuarded(repo, { gate, id, bug, skip }) {
  repo.edit(...bug);
  const red = await repo.run('check --json');
  expect(verdicts(red), red.output).toEqual({ [gate]: 'fail' });
  const { failures, tests } = red.json.gates[0];
  expect([failures.map((failure) => failure.id), tests.passed]).toEqual([[id], 1]);

  repo.edit(...skip);
  const hidden = await repo.run('check --json');
  expect(hidden.json.gates, hidden.output).toMatchObject([
    { verdict: 'weakened', weakened: [{ id, cause: 'skipped' }] },
  ]);
  return failures[0];
}
