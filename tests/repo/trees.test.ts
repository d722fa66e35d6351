import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { takeSnapshot } from '../../src/repo/snapshot.ts';
import { readManyFromTree } from '../../src/repo/tree-files.ts';
import { readFromTree } from '../../src/repo/trees.ts';
import { locateWorkspace } from '../../src/repo/workspace.ts';
import { detectInTree } from '../../src/verify/gates.ts';
import { project } from '../support/project.ts';

async function opened(files) {
  const repo = project(files);
  const workspace = await locateWorkspace(repo.root, undefined);
  const gitCalls = () => repo.rows('trail').length;
  return { repo, workspace, gitCalls, tree: async () => (await takeSnapshot(workspace)).tree };
}

test('many files are read at once, past whatever is not a file', async () => {
  const { repo, workspace, tree } = await opened({ 'a b/é.txt': 'blob 3\nü', empty: '', last: 'end\n' });
  const links = { inner: 'last', outer: '/etc/hosts', dangling: 'nothing' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(repo.root, name));
  const paths = ['a b/é.txt', 'no such 1', 'a b', 'empty', ...Object.keys(links), 'last/under', 'last'];
  const texts = [...readManyFromTree(workspace, await tree(), paths)].filter(
    ([, text]) => text !== undefined,
  );
  expect(Object.fromEntries(texts)).toEqual({
    'a b/é.txt': 'blob 3\nü',
    empty: '',
    inner: 'end\n',
    last: 'end\n',
  });
});

test('asking for files that are not there starts no process once their folder is listed', async () => {
  const { workspace, tree, gitCalls } = await opened({ 'src/here.txt': 'here' });
  const hash = await tree();
  expect(readFromTree(workspace, hash, './src/here.txt')).toBe('here');
  const before = gitCalls();
  for (const path of ['gone', 'src/gone', 'src', 'src/here.txt/under', '../out', '/src/here.txt'])
    expect(readFromTree(workspace, hash, path), path).toBeUndefined();
  expect(gitCalls()).toBe(before);
});

test('after an edit, the checks of a monorepo are detected anew with two processes', async () => {
  const manifest = (test) => JSON.stringify({ scripts: { test } });
  const names = ['a', 'b', 'c', 'd'];
  const files = names.map((name) => [`${name}/package.json`, manifest('node --test')]);
  const { repo, workspace, tree, gitCalls } = await opened(Object.fromEntries(files));
  detectInTree(workspace, await tree());
  repo.write({ 'b/package.json': manifest('mocha'), 'd/package.json': null });
  const [edited, before] = [await tree(), gitCalls()];
  expect(detectInTree(workspace, edited).map(({ name }) => name)).toEqual([
    'node_test@a',
    'node_test@c',
    'mocha@b',
  ]);
  expect(gitCalls() - before).toBe(2);
});
