import { expect, test } from 'vitest';
import { denoTest } from '../../../src/ecosystems/deno/deno-test.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { failures } from '../../support/javascript.ts';
import { observeIn } from '../../support/observe.ts';
import { project } from '../../support/project.ts';
import { expectGuarded } from '../../support/suites.ts';
import { needs } from '../../support/toolchains.ts';

const FILES = {
  'deno.jsonc':
    '// Tasks.\n{ "tasks": { "test": "deno task unit", "unit": "TWO=2 deno test --allow-env --watch" } }',
  'double.js': 'export const double = (n) => n * 2;\n',
  'double_test.js': `import { double } from './double.js';
    Deno.test('zero', () => {});
    Deno.test('two', () => { if (double(Number(Deno.env.get('TWO'))) !== 4) throw new Error('not four'); });`,
};

test("deno test runs with its task's flags, and is guarded", async () => {
  needs('deno');
  const failure = await expectGuarded(project(FILES), {
    gate: 'deno_test',
    id: 'double_test.js::two',
    bug: ['double.js', '* 2', '* 3'],
    skip: ['double_test.js', "test('two'", "test.ignore('two'"],
  });
  expect(failure).toMatchObject({
    file: 'double_test.js',
    line: 3,
    message: expect.stringContaining('not four'),
  });
});

test('a file that throws as it loads is a failure, and a package that is absent is an error', async () => {
  needs('deno');
  const run = (source) =>
    observeIn(temporaryFolder({ ...FILES, 'other_test.js': source }), denoTest, { args: ['--cached-only'] });
  expect(failures(await run("throw new Error('early');"))).toMatchObject([
    { kind: 'unloaded', details: expect.stringContaining('early') },
  ]);
  expect(await run("import 'npm:never-installed';")).toMatchObject({
    ending: 'unrunnable',
    remedy: 'deno install',
  });
});
