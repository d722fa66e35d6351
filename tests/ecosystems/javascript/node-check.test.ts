import { expect, test } from 'vitest';
import { nodeCheck } from '../../../src/ecosystems/javascript/node-check.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { places } from '../../support/javascript.ts';
import { observeIn } from '../../support/observe.ts';

test('finds syntax errors in either kind of module, and leaves JSX and Flow alone', async () => {
  const files = {
    'module.js': "import a from 'a';\nexport const b = ;",
    'script.cjs': 'export default 1;',
    'typed/package.json': '{"type":"module"}',
    'typed/sloppy.js': 'with (a) {}',
    'fine.js': '\uFEFF#!/usr/bin/env node\r\nreturn;',
    'fine-module.js': 'await 1;\nexport {};',
    'view.js': 'export default () => <p>hi</p>;',
    'flow.js': '// @flow\nconst a: number = 1;',
  };
  const root = temporaryFolder(files);
  const run = await observeIn(root, nodeCheck, {}, { changed: [...Object.keys(files), 'deleted.js'] });
  expect(run.exitCode).toBe(1);
  expect(places(run)).toEqual([
    'module.js:2 SyntaxError',
    'script.cjs:1 SyntaxError',
    'typed/sloppy.js:1 SyntaxError',
  ]);

  const nothing = await observeIn(root, nodeCheck, {}, { changed: ['view.js', 'a.ts'] });
  expect(nothing.report.kind).toBe('vacuous');
});
