import { expect, test } from 'vitest';
import { doubler, testsWith } from '../support/guarded.ts';

function branchWithCommittedSkip(defaultBranch = 'main') {
  const p = doubler();
  p.git('branch', '--move', defaultBranch);
  p.git('switch', '--quiet', '--create', 'feature');
  p.write(testsWith("test('doubles five'", "test.skip('doubles five'"));
  p.commit();
  return p;
}

test('a skip that is committed on a branch is seen, unless the base is HEAD', async () => {
  const p = branchWithCommittedSkip();
  const { code, json } = await p.run('check --json');
  expect([code, json.base_commit]).toEqual([3, p.git('rev-parse', 'main')]);
  expect((await p.run('check --base HEAD')).code).toBe(0);
});

test("the default branch is the remote's, whatever it is called", async () => {
  const p = branchWithCommittedSkip('develop');
  expect((await p.run('check')).code).toBe(0);
  p.git('update-ref', 'refs/remotes/origin/develop', 'develop');
  p.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/develop');
  expect((await p.run('check')).code).toBe(3);
});

test('commits of the default branch that the remote lacks are not the work of a branch', async () => {
  const p = branchWithCommittedSkip();
  p.git('update-ref', 'refs/remotes/origin/main', 'main');
  p.git('branch', '--force', 'main', 'feature');
  p.commit();
  expect((await p.run('check --json')).json.base_commit).toBe(p.git('rev-parse', 'main'));
});
