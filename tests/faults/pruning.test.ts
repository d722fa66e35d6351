import { existsSync, lutimesSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homeFor } from '../../src/store/home.ts';
import { pruneHome, RETENTION } from '../../src/store/retention.ts';
import { contentsOf } from '../support/disk.ts';
import { faulting, listingWrites } from '../support/faults.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { ANSWER, answering, stepWith } from '../support/samples.ts';

function age(folder, days) {
  const then = new Date(Date.now() - days * 24 * 60 * 60 * 1000);
  for (const path of readdirSync(folder, { recursive: true })) lutimesSync(join(folder, path), then, then);
}

test('after a month, logs, snapshots and scratch copies are gone, and the unit and its history are whole', async () => {
  const p = project({ ...ANSWER, ...stepWith(['[T2:gate.sh]']) });
  const own = join(p.home, 'workspaces/local');
  const scratch = join(p.outside, `b3ubot-${process.getuid()}`);
  const isStored = (content) => {
    writeFiles(p.outside, { content });
    const hash = p.git('hash-object', join(p.outside, 'content'));
    return existsSync(join(own, 'objects', hash.slice(0, 2), hash.slice(2)));
  };
  p.script({ execute: answering(1), 'repair-1': answering(42) });
  p.write({ 'answer.txt': 'never committed\n' });
  await p.run('ratify --yes');
  await p.run('execute --yes --provider mock');
  p.write({ 'notes.txt': 'seen once\n' });
  await p.run('check');
  p.write({ 'notes.txt': null });
  await p.run('verify --yes');
  const history = () => [readFileSync(join(p.home, 'verifications.jsonl')), contentsOf(join(p.home, 'runs'))];
  const before = history();
  const leftOver = () => ({
    logs: readdirSync(join(own, 'logs')).length > 0,
    snapshot: isStored('seen once\n'),
    scratch: readdirSync(scratch, { recursive: true }).some((path) => path.endsWith('answer.txt')),
  });

  for (const folder of [p.home, scratch]) age(folder, 6);
  await p.run('status');
  expect(leftOver()).toEqual({ logs: true, snapshot: true, scratch: true });

  // The second round meets the pack that the first one wrote.
  for (const _ of [1, 2]) {
    for (const folder of [p.home, scratch]) age(folder, 31);
    expect(await p.run('status')).toMatchObject({ code: 0, output: expect.not.stringContaining('Warning') });
    expect(leftOver()).toEqual({ logs: false, snapshot: false, scratch: false });
  }
  expect(history()).toEqual(before);
  for (const words of ['audit', 'report', 'verify --yes --provider mock', 'undo --all']) {
    expect(await p.run(words)).toMatchObject({ code: 0 });
  }
  expect(p.read('answer.txt')).toBe('never committed\n');
});

test('a proposal that was paid for a month ago is still applied', async () => {
  const [rehearsal, p] = [1, 2].map(() => project({ ...ANSWER, ...stepWith(['[T2:gate.sh]']) }));
  for (const each of [rehearsal, p]) {
    each.script({ execute: answering(42) });
    await each.run('ratify --yes');
  }
  const execute = 'execute --yes --provider mock';
  const { writes } = await listingWrites(rehearsal, execute);
  await p.run(
    execute,
    faulting(p, 'SIGKILL', writes.findIndex((write) => write.endsWith('applying.json')) + 1),
  );
  age(p.home, 31);

  expect((await p.run(execute)).code).toBe(0);
  expect([p.read('answer.txt'), p.calls().length]).toEqual(['42\n', 1]);
  expect(readdirSync(p.home, { recursive: true }).filter((path) => path.endsWith('-draft'))).toEqual([]);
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
