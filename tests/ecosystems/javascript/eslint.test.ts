import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { eslint } from '../../../src/ecosystems/javascript/eslint.ts';
import { writeFiles } from '../../support/folders.ts';
import { nodeProject, places } from '../../support/javascript.ts';
import { observeIn } from '../../support/observe.ts';

test("follows the lint script's paths and its limit on warnings, and never fixes", async () => {
  const source = 'var a = 1\ndebugger;';
  const root = nodeProject({
    'package.json': { scripts: { lint: 'eslint --fix -f stylish src/*.js' } },
    'eslint.config.js': "module.exports = [{ rules: { semi: 'error', 'no-debugger': 'warn' } }];",
    'src/a.js': source,
    'other.js': source,
  });
  expect(places(await observeIn(root, eslint))).toEqual(['src/a.js:1 semi']);
  const strict = await observeIn(root, eslint, { args: ['--max-warnings', '0'] });
  expect(places(strict)).toEqual(['src/a.js:1 semi', 'src/a.js:2 no-debugger']);
  expect(readFileSync(`${root}/src/a.js`, 'utf8')).toBe(source);

  writeFiles(root, { 'eslint.config.js': 'throw new Error("bad config");' });
  const broken = await observeIn(root, eslint);
  expect(broken).toMatchObject({
    exitCode: 2,
    report: { kind: 'exit' },
    excerpt: expect.stringContaining('bad config'),
  });
});
