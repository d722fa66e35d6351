import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryLock } from '../../src/os/lock.ts';
import { temporaryFolder } from '../support/folders.ts';

test('a lock names its holder until it is released', () => {
  const path = join(temporaryFolder(), 'lock');
  const { release } = tryLock(path, 'close --abandon');
  expect(tryLock(path, 'verify').holder).toMatchObject({ pid: process.pid, purpose: 'close --abandon' });
  release();
  expect(tryLock(path, 'verify').holder).toBeUndefined();
});

test.each([
  ['whose process id now belongs to another', { lock: `${process.pid} 1 verify` }],
  ['that a power cut left empty', { lock: '' }],
  ['that is damaged', { lock: '\0\0 not a lock' }],
  ['whose taker died too', { lock: '0 1 verify', 'lock.takeover': '0 2 verify' }],
])('a lock %s is taken over, and nothing is left of it', (_, files) => {
  const folder = temporaryFolder(files);
  tryLock(join(folder, 'lock'), 'verify').release();
  expect(readdirSync(folder)).toEqual([]);
});
