import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { biome } from '../../../src/ecosystems/javascript/biome.ts';
import { writeFiles } from '../../support/folders.ts';
import { nodeProject, places } from '../../support/javascript.ts';
import { observeIn } from '../../support/observe.ts';

test("reports errors, and warnings when the project's script fails on them, and never writes", async () => {
  const source = 'const unused = 1;\ndebugger;\n';
  const root = nodeProject({ 'web/biome.json': {}, 'web/src/a.js': source });
  expect(places(await observeIn(root, biome, { cwd: 'web' }))).toEqual([
    'web/src/a.js:2 lint/suspicious/noDebugger',
  ]);

  const scripts = { lint: 'biome check --write --unsafe --error-on-warnings src' };
  writeFiles(root, { 'web/package.json': JSON.stringify({ scripts }) });
  expect(places(await observeIn(root, biome, { cwd: 'web' }))).toEqual([
    'web/src/a.js:1 lint/correctness/noUnusedVariables',
    'web/src/a.js:2 lint/suspicious/noDebugger',
  ]);
  expect(readFileSync(`${root}/web/src/a.js`, 'utf8')).toBe(source);
});
