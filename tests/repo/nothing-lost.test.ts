import { chmodSync, mkdirSync, readdirSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { faulting, listingWrites } from '../support/faults.ts';
import { project } from '../support/project.ts';
import { ANSWER, answering } from '../support/samples.ts';
import { atTerminal } from '../support/terminal.ts';
import { verifyingUnit } from '../support/units.ts';

const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const GREEN = { ...ANSWER, 'answer.txt': '42\n', 'b3ubot.yaml': JSON.stringify(CONFIG) };

test("an edit that git's filter hides is not overwritten", async () => {
  const p = project({ ...ANSWER, '.gitattributes': 'answer.txt filter=quiet\n' });
  p.git('config', 'filter.quiet.clean', 'grep -v result');
  p.agent(`echo 42 > answer.txt; echo result >> '${p.root}/answer.txt'`, CONFIG);
  expect((await p.run('verify --yes')).code).toBe(3);
  expect(p.read('answer.txt')).toBe('0\nresult\n');
});

test('bytes that a filter replaces with as many others survive a repair', async () => {
  const p = project({ ...ANSWER, 'answer.txt': '0\nrun N\n', '.gitattributes': 'answer.txt filter=quiet\n' });
  p.git('config', 'filter.quiet.clean', "sed 's/run ./run N/'");
  p.write({ 'answer.txt': '0\nrun 7\n' });
  p.agent('sed s/^0/42/ answer.txt > new; mv new answer.txt', CONFIG);
  expect((await p.run('verify --yes')).code).toBe(0);
  expect(p.read('answer.txt')).toBe('42\nrun 7\n');
});

test('undo, and the command after a crash, give files and folders their modes back', async () => {
  const modes = { 'private/old.txt': 0o640, private: 0o750, empty: 0o700 };
  const [p, crashed] = [1, 2].map(() => {
    const each = project({ ...GREEN, ...ANSWER, 'private/old.txt': 'old\n', '.b3ubot-writing': 'mine\n' });
    mkdirSync(join(each.root, 'empty'));
    for (const [path, mode] of Object.entries(modes)) chmodSync(join(each.root, path), mode);
    each.script({
      'repair-1': { files: { 'answer.txt': '42\n', 'private/old.txt': null, 'empty/new': '' } },
    });
    return each;
  });
  const verify = 'verify --yes --provider mock';
  const { writes } = await listingWrites(p, verify);
  expect(p.has('private')).toBe(false);
  await p.run('undo');
  const last = writes.findLastIndex((write) => write.endsWith('empty/new'));
  await crashed.run(verify, faulting(crashed, 'SIGKILL', last + 1));
  expect(crashed.has('private')).toBe(false);
  await crashed.run('status');

  for (const { root, read } of [p, crashed]) {
    for (const [path, mode] of Object.entries(modes))
      expect(statSync(join(root, path)).mode & 0o777).toBe(mode);
    expect([readdirSync(join(root, 'empty')), read('.b3ubot-writing')]).toEqual([[], 'mine\n']);
  }
});

test("a data home in a person's folder neither replaces nor hides their files", async () => {
  const p = project({ ...GREEN, 'a/.gitignore': '*.bak\n' });
  p.write({ 'b/runs/mine.json': '{}\n' });
  await p.run('check', { env: { B3UBOT_HOME: join(p.root, 'b') } });
  expect(p.git('status', '--short', '--untracked-files=all')).toBe('?? b/runs/mine.json');
  await p.run('check', { env: { B3UBOT_HOME: join(p.root, 'a') } });
  expect(p.read('a/.gitignore')).toBe('*.bak\n');
});

test("a person's files beside a step are not overwritten", async () => {
  const mine = { 'steps/step.1.diff': 'my patch\n', 'steps/step.1.execution.dag': 'my graph\n' };
  const p = await verifyingUnit(mine);
  p.write(answering(42).files);
  await p.run('verify --yes');
  expect(await p.run('close')).toMatchObject({ code: 2, output: expect.stringContaining('step.1.diff') });
  expect(Object.keys(mine).map(p.read)).toEqual(Object.values(mine));
});

test("a repair that takes the person's change out is theirs to approve, and --yes does not", async () => {
  const p = project(GREEN);
  p.write({ 'answer.txt': '43\n' });
  p.script({ 'repair-1': answering(42), 'repair-2': answering(42) });
  const { code, output } = await p.run('verify --yes --provider mock');
  expect([code, p.read('answer.txt')]).toEqual([3, '43\n']);
  expect(output).toContain('counts as giving up');

  const terminal = atTerminal(p, 'verify --provider mock');
  await terminal.shows('takes your own change out of answer.txt');
  await terminal.answer('Apply this?', 'y');
  expect([await terminal.exitCode(), p.read('answer.txt')]).toEqual([0, '42\n']);
});

test("a worktree's evidence is moved out of it whole, and outlives it", async () => {
  const p = project(GREEN);
  const cwd = join(p.outside, 'side');
  const link = join(p.root, '.git/worktrees/side/b3ubot');
  const rows = async (options) => (await p.run('log --all --json', options)).json.rows.length;
  p.git('worktree', 'add', '--quiet', cwd);
  await p.run('verify --yes', { cwd });
  // Where the first release kept it.
  const home = realpathSync(link);
  rmSync(link);
  renameSync(home, link);

  expect([await rows({ cwd }), await rows()]).toEqual([1, 0]);
  // As after a crash between the move and the link.
  rmSync(link);
  expect((await p.run('audit --json', { cwd })).json).toMatchObject({ rows: 1, flaws: [] });

  p.git('worktree', 'remove', cwd);
  p.git('worktree', 'add', '--quiet', cwd);
  expect([await rows({ cwd }), await rows()]).toEqual([0, 1]);
});
