import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { command } from '../../../src/ecosystems/command/command.ts';
import { temporaryFolder, writeFiles } from '../../support/folders.ts';
import { observeIn, statuses } from '../../support/observe.ts';
import { needs } from '../../support/toolchains.ts';

const run = ['sh', 'check.sh'];
const suite = (name) => `<testsuite><testcase classname="A" name="${name}" file="check.sh"/></testsuite>`;

test("passes its arguments as they are, and finds the project's own programs", async () => {
  const root = temporaryFolder({
    'node_modules/.bin/eslint': '#!/bin/sh\necho "$1|$2"; exit 3',
    'web/a': '',
  });
  const seen = await observeIn(root, command, { run: ['eslint', 'a b'], args: ['$HOME'], cwd: 'web' });
  expect(seen).toMatchObject({ exitCode: 3, report: { kind: 'exit' }, excerpt: 'a b|$HOME' });
});

test('counts only the reports that this run wrote', async () => {
  const root = temporaryFolder({
    'api/old/target/TEST-a.xml': suite('stale'),
    'api/new/target/TEST-b.xml': suite('rewritten'),
    'api/check.sh': `echo '${suite('rewritten')}' > new/target/TEST-b.xml`,
  });
  const settings = { run, cwd: 'api', report: '**/target/TEST-*.xml' };
  const seen = await observeIn(root, command, settings);
  expect(seen.report).toEqual({
    kind: 'tests',
    tests: [{ id: 'A::rewritten', status: 'passed', file: 'api/check.sh' }],
  });
  expect(readFileSync(join(root, 'api/old/target/TEST-a.xml'), 'utf8')).toContain('stale');
  for (const report of ['./new/target/TEST-b.xml', 'new/target']) {
    expect(statuses(await observeIn(root, command, { ...settings, report }))).toEqual(statuses(seen));
  }

  writeFiles(root, { 'api/check.sh': '' });
  expect((await observeIn(root, command, settings)).report.problem).toMatch(/wrote no report/);
  writeFiles(root, { 'api/check.sh': 'echo "<testsuite>" > new/target/TEST-b.xml' });
  expect((await observeIn(root, command, settings)).report.problem).toMatch(/TEST-b.xml is not a whole/);
});

test('a failing static check gives the findings that name real files', async () => {
  const root = temporaryFolder({
    'api/a.c': '',
    'api/check.sh': 'echo "./a.c:3:1: E1 bad"; echo "gone.c:4: no"; echo "$PWD/a.c:9: worse"; exit $1',
  });
  const reportOf = async (tier, code) =>
    (await observeIn(root, command, { run, tier, cwd: 'api', args: [code] })).report;
  expect((await reportOf('T0', '1')).findings).toMatchObject([
    { file: 'api/a.c', line: 3, message: 'E1 bad' },
    { file: 'api/a.c', line: 9, message: 'worse' },
  ]);
  expect([await reportOf('T0', '0'), await reportOf('T1', '1')]).toEqual([
    { kind: 'exit' },
    { kind: 'exit' },
  ]);
});

test.each([
  ['no-such-tool --all', { cause: 'no-such-tool was not found' }],
  ['env no-such-tool', { cause: 'no-such-tool was not found' }],
  ['./check.sh', { cause: './check.sh is not executable' }],
  ['no-such-tool a.sh || exit 1', { cause: 'no-such-tool was not found' }],
  ['no-such-tool; seq 9; exit 1', { exitCode: 1 }],
  ['exit 127', { exitCode: 127 }],
  ['echo "user: not found"; exit 1', { exitCode: 1 }],
])('a script that says %j', async (text, expected) => {
  expect(await observeIn(temporaryFolder({ 'check.sh': text }), command, { run })).toMatchObject(expected);
});

test('a module that the check runs is a missing program, unless the change removed it', async () => {
  needs('python');
  const settings = { run: ['python3', '-m', 'no_such_linter'] };
  const root = temporaryFolder();
  expect(await observeIn(root, command, settings)).toMatchObject({
    cause: 'no_such_linter is not installed',
  });
  expect(await observeIn(root, command, settings, { changed: ['no_such_linter.py'] })).toMatchObject({
    exitCode: 1,
  });
});
