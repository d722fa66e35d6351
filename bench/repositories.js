import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { keptFolder, writeFiles } from './folder.js';
import { run } from './measure.js';

export const SIZES = { 'Small repository': 20, '10,000 files': 10_000, '100,000 files': 100_000 };

const GATES = ['a', 'b', 'c'];
const FIVE = [0, 1, 2, 3, 4];
export const EDITED = FIVE.map(sourcePath);
export const UNTRACKED = FIVE.map((number) => `src/0/new-${number}.txt`);

const eachGate = (define) => Object.fromEntries(GATES.map((gate) => [gate, define(gate)]));

/** The same three gates, each of which runs `true`, as each tool spells them. */
const NO_OP_GATES = {
  '.gitignore': '.wireit\n',
  'b3ubot.yaml': { allow: ['true'], checks: eachGate((gate) => ({ tier: 'T1', run: ['true', gate] })) },
  'lefthook.yml': { gates: { commands: eachGate(() => ({ run: 'true' })) } },
  'package.json': {
    scripts: { gates: 'wireit', ...eachGate(() => 'wireit') },
    wireit: {
      gates: { dependencies: GATES },
      ...eachGate(() => ({ command: 'true', files: ['src/**'], output: [] })),
    },
  },
  '.pre-commit-config.yaml': {
    repos: [
      {
        repo: 'local',
        hooks: GATES.map((id) => ({
          id,
          name: id,
          entry: 'true',
          language: 'system',
          pass_filenames: false,
        })),
      },
    ],
  },
};

export function sourcePath(number) {
  return `src/${Math.floor(number / 100)}/${number}.txt`;
}

export function commitAll(cwd) {
  const settings = ['user.name=bench', 'user.email=bench@example.test', 'gc.auto=0'];
  const git = (...args) => run({ cwd, argv: ['git', ...settings.flatMap((each) => ['-c', each]), ...args] });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Start');
}

/** A repository of 1 KB files with five edited and five untracked, in which b3ubot has never run. */
export function dirtyRepository(size, name = `files-${size}`, files = NO_OP_GATES) {
  const root = keptFolder(name, (folder) => {
    for (let number = 0; number < size; number++)
      writeFiles(folder, { [sourcePath(number)]: `${number}\n`.padStart(1024, 'x') });
    writeFiles(folder, files);
    commitAll(folder);
  });
  rmSync(join(root, '.git/b3ubot'), { recursive: true, force: true });
  writeFiles(root, Object.fromEntries([...EDITED, ...UNTRACKED].map((path) => [path, 'edited\n'])));
  // Git reads again, at every call, the files that are as new as its index, until a command renews that.
  run({ cwd: root, argv: ['git', 'status'] });
  return root;
}

/** Makes a tree that has not been seen before. */
export function edit(root) {
  writeFiles(root, { [EDITED[0]]: `${Math.random()}\n` });
}
