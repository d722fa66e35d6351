import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { ratifiedUnit } from '../support/units.ts';

const GATE = {
  'gate.sh': '#!/bin/sh\n',
  'b3ubot.yaml': 'checks: { gate: { tier: T2, run: [./gate.sh] } }\n',
};

test('a number is not used again in another worktree, nor on a branch of another clone', async () => {
  const repo = project(GATE);
  const other = join(repo.outside, 'other');
  repo.git('switch', '--quiet', '--create', 'theirs');
  repo.write({ 'steps/step.7.txt': 'step.7.txt -- theirs\n' });
  repo.commit();
  repo.git('switch', '--quiet', 'main');
  repo.git('update-ref', 'refs/remotes/origin/theirs', 'theirs');
  repo.git('branch', '-D', 'theirs');
  repo.git('worktree', 'add', '--quiet', '-b', 'other', other);

  await Promise.all([repo.run('draft -m one'), repo.run('draft -m two', { cwd: other })]);
  const steps = [repo.root, other].flatMap((root) => readdirSync(join(root, 'steps')));
  expect(steps.sort()).toEqual(['step.8.txt', 'step.9.txt']);
});

test('a unit follows a new or renamed branch, and stays off one that lacks its commits', async () => {
  const repo = await ratifiedUnit();
  repo.commit();
  repo.git('switch', '--quiet', '--create', 'feature');
  repo.write({ 'answer.txt': '42\n' });
  expect((await repo.run('execute --adopt --yes')).code).toBe(0);
  repo.commit();
  repo.git('branch', '--move', 'renamed');
  expect((await repo.run('status --json')).json).toMatchObject({ state: 'VERIFYING', elsewhere: [] });

  repo.git('switch', '--quiet', 'main');
  const { json, stderr } = await repo.run('status --json');
  expect(json).toMatchObject({ state: null, elsewhere: [{ unit: 'U1', branch: 'renamed' }] });
  expect(stderr).toContain('U1  VERIFYING  on renamed');
});

test('two branches that each closed a unit merge, and the ledger catches up', async () => {
  const rows = ['A', 'B', 'C'].map((id) => `| ${id} | write ${id} | DRAFTING |\n`).join('');
  const repo = project({ ...GATE, 'end_to_end.md': `| Unit | Goal | State |\n| - | - | - |\n${rows}` });
  async function finish(id, number) {
    await repo.run(`draft ${id}`);
    repo.edit(`steps/step.${number}.txt`, 'UoW:', 'Proof: none\nUoW:');
    await repo.run(`ratify ${id} --yes`);
    repo.write({ [`${id}.txt`]: id });
    const { code, output } = await repo.run(`run ${id} --adopt --yes`);
    expect(code, output).toBe(0);
    repo.commit();
  }
  for (const [index, id] of ['A', 'B'].entries()) {
    repo.git('switch', '--quiet', '--create', id, 'main');
    await finish(id, index + 1);
  }
  repo.git('switch', '--quiet', 'main');
  for (const id of ['A', 'B']) repo.git('merge', '--quiet', '--no-edit', id);

  const { json } = await repo.run('ledger list --json');
  expect(json.rows.map(({ state }) => state)).toEqual(['CLOSED', 'CLOSED', 'DRAFTING']);
  await finish('C', 3);
  expect(repo.read('end_to_end.md').match(/CLOSED/g)).toHaveLength(3);
});
