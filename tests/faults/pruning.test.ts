import { existsSync, lutimesSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homeFor } from '../../src/store/home.ts';
import { pruneHome, RETENTION } from '../../src/store/retention.ts';
import { contentsOf } from '../support/disk.ts';
import { faulting, listingWrites } from '../support/faults.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { answerReply, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';

function age(folder, days) {
  const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
  for (const path of readdirSync(folder, { recursive: true })) lutimesSync(join(folder, path), then, then);
}

test('after a month, logs, snapshots and scratch copies are gone, and the unit and its history are whole', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  const own = join(repo.home, 'workspaces/local');
  const scratch = join(repo.outside, `b3ubot-${process.getuid()}`);
  const isStored = (content) => {
    writeFiles(repo.outside, { content });
    const hash = repo.git('hash-object', join(repo.outside, 'content'));
    return existsSync(join(own, 'objects', hash.slice(0, 2), hash.slice(2)));
  };
  repo.script({ execute: answerReply(1), 'repair-1': answerReply(42) });
  repo.write({ 'answer.txt': 'never committed\n' });
  await repo.run('ratify --yes');
  await repo.run('execute --yes --provider mock');
  repo.write({ 'notes.txt': 'seen once\n' });
  await repo.run('check');
  repo.write({ 'notes.txt': null });
  await repo.run('verify --yes');
  const history = () => [
    readFileSync(join(repo.home, 'verifications.jsonl')),
    contentsOf(join(repo.home, 'runs')),
  ];
  const before = history();
  const leftOver = () => ({
    logs: readdirSync(join(own, 'logs')).length > 0,
    snapshot: isStored('seen once\n'),
    scratch: readdirSync(scratch, { recursive: true }).some((path) => path.endsWith('answer.txt')),
  });

  for (const folder of [repo.home, scratch]) age(folder, 6);
  await repo.run('status');
  expect(leftOver()).toEqual({ logs: true, snapshot: true, scratch: true });

  // The second round meets the pack that the first one wrote.
  for (const _ of [1, 2]) {
    for (const folder of [repo.home, scratch]) age(folder, 31);
    expect(await repo.run('status')).toMatchObject({
      code: 0,
      output: expect.not.stringContaining('Warning'),
    });
    expect(leftOver()).toEqual({ logs: false, snapshot: false, scratch: false });
  }
  expect(history()).toEqual(before);
  for (const words of ['audit', 'report', 'verify --yes --provider mock', 'undo --all']) {
    expect(await repo.run(words)).toMatchObject({ code: 0 });
  }
  expect(repo.read('answer.txt')).toBe('never committed\n');
});

test('a proposal that was paid for a month ago is still applied', async () => {
  const [rehearsal, repo] = [1, 2].map(() =>
    project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) }),
  );
  for (const each of [rehearsal, repo]) {
    each.script({ execute: answerReply(42) });
    await each.run('ratify --yes');
  }
  const execute = 'execute --yes --provider mock';
  const { writes } = await listingWrites(rehearsal, execute);
  await repo.run(
    execute,
    faulting(repo, 'SIGKILL', writes.findIndex((write) => write.endsWith('applying.json')) + 1),
  );
  age(repo.home, 31);

  expect((await repo.run(execute)).code).toBe(0);
  expect([repo.read('answer.txt'), repo.calls().length]).toEqual(['42\n', 1]);
  expect(readdirSync(repo.home, { recursive: true }).filter((path) => path.endsWith('-draft'))).toEqual([]);
});

test('young logs go too, oldest first, past their total size, and a long trail is set aside', () => {
  const logs = ['1', '2', '3'].map((pass) => `workspaces/local/logs/${pass}/gate.log`);
  const root = temporaryFolder();
  const home = homeFor(root, root, undefined);
  writeFiles(home.root, Object.fromEntries([...logs, 'trail.jsonl'].map((path) => [path, ''])));
  for (const log of logs) truncateSync(join(home.root, log), RETENTION.logBytes / 2);
  truncateSync(join(home.root, 'trail.jsonl'), RETENTION.trailBytes + 1);

  pruneHome(home);
  expect(readdirSync(join(home.own, 'logs'))).toEqual(['2', '3']);
  expect(readdirSync(home.root)).toEqual(['previous-trail.jsonl', 'workspaces']);
});
