import { chmodSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { faulting, listingWrites } from '../support/faults.ts';
import { project } from '../support/project.ts';
import { answerReply, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { atTerminal } from '../support/terminal.ts';
import { verifyingUnit } from '../support/units.ts';

const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const GREEN = { ...WRONG_ANSWER_PROJECT, 'answer.txt': '42\n', 'b3ubot.yaml': JSON.stringify(CONFIG) };

test("an edit that git's filter hides is not overwritten", async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, '.gitattributes': 'answer.txt filter=quiet\n' });
  repo.git('config', 'filter.quiet.clean', 'grep -v result');
  // The script stands in for the person, and so must reach the workspace.
  repo.agent(`echo 42 > answer.txt; echo result >> '${repo.root}/answer.txt'`, { ...CONFIG, sandbox: 'off' });
  expect((await repo.run('verify --yes')).code).toBe(3);
  expect(repo.read('answer.txt')).toBe('0\nresult\n');
});

test('bytes that a filter replaces with as many others survive a repair', async () => {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    'answer.txt': '0\nrun N\n',
    '.gitattributes': 'answer.txt filter=quiet\n',
  });
  repo.git('config', 'filter.quiet.clean', "sed 's/run ./run N/'");
  repo.write({ 'answer.txt': '0\nrun 7\n' });
  repo.agent('sed s/^0/42/ answer.txt > new; mv new answer.txt', CONFIG);
  expect((await repo.run('verify --yes')).code).toBe(0);
  expect(repo.read('answer.txt')).toBe('42\nrun 7\n');
});

test('undo, and the command after a crash, give files and folders their modes back', async () => {
  const modes = { 'private/old.txt': 0o640, private: 0o750, empty: 0o700 };
  const [repo, crashed] = [1, 2].map(() => {
    const each = project({
      ...GREEN,
      ...WRONG_ANSWER_PROJECT,
      'private/old.txt': 'old\n',
      '.b3ubot-writing': 'mine\n',
    });
    mkdirSync(join(each.root, 'empty'));
    for (const [path, mode] of Object.entries(modes)) chmodSync(join(each.root, path), mode);
    each.script({
      'repair-1': { files: { 'answer.txt': '42\n', 'private/old.txt': null, 'empty/new': '' } },
    });
    return each;
  });
  const verify = 'verify --yes --provider mock';
  const { writes } = await listingWrites(repo, verify);
  expect(repo.has('private')).toBe(false);
  await repo.run('undo');
  const last = writes.findLastIndex((write) => write.endsWith('empty/new'));
  await crashed.run(verify, faulting(crashed, 'SIGKILL', last + 1));
  expect(crashed.has('private')).toBe(false);
  await crashed.run('status');

  for (const { root, read } of [repo, crashed]) {
    for (const [path, mode] of Object.entries(modes))
      expect(statSync(join(root, path)).mode & 0o777).toBe(mode);
    expect([readdirSync(join(root, 'empty')), read('.b3ubot-writing')]).toEqual([[], 'mine\n']);
  }
});

test("a data home in a person's folder neither replaces nor hides their files", async () => {
  const repo = project({ ...GREEN, 'a/.gitignore': '*.bak\n' });
  repo.write({ 'b/runs/mine.json': '{}\n' });
  await repo.run('check', { env: { B3UBOT_HOME: join(repo.root, 'b') } });
  expect(repo.git('status', '--short', '--untracked-files=all')).toBe('?? b/runs/mine.json');
  await repo.run('check', { env: { B3UBOT_HOME: join(repo.root, 'a') } });
  expect(repo.read('a/.gitignore')).toBe('*.bak\n');
});

test("a person's files beside a step are not overwritten", async () => {
  const mine = { 'steps/step.1.diff': 'my patch\n', 'steps/step.1.execution.dag': 'my graph\n' };
  const repo = await verifyingUnit(mine);
  repo.write(answerReply(42).files);
  await repo.run('verify --yes');
  expect(await repo.run('close')).toMatchObject({ code: 2, output: expect.stringContaining('step.1.diff') });
  expect(Object.keys(mine).map(repo.read)).toEqual(Object.values(mine));
});

test("a repair that takes the person's change out is theirs to approve, and --yes does not", async () => {
  const repo = project(GREEN);
  repo.write({ 'answer.txt': '43\n' });
  repo.script({ 'repair-1': answerReply(42), 'repair-2': answerReply(42) });
  const { code, output } = await repo.run('verify --yes --provider mock');
  expect([code, repo.read('answer.txt')]).toEqual([3, '43\n']);
  expect(output).toContain('counts as giving up');

  const terminal = atTerminal(repo, 'verify --provider mock');
  await terminal.shows('takes your own change out of answer.txt');
  await terminal.answer('Apply this?', 'y');
  expect([await terminal.exitCode(), repo.read('answer.txt')]).toEqual([0, '42\n']);
});

test("a worktree's evidence is moved out of it whole, and outlives it", async () => {
  const repo = project(GREEN);
  const cwd = join(repo.outside, 'side');
  const link = join(repo.root, '.git/worktrees/side/b3ubot');
  const rows = async (options) => (await repo.run('log --all --json', options)).json.rows.length;
  repo.git('worktree', 'add', '--quiet', cwd);
  await repo.run('verify --yes', { cwd });
  // Where the first release kept it.
  const home = realpathSync(link);
  rmSync(link);
  renameSync(home, link);

  expect([await rows({ cwd }), await rows()]).toEqual([1, 0]);
  // As after a crash between the move and the link.
  rmSync(link);
  expect((await repo.run('audit --json', { cwd })).json).toMatchObject({ rows: 1, flaws: [] });

  repo.git('worktree', 'remove', cwd);
  repo.git('worktree', 'add', '--quiet', cwd);
  expect([await rows({ cwd }), await rows()]).toEqual([0, 1]);
});
