import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { answered, conversationIn, letGo } from '../support/hooks.ts';
import { project } from '../support/project.ts';

const POEM = 'one\ntwo\nthree\n';

async function withUncommittedWork() {
  const repo = project({ ...answered(), 'poem.txt': POEM, '.gitignore': '.env\n' });
  repo.write({ 'poem.txt': `${POEM}four\n`, 'ideas.txt': 'mine\n' });
  const agent = conversationIn(repo);
  await agent.prompt('Clean up.');
  return { repo, agent };
}

test("destroyed work is reported and comes back beside the agent's edit, and the restore can be undone", async () => {
  const { repo, agent } = await withUncommittedWork();
  repo.write({
    '.env': 'API_TOKEN=k9Xq2LmZ81vRt5Wb\n',
    'steps/step.1.txt': 'A draft.\n',
    'late.txt': 'typed meanwhile\n',
  });
  await agent.write({ 'scratch.txt': "the agent's\n" });
  await agent.run('git reset -q --hard && git clean -qfdx');
  await agent.write({ 'poem.txt': POEM.replace('one', 'ONE') });
  expect(await agent.stop()).toEqual(letGo(/vanished from .*ideas.txt.*b3ubot restore --yes/s));
  await agent.prompt('Where is my work?');
  await agent.stop();

  const listed = await repo.run('restore --json');
  expect(listed.json.snapshots.map(({ reason }) => reason)).toEqual(['prompt', 'command', 'prompt']);
  expect(repo.has('ideas.txt')).toBe(false);
  const { json } = await repo.run('restore --yes --json');
  expect(json.files.sort()).toEqual(['.env', 'ideas.txt', 'late.txt', 'poem.txt', 'steps/step.1.txt']);
  expect(repo.read('poem.txt')).toBe('ONE\ntwo\nthree\nfour\n');

  await repo.run(/restore \d+ --yes/.exec(json.next)[0]);
  expect([repo.read('poem.txt'), repo.has('ideas.txt')]).toEqual(['ONE\ntwo\nthree\n', false]);
});

test('work that the agent edits, moves or commits has not vanished', async () => {
  const { repo, agent } = await withUncommittedWork();
  await agent.run('mv ideas.txt plans.txt && git commit -qam poem && echo five >> poem.txt');
  expect(await agent.stop()).toEqual(letGo(/^b3ubot: green[^\n]*$/));
  expect((await repo.run('restore --yes --json')).json.files).toEqual([]);
});

test('a named snapshot shows its diff, brings back only the named file, and refuses what it cannot do', async () => {
  const { repo } = await withUncommittedWork();
  repo.write({ 'poem.txt': 'other\n', 'ideas.txt': null, 'ideas.txt/inside': 'in the way\n' });
  expect((await repo.run('restore 1')).stdout).toMatch(/-other\n\+one.*Next: b3ubot restore 1 --yes/s);
  for (const words of ['restore 9', 'restore 1 absent.txt --yes', 'restore 1 --yes'])
    expect((await repo.run(words)).code, words).toBe(2);
  expect((await repo.run('restore 1 poem.txt --yes')).code).toBe(0);
  expect([repo.read('poem.txt'), repo.read('ideas.txt/inside')]).toEqual([`${POEM}four\n`, 'in the way\n']);
});

test("a listed snapshot outlives git's pruning and b3ubot's, and an expired one is not listed", async () => {
  const { repo, agent } = await withUncommittedWork();
  repo.write({ 'staged.txt': 'only ever staged\n' });
  repo.git('add', 'staged.txt');
  await agent.prompt();
  for (const words of ['reset --hard', 'clean -fd', 'gc --prune=now']) repo.git(...words.split(' '));
  const longAgo = new Date(Date.now() - 40 * 24 * 3600 * 1000);
  for (const name of readdirSync(repo.home, { recursive: true })) {
    const path = join(repo.home, name);
    if (statSync(path).isFile() && !name.endsWith('snapshots/2.json')) utimesSync(path, longAgo, longAgo);
  }
  expect((await repo.run('restore --json')).json.snapshots.map(({ id }) => id)).toEqual([2]);
  expect((await repo.run('restore 2 --yes')).code).toBe(0);
  expect([repo.read('staged.txt'), repo.read('ideas.txt')]).toEqual(['only ever staged\n', 'mine\n']);
});
