import { execFileSync } from 'node:child_process';
import { readFileSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/os/files.ts';
import { PACKAGE_ROOT, temporaryFolder } from '../support/folders.ts';

function installed() {
  const folder = temporaryFolder({
    'launch.cjs': `require(${JSON.stringify(join(PACKAGE_ROOT, 'bin/code-cache.cjs'))}).runCompiled(__dirname + '/bundle.cjs', 'say');`,
  });
  const home = temporaryFolder();
  function release(word) {
    writeFileSync(join(folder, 'bundle.cjs'), `(function () { console.log('${word}'); })`);
    // As npm dates every file of a package.
    utimesSync(join(folder, 'bundle.cjs'), 0, 0);
  }
  const start = (env = { HOME: home }) =>
    execFileSync(process.execPath, ['launch.cjs'], { cwd: folder, env, encoding: 'utf8' }).trim();
  const caches = () => [...filesUnder(home)].map((path) => join(home, path));
  release('one');
  return { folder, release, start, caches };
}

test('the bytecode of one release is never run for another of the same size and date', () => {
  const { release, start, caches } = installed();
  expect([start(), start()]).toEqual(['one', 'one']);
  expect(caches()).toEqual([expect.stringMatching(/\.cache\/b3ubot\/.*\/say\.v8$/)]);
  release('two');
  expect(start()).toBe('two');
});

test.each([0, 200])('a cache that is cut to %i bytes is made again', (bytes) => {
  const { start, caches } = installed();
  start();
  truncateSync(caches()[0], bytes);
  expect(start()).toBe('one');
  expect(readFileSync(caches()[0]).length).toBeGreaterThan(bytes);
});

test('with no home that can be written, it starts all the same and leaves nothing', () => {
  const { folder, start } = installed();
  for (const env of [{}, { HOME: '/dev/null' }, { XDG_CACHE_HOME: 'relative' }])
    expect(start(env)).toBe('one');
  expect([...filesUnder(folder)].sort()).toEqual(['bundle.cjs', 'launch.cjs']);
});
