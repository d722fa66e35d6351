import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DOUBLES_FIVE_LINE } from '../support/guarded.ts';
import { addColleague, answered, conversationIn, held, letGo } from '../support/hooks.ts';
import { project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, FIXED_DOUBLE } from '../support/samples.ts';
import { ratifiedUnit } from '../support/units.ts';

const WRONG = { 'answer.txt': '7\n' };
const BROKEN = held(/the answer is 7/);
const GREEN = letGo(/^b3ubot: green/);

test.each(['--rebase', '--no-rebase'])(
  "a colleague's removal of a test moves the base through pull %s",
  async (flag) => {
    const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
    addColleague(repo).pushes({
      'double.test.js': repo.read('double.test.js').replace(DOUBLES_FIVE_LINE, ''),
    });
    const agent = conversationIn(repo);
    await agent.prompt();
    await agent.run(`echo more > notes.txt && git add -A && git commit -qm work && git pull -q ${flag}`);
    expect(await agent.stop()).toEqual(GREEN);
  },
);

test('a commit that comes back from a removed worktree is still the work of the agent', async () => {
  const repo = project(answered());
  const task = join(repo.outside, 'task');
  const agent = conversationIn(repo);
  await agent.prompt();
  await agent.run(`git worktree add -q ${task} && (cd ${task} && echo 7 > answer.txt && git commit -qam work) &&
    git merge -q task && git worktree remove ${task} && git branch -qd task`);
  expect(await agent.stop()).toEqual(BROKEN);
});

test('the person hears of commits on a branch that the agent has left', async () => {
  const repo = project(answered());
  const agent = conversationIn(repo);
  await agent.prompt();
  await agent.run('git switch -qc task && echo 7 > answer.txt && git commit -qam work && git switch -q main');
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED.*commits on task/));
});

test('work in an ignored repository inside the project is judged, from whichever folder the agent stops', async () => {
  const repo = project({ ...answered(), '.gitignore': 'inner\n' });
  repo.git('clone', '--quiet', '.', 'inner');
  const inner = join(repo.root, 'inner');
  const agent = conversationIn(repo);
  await agent.prompt();
  await agent.write(WRONG, inner);
  expect(await agent.stop()).toEqual(held(/the answer is 7.*inner/s));
  await agent.write({ 'answer.txt': '42\n' }, inner);
  await agent.write(WRONG);
  expect(await agent.stop({ cwd: inner })).toEqual(BROKEN);
});

test("the person's edits between two turns are not the agent's, though its last turn was unverified", async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'double.js': BUGGY_DOUBLE_PROJECT['double.js'] });
  await agent.stop();
  await agent.stop();
  repo.edit('double.test.js', /test\('doubles two'.*\n/, '');
  await agent.prompt();
  repo.write(FIXED_DOUBLE);
  expect(await agent.stop()).toEqual(GREEN);
});

test('a background task is waited for and its notice pins nothing, but a server is not waited for', async () => {
  const repo = project(answered());
  const agent = conversationIn(repo);
  const running = (task) => ({ background_tasks: [{ id: '1', status: 'running', ...task }] });
  await agent.prompt();
  repo.write(WRONG);
  expect(await agent.stop(running({ type: 'subagent' }))).toEqual(
    letGo(/when its background task has ended/),
  );
  expect(repo.rows()).toEqual([]);
  await agent.prompt('<task-notification><status>completed</status></task-notification>');
  expect(await agent.stop(running({ type: 'shell', command: 'npm run dev' }))).toEqual(BROKEN);
});

test('an edit to an installed package is no way to green, and an install is', async () => {
  const repo = project({ ...answered(), '.gitignore': 'node_modules\n' });
  repo.write({
    'node_modules/numbers/index.js': 'one\n',
    'vendor/package.json': '{ "name": "numbers", "version": "2.0.0" }',
    'vendor/index.js': 'two\n',
    'package.json': '{}',
  });
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'notes.txt': 'more\n', 'node_modules/numbers/index.js': 'patched\n' });
  expect(await agent.stop()).toEqual(held(/installed packages.*numbers\/index.js/s));
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED.*edited installed packages/));
  await agent.prompt();
  await agent.run('rm -r node_modules && npm install --offline --no-audit --install-links ./vendor');
  expect(await agent.stop()).toEqual(GREEN);
});

test("the hook's green verifies an open unit, again after more work, and the unit closes", async () => {
  const repo = await ratifiedUnit();
  const agent = conversationIn(repo);
  for (const files of [{ 'answer.txt': '42\n' }, { 'notes.txt': 'more\n' }]) {
    await agent.prompt();
    repo.write(files);
    expect(await agent.stop()).toEqual(letGo(/green.*U1 is verified/));
  }
  repo.commit();
  expect(await agent.ask('git push')).toEqual({});
  for (const command of ['close', 'audit']) expect(await repo.run(command)).toMatchObject({ code: 0 });
});

test('with hook.push: verified, no edit to the config lets an unverified tree be pushed', async () => {
  const repo = project(answered({ hook: { push: 'verified' } }));
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write(answered());
  repo.commit();
  expect(JSON.stringify(await agent.ask('git push'))).toMatch(/deny.*not verified/);
  repo.git('revert', '--no-edit', 'HEAD');
  await agent.run('echo more > notes.txt && git add -A && git commit -qm work');
  expect(await agent.stop()).toEqual(GREEN);
  expect(await agent.ask('git push')).toEqual({});
});
