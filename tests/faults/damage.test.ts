import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { contentsOf } from '../support/disk.ts';
import { faulting, listingWrites } from '../support/faults.ts';
import { B3UBOT, project } from '../support/project.ts';
import { answerReply, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { ratifiedUnit, verifyingUnit } from '../support/units.ts';

const VERIFY = 'verify --yes --provider mock';

function stateFile({ home }) {
  const path = readdirSync(home, { recursive: true }).find((each) => /\/units\/[^/]+\.json$/.test(each));
  return join(home, path);
}

test('a torn last line in any log costs no whole row, before it or after', async () => {
  const repo = await verifyingUnit();
  await repo.run('verify --yes');
  const logs = ['verifications', 'trail', 'acceptances', 'findings', 'landed'];
  for (const log of logs) appendFileSync(join(repo.home, `${log}.jsonl`), '{"schema":1,"ts":"20');

  repo.write({ 'answer.txt': '42\n' });
  for (const words of ['verify --yes', 'close', 'log', 'report U1', 'audit']) {
    expect(await repo.run(words)).toMatchObject({ code: 0 });
  }
  const linesOf = (log) =>
    readFileSync(join(repo.home, `${log}.jsonl`), 'utf8')
      .trimEnd()
      .split('\n');
  const [red, , green] = linesOf('verifications');
  expect(JSON.parse(green)).toMatchObject({ verdict: 'pass', prev: JSON.parse(red).hash });
  expect(JSON.parse(linesOf('landed')[1]).uow).toBe('U1');
});

test('a write that the system cuts short leaves the step file whole', async () => {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    ...stepWith(['[T2:gate.sh]'], { more: `## Notes\n${'note\n'.repeat(50_000)}` }),
  });
  const before = contentsOf(repo.root);
  const limited = ['-c', 'ulimit -f 200 && exec "$@"', 'sh', process.execPath, B3UBOT, 'ratify', '--yes'];
  const { exitCode, stderr } = await execa('sh', limited, { cwd: repo.root, env: repo.env, reject: false });

  expect([exitCode, stderr]).toEqual([4, expect.stringContaining('free some disk space')]);
  expect(contentsOf(repo.root)).toEqual(before);
  expect((await repo.run('ratify --yes')).code).toBe(0);
});

test('a read-only home is an error that names B3UBOT_HOME, and changes nothing', async () => {
  const repo = await verifyingUnit();
  const before = [contentsOf(repo.root), contentsOf(repo.home)];
  const { code, json } = await repo.run('verify --yes --json', faulting(repo, 'EROFS', 1));
  expect([code, json.next]).toEqual([4, expect.stringContaining('B3UBOT_HOME')]);
  expect([contentsOf(repo.root), contentsOf(repo.home)]).toEqual(before);
});

test('a damaged state is named and left alone, and a unit that lost its state is ratified again', async () => {
  const repo = await ratifiedUnit();
  repo.write({ 'answer.txt': '42\n' });
  await repo.run('execute --adopt --yes');
  await repo.run('verify --yes');
  const file = stateFile(repo);
  writeFileSync(file, '{"schema":1,"id":');

  const damaged = await repo.run('close --json');
  expect([damaged.code, damaged.json.message]).toEqual([4, `${file} is damaged`]);
  expect(readFileSync(file, 'utf8')).toBe('{"schema":1,"id":');

  await execa(damaged.json.next.split(', then')[0], { shell: true });
  expect((await repo.run('close U1 --json')).json).toMatchObject({
    outcome: 'refused',
    next: 'b3ubot ratify U1',
  });
  const again = await repo.run('ratify --yes');
  expect([again.code, again.output]).toEqual([0, expect.stringContaining('has no state on this branch')]);
  expect(repo.read('steps/step.1.txt').match(/ENGINE \w+/g)).toEqual(['ENGINE RATIFICATION']);
  expect(repo.rows()).toHaveLength(1);
});

test('a state or a log from a newer release is refused by name, and left as it is', async () => {
  const repo = await verifyingUnit();
  for (const file of [join(repo.home, 'verifications.jsonl'), stateFile(repo)]) {
    writeFileSync(file, '{"schema":2,"in":"some new form"}\n');
    const { code, json } = await repo.run('verify --yes --json');
    expect([code, json.next]).toEqual([2, 'upgrade b3ubot']);
    expect(json.message).toContain(`${file} is in format 2`);
    expect(readFileSync(file, 'utf8')).toBe('{"schema":2,"in":"some new form"}\n');
  }
});

