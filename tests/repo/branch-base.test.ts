import { expect, test } from 'vitest';
import { doubleProject, testsWith } from '../support/guarded.ts';

function branchWithCommittedSkip(defaultBranch = 'main') {
  const repo = doubleProject();
  repo.git('branch', '--move', defaultBranch);
  repo.git('switch', '--quiet', '--create', 'feature');
  repo.write(testsWith("test('doubles five'", "test.skip('doubles five'"));
  repo.commit();
  return repo;
}

test('a skip that is committed on a branch is seen, unless the base is HEAD', async () => {
  const repo = branchWithCommittedSkip();
  const { code, json } = await repo.run('check --json');
  expect([code, json.base_commit]).toEqual([3, repo.git('rev-parse', 'main')]);
  expect((await repo.run('check --base HEAD')).code).toBe(0);
});

test("the default branch is the remote's, whatever it is called", async () => {
  const repo = branchWithCommittedSkip('develop');
  expect((await repo.run('check')).code).toBe(0);
  repo.git('update-ref', 'refs/remotes/origin/develop', 'develop');
  repo.git('symbolic-ref', 'refs/remotes/origin/HEAD', 'refs/remotes/origin/develop');
  expect((await repo.run('check')).code).toBe(3);
});

test('commits of the default branch that the remote lacks are not the work of a branch', async () => {
  const repo = branchWithCommittedSkip();
  repo.git('update-ref', 'refs/remotes/origin/main', 'main');
  repo.git('branch', '--force', 'main', 'feature');
  repo.commit();
  expect((await repo.run('check --json')).json.base_commit).toBe(repo.git('rev-parse', 'main'));
});
