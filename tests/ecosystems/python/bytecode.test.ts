import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dropStaleBytecode } from '../../../src/ecosystems/python/environment.ts';
import { filesUnder } from '../../../src/os/files.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';

test('bytecode stays only for dependencies, and for files that are as they were when it was made', () => {
  const sources = ['lib/same.py', 'test_same.py', 'touched.py', 'moved_in.py', '.venv/bin/python'];
  const root = temporaryFolder(Object.fromEntries(sources.map((path) => [path, ''])));
  const cache = temporaryFolder();
  const mirror = join(cache, 'bytecode', root);
  const secondsFromNow = {
    'lib/same.cpython-312.pyc': 60,
    'test_same.cpython-312-pytest-8.4.1.pyc': 60,
    'touched.cpython-312.pyc': -60,
    'moved_in.cpython-312.pyc': 60,
    'deleted.cpython-312.pyc': 60,
    '.venv/lib/dependency.cpython-312.pyc': -60,
  };
  for (const [path, seconds] of Object.entries(secondsFromNow)) {
    writeFiles(mirror, { [path]: '' });
    utimesSync(join(mirror, path), 0, Date.now() / 1000 + seconds);
  }
  utimesSync(join(root, 'touched.py'), 0, 0);

  dropStaleBytecode({ root, workspace: root, cwd: root, cache, changed: ['moved_in.py'] });
  expect([...filesUnder(mirror)].sort()).toEqual([
    '.venv/lib/dependency.cpython-312.pyc',
    'lib/same.cpython-312.pyc',
    'test_same.cpython-312-pytest-8.4.1.pyc',
  ]);
});
