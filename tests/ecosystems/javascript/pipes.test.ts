import { expect, test } from 'vitest';
import { npmTest } from '../../../src/ecosystems/javascript/test-runners.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { observeIn } from '../../support/observe.ts';

const scripts = { inner: 'node fails.js | cat' };

test.each([
  ['node fails.js 2>&1 | tee log', 3],
  ['npm run inner', 3],
  ['(cd . && node fails.js | cat) && echo done', 3],
  ["sh -c 'node fails.js | cat'", 3],
  ['seq 200000 | head -1 && node fails.js | head -1', 3],
  ['yes | head -1', 0],
  ['seq 200000 | grep -q 1', 0],
  ['node fails.js | cat || echo handled', 0],
])('the script `%s` exits with %i', async (script, code) => {
  const root = temporaryFolder({
    'package.json': JSON.stringify({ scripts: { ...scripts, test: script } }),
    'fails.js': "console.log('a\\nb'); process.exitCode = 3;",
  });
  expect((await observeIn(root, npmTest, { use: 'npm_test' })).exitCode).toBe(code);
});
