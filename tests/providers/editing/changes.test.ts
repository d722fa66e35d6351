import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyChanges } from '../../../src/providers/editing/changes.ts';
import { BadChange, OutOfBounds } from '../../../src/providers/editing/confine.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { contentsOf } from '../../support/providers.ts';

test.each([
  ['CRLF', '#!a\r\nold\r\nz\r\n', '#!a\r\nnew\r\n$&\r\nz\r\n'],
  ['mixed ends', '#!a\nold\r\nz\n', '#!a\nnew\r\n$&\r\nz\n'],
  ['a BOM', '\uFEFF#!a\nold\nz\n', '\uFEFF#!a\nnew\n$&\nz\n'],
])('%s and the mode survive an edit and a rewrite', (_, before, after) => {
  for (const change of [{ find: 'a\nold\nz', replace: 'a\nnew\n$&\nz' }, { content: '#!a\nnew\n$&\nz\n' }]) {
    const folder = temporaryFolder({ f: before });
    const { mode } = statSync(join(folder, 'f'));
    applyChanges(folder, [{ path: 'f', ...change }]);
    expect(contentsOf(folder)).toEqual({ f: after });
    expect(statSync(join(folder, 'f')).mode).toBe(mode);
  }
});

test('bytes that are not UTF-8 survive an edit beside them', () => {
  const folder = temporaryFolder({ f: Buffer.from('caf\xE9 old', 'latin1') });
  applyChanges(folder, [{ path: 'f', find: 'old', replace: 'new' }]);
  expect(readFileSync(join(folder, 'f'), 'latin1')).toBe('caf\xE9 new');
});

test('one bad change refuses them all', () => {
  const files = { 'a.txt': 'aaa', 'dir/b.txt': 'b' };
  const folder = temporaryFolder({ ...files, '.git/config': '' });
  const outside = temporaryFolder();
  symlinkSync(outside, join(folder, 'out'));
  symlinkSync(join(outside, 'nothing'), join(folder, 'dangling'));
  symlinkSync('.git', join(folder, 'inner'));
  const attempt = (change) => () => applyChanges(folder, [{ path: 'new.txt', content: '' }, change]);

  for (const path of [
    '../x',
    join(outside, 'x'),
    '.git/x',
    'dir/.GIT/x',
    'out/x',
    'dangling',
    'inner/config',
  ]) {
    expect(attempt({ path, content: 'x' }), path).toThrow(OutOfBounds);
  }
  for (const path of ['dir', '', 'a.txt/x', 'new.txt/x', 'x'.repeat(300)]) {
    expect(attempt({ path, content: 'x' }), path).toThrow(BadChange);
  }
  expect(attempt({ path: 'a.txt', find: 'aa', replace: '' })).toThrow('more than once');
  expect(attempt({ path: 'a.txt', find: 'b', replace: '' })).toThrow('is not in a.txt');
  expect(attempt({ path: 'c.txt', find: 'b', replace: '' })).toThrow('does not exist');
  expect(contentsOf(folder)).toEqual(files);
  expect(contentsOf(outside)).toEqual({});
});

test('deleting a link leaves what it points to', () => {
  const folder = temporaryFolder({ 'a.txt': 'a' });
  symlinkSync('a.txt', join(folder, 'link'));
  applyChanges(folder, [{ path: 'link', content: null }]);
  expect(contentsOf(folder)).toEqual({ 'a.txt': 'a' });
  expect(() => readFileSync(join(folder, 'link'))).toThrow('ENOENT');
});
