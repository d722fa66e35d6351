import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

const GATE = 'grep -qx 42 lib/answer.txt && grep -qx 42 lib/deep/answer.txt\n';
const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const VERIFY = 'verify --yes --inherited fix --json';
const FIX = 'echo 42 | tee lib/answer.txt > lib/deep/answer.txt';

/** `lib` is a submodule, and `lib/deep` is one of its own. */
function withSubmodules(script) {
  const git = (repo, ...words) =>
    repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', ...words);
  const lib = project({ 'answer.txt': '0\n', 'old.txt': 'old\n', '.gitignore': '*.log\n' });
  git(lib, 'add', project({ 'answer.txt': '0\n' }).root, 'deep');
  lib.commit();
  const repo = project({ 'gate.sh': GATE });
  git(repo, 'add', lib.root, 'lib');
  git(repo, 'update', '--init', '--recursive');
  repo.commit();
  repo.agent(script, CONFIG);
  return repo;
}

test('edits inside submodules arrive like any other, and are undone like any other', async () => {
  const repo = withSubmodules(`${FIX}; rm lib/old.txt; echo new > lib/new.txt; echo noise > lib/build.log`);
  const { json, stderr } = await repo.run(VERIFY);

  expect(json.outcome, stderr).toBe('green');
  expect(repo.calls()[0].proposal).toMatchObject({ to: json.tree });
  expect(repo.calls()[0].proposal.files.sort()).toEqual([
    'lib/answer.txt',
    'lib/deep/answer.txt',
    'lib/new.txt',
    'lib/old.txt',
  ]);
  expect(repo.has('lib/build.log')).toBe(false);

  expect((await repo.run('undo')).code).toBe(0);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test.each([
  ['mkdir lib/.git; echo x > lib/.git/config', 'writes outside the files'],
  [': > lib/.gitignore', 'stop ignoring files: lib/secret.log'],
  ['ln -s /etc lib/etc', 'links to a place outside'],
])('the rules for a proposal hold there too: %s', async (script, cause) => {
  const repo = withSubmodules(`${FIX}; ${script}`);
  repo.write({ 'lib/secret.log': 'private\n' });
  expect((await repo.run(VERIFY)).json.message).toContain(cause);
  expect(repo.git('status', '--porcelain')).toBe('');
});