test('a unit outlives its .dag files, a branch switch, git gc and a move of the workspace', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  repo.script({ execute: answerReply(1), 'repair-1': answerReply(42) });
  // The base borrows these from the repository, where nothing will refer to them.
  repo.write({ 'answer.txt': 'staged\n', 'notes.txt': 'staged too\n' });
  repo.git('add', '.');
  await repo.run('ratify --yes');
  expect((await repo.run('execute --yes --provider mock')).code).toBe(0);

  repo.git('reset', '--quiet');
  repo.git('stash', '--include-untracked');
  repo.git('switch', '--quiet', '--create', 'other');
  expect((await repo.run('status --json')).json.state).toBeNull();
  repo.git('switch', '--quiet', 'main');
  repo.git('stash', 'pop');
  await repo.run('check');
  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('gc', '--quiet', '--prune=now');
  rmSync(join(repo.root, 'steps/step.1.execution.dag'));
  const cwd = join(repo.outside, 'moved');
  renameSync(repo.root, cwd);

  expect(await repo.run(VERIFY, { cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, 'steps/step.1.execution.dag'), 'utf8')).toContain('repair_attempt: 1');
  expect(await repo.run('undo --all', { cwd })).toMatchObject({ code: 0 });
  expect(readFileSync(join(cwd, 'answer.txt'), 'utf8')).toBe('staged\n');
});

test('a base that went with a rewritten commit is named, with the way on', async () => {
  const repo = await verifyingUnit();
  repo.git('commit', '--quiet', '--all', '--amend', '--no-edit');
  repo.git('reflog', 'expire', '--expire=now', '--all');
  repo.git('gc', '--quiet', '--prune=now');

  const { code, json } = await repo.run('close --abandon --json');
  expect([code, json.message]).toEqual([4, expect.stringContaining('the base of U1 is gone')]);
  expect(json.next).toContain(stateFile(repo));
});

test('a remembered snapshot is not trusted once git gc has dropped what it borrowed', async () => {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    'b3ubot.yaml': 'checks: { gate: { tier: T2, run: [./gate.sh] } }',
  });
  repo.write({ 'answer.txt': '42\n' });
  repo.git('stash');
  repo.git('stash', 'pop');
  expect((await repo.run('check')).code).toBe(0);
  repo.git('gc', '--quiet', '--prune=now');
  expect(await repo.run('check')).toMatchObject({ code: 0 });
});

test('with its output closed, a command still does its work and gives its exit code', async () => {
  const repo = await verifyingUnit();
  repo.script({ 'repair-1': answerReply(42) });
  const command = repo.start(VERIFY);
  command.stdout.destroy();
  command.stderr.destroy();
  expect((await command).exitCode).toBe(0);
  expect((await repo.run('status --json')).json.state).toBe('RETRO');
});

test("after a crash halfway through a proposal, the user's own edits are not taken back with it", async () => {
  const files = { 'a.txt': 'a\n', 'b.txt': 'b\n', c: 'a file\n' };
  const changes = { c: null, 'a.txt': 'A\n', 'b.txt': 'B\n', 'c/d/e': 'E\n', 'z.txt': 'Z\n' };
  const [rehearsal, repo] = [await ratifiedUnit(files), await ratifiedUnit(files)];
  for (const each of [rehearsal, repo]) each.script({ execute: { files: changes } });
  const { writes } = await listingWrites(rehearsal, 'execute --yes --provider mock');
  await repo.run(
    'execute --yes --provider mock',
    faulting(repo, 'SIGKILL', writes.indexOf('publish z.txt') + 1),
  );
  expect(repo.read('c/d/e')).toBe('E\n');

  repo.write({ 'b.txt': 'mine\n', 'c/mine.txt': 'mine too\n' });
  expect((await repo.run('status')).code).toBe(0);
  expect(['a.txt', 'b.txt', 'c/mine.txt'].map(repo.read)).toEqual(['a\n', 'mine\n', 'mine too\n']);
  expect(['c/d', 'z.txt', '.b3ubot-writing'].filter(repo.has)).toEqual([]);
});
