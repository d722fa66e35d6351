import { readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/os/files.ts';
import { writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { WRONG_ANSWER_PROJECT } from '../support/samples.ts';

const FILES = {
  ...WRONG_ANSWER_PROJECT,
  'b3ubot.yaml': 'checks: { answer: { run: [sh, gate.sh] } }',
  'notes.txt': 'one\n',
};

/** Each brings a committed project into its state, and may give the folder to work in. */
const STATES = {
  'partly staged'(repo) {
    repo.write({ 'notes.txt': 'staged\n', 'answer.txt': '7\n', 'meant.txt': '' });
    repo.git('add', 'notes.txt', 'answer.txt');
    repo.git('add', '--intent-to-add', 'meant.txt');
    repo.write({ 'notes.txt': 'staged\nand not\n' });
  },
  'in the middle of a merge'(repo) {
    for (const branch of ['theirs', 'ours']) {
      repo.git('checkout', '--quiet', '-b', branch, 'main');
      repo.write({ 'notes.txt': `${branch}\n` });
      repo.commit();
    }
    expect(() => repo.git('merge', 'theirs')).toThrow();
  },
  detached: (repo) => void repo.git('checkout', '--quiet', '--detach'),
  'before the first commit'(repo) {
    repo.write({ '.git': null });
    repo.git('init', '--quiet');
    repo.git('add', 'notes.txt');
  },
  'a linked worktree'(repo) {
    repo.git('worktree', 'add', '--quiet', 'linked');
    return join(repo.root, 'linked');
  },
  'around a dirty submodule': (repo) => void addSubmodule(repo),
  'inside a submodule': addSubmodule,
  'under a path with spaces and accents'(repo) {
    const { root } = project(FILES);
    const moved = join(repo.root, "l'été à Zürich");
    renameSync(root, moved);
    return moved;
  },
  'no repository': (repo) => repo.write({ '.git': null }),
};

function addSubmodule(repo) {
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', project(FILES).root, 'inner');
  repo.commit();
  repo.write({ 'inner/notes.txt': 'dirty\n' });
  return join(repo.root, 'inner');
}

/** Every byte of the files and of git's own: the index, refs, logs, stash and objects. */
function contentsOf(root) {
  const paths = [...filesUnder(root)].filter((path) => !/(^|\/)\.?b3ubot(\/|$)/.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(root, path), 'latin1')]));
}

test.each(Object.keys(STATES))('%s: a repair changes its one file, and nothing else', async (state) => {
  const repo = project(FILES);
  repo.write({ 'notes.txt': 'stashed\n' });
  repo.git('stash', '--quiet');
  const cwd = STATES[state](repo) ?? repo.root;
  writeFiles(cwd, { 'untracked é.txt': 'mine\n' });
  repo.script({ 'repair-1': { files: { 'answer.txt': '42\n' } } });
  const before = contentsOf(repo.root);

  const { code, json } = await repo.run('verify --yes --json --provider mock', { cwd });
  expect([code, json.repairs]).toEqual([0, 1]);
  const repaired = join(cwd, 'answer.txt').slice(repo.root.length + 1);
  expect(contentsOf(repo.root)).toEqual({ ...before, [repaired]: '42\n' });
});
