import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE } from '../support/samples.ts';
import { inShell } from '../support/shell.ts';

const GREEN = { ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE };
const BROKEN = { 'double.js': doubleSource('n + 2') };
const MENDED = { 'double.js': doubleSource('n + n') };

test('the index is judged, whatever the working tree holds, and neither is touched', async () => {
  const repo = project(GREEN);
  repo.write(BROKEN);
  repo.git('add', '--all');
  repo.write(MENDED);
  const state = () => [repo.read('.git/index'), repo.read('double.js')];
  const before = state();
  const red = await repo.run('check --staged --json');
  expect(red.code).toBe(1);
  expect(state()).toEqual(before);
  expect(red.json.next).toContain('check --staged');
  expect((await repo.run('check')).code).toBe(0);

  repo.git('add', '--all');
  repo.write(BROKEN);
  const green = await repo.run('check --staged --json');
  expect([green.code, green.json.tree]).toEqual([0, repo.git('write-tree')]);
});

test('a file that was never added is missed, and a skipped test needs a person', async () => {
  const repo = project(GREEN);
  repo.write({
    'two.js': 'export default 2;\n',
    'double.js': `import two from './two.js';\n${doubleSource('n * two')}`,
  });
  repo.git('add', 'double.js');
  repo.git('add', '--intent-to-add', 'two.js');
  expect((await repo.run('check --staged')).code).toBe(1);

  repo.edit('double.test.js', "test('doubles five'", "test.skip('doubles five'");
  repo.git('add', '--all');
  repo.write({ 'double.test.js': GREEN['double.test.js'] });
  const held = await repo.run('check --staged --json');
  expect(verdicts(held)).toEqual({ node_test: 'weakened' });
  expect(held.json.next).toContain('b3ubot accept --staged && b3ubot check --staged');
  await repo.run('accept --staged');
  expect((await repo.run('check --staged')).code).toBe(0);
});

test('as a pre-commit hook it judges what each kind of commit would hold', async () => {
  const repo = project(GREEN);
  repo.write({
    '.git/hooks/pre-commit': '#!/bin/sh\nexec b3ubot check --staged\n',
    ...BROKEN,
    'notes.txt': 'a\n',
  });
  const commits = async (script) => (await inShell(repo, `chmod +x .git/hooks/*; ${script}`)).code === 0;
  expect(await commits('git commit -a -m all')).toBe(false);
  expect(await commits('git add --all; git commit -m plain')).toBe(false);
  expect(await commits('git commit -m only notes.txt')).toBe(true);
  repo.write(MENDED);
  expect(await commits('git commit -a -m all')).toBe(true);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('an index with conflicts, or none, is refused', async () => {
  const repo = project(GREEN);
  await inShell(
    repo,
    'git switch -qc other; echo 1 > a; git add a; git commit -m a; git switch -q main; echo 2 > a; git add a; git commit -m a; git merge other',
  );
  expect((await repo.run('check --staged --json')).json).toMatchObject({
    outcome: 'refused',
    message: 'the index has conflicts, in a',
  });
  expect((await project(GREEN, { repository: false }).run('check --staged')).code).toBe(2);
});
