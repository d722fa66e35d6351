import { chmodSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { requirePlatform } from '../../../src/os/platform.ts';
import { findProgram } from '../../../src/os/programs.ts';
import { checkEnvironment } from '../../../src/verify/executor/environment.ts';
import { writeFiles } from '../../support/folders.ts';
import { project } from '../../support/project.ts';

const withTests = (source, tests) =>
  project({
    'package.json': '{}',
    'b3ubot.yaml': 'checks: { unit: { use: node_test } }',
    'app.js': source,
    'test/app.test.js': `const test = require('node:test'), assert = require('node:assert'), app = require('../app.js');\n${tests}`,
  });
const withScript = (script, check = {}) =>
  project({
    '.gitignore': 'out.xml',
    'b3ubot.yaml': JSON.stringify({ checks: { unit: { run: ['sh', 'run.sh'], ...check } } }),
    'app.txt': 'fine',
    'run.sh': script,
  });
async function gateOf(repo, words = 'check') {
  return (await repo.run(`${words} --json`)).json.gates[0];
}

describe('a port that is in use', () => {
  const LISTENS = `test('serves', () => new Promise((done, fail) => {
    const server = require('net').createServer().on('error', fail).listen(app.port, '127.0.0.1', () => server.close(done));
  }));`;
  async function takenPort() {
    const server = createServer();
    await new Promise((done) => server.listen(0, '127.0.0.1', done));
    onTestFinished(() => server.close());
    return server.address().port;
  }

  test('is an error, and costs no repair, where the base meets it too', async () => {
    const repo = withTests(`exports.port = ${await takenPort()};`, LISTENS);
    repo.agent('true', { checks: { unit: { use: 'node_test' } } });
    repo.edit('app.js', ';', '; // harmless');
    expect(await gateOf(repo, 'verify --yes')).toMatchObject({
      verdict: 'error',
      detail: expect.stringContaining('EADDRINUSE'),
    });
    expect(repo.calls()).toEqual([]);
  });

  test('is a failure where the change chose it', async () => {
    const repo = withTests('exports.port = 0;', LISTENS);
    repo.edit('app.js', '0', await takenPort());
    expect((await gateOf(repo)).verdict).toBe('fail');
  });
});

test('a disk that filled up after the base was kept is an error, and is not remembered', async () => {
  const repo = withScript('');
  repo.write({
    'run.sh': `grep -q fine app.txt || exit 1\n[ ! -s ${repo.outside}/full ] || { echo 'cp: No space left on device'; exit 1; }`,
  });
  repo.commit();
  expect((await gateOf(repo)).verdict).toBe('pass');
  writeFiles(repo.outside, { full: 'yes' });
  repo.write({ 'app.txt': 'fine too' });
  expect((await gateOf(repo)).verdict).toBe('error');
  writeFiles(repo.outside, { full: '' });
  repo.write({ 'app.txt': 'broken' });
  expect((await gateOf(repo)).verdict).toBe('fail');
});

test('a test that only quotes such words fails', async () => {
  const repo = withTests(
    '',
    "test('explains ENOSPC', () => assert.equal(app.text, 'No space left on device'));",
  );
  expect((await gateOf(repo)).verdict).toBe('fail');
});

test('a change that gets its check killed fails', async () => {
  const repo = withScript('grep -q fine app.txt || kill -9 $$');
  repo.write({ 'app.txt': 'greedy' });
  expect(await gateOf(repo)).toMatchObject({
    verdict: 'fail',
    detail: expect.stringContaining('killed twice'),
  });
});

test('a runner that cannot start is an error, unless the change stopped it', async () => {
  const manifest = (flag) => JSON.stringify({ scripts: { test: `node ${flag} -e 0 && node --test` } });
  const repo = project({ 'package.json': manifest(''), 'a.test.js': "require('node:test')('a', () => {});" });
  repo.write({ 'package.json': manifest('--from-the-future') });
  expect((await gateOf(repo)).verdict).toBe('fail');
  repo.commit();
  expect(await gateOf(repo)).toMatchObject({
    verdict: 'error',
    detail: expect.stringContaining('cannot start'),
  });
});

test('a withheld variable is no excuse for a test that passed without it', async () => {
  const repo = withTests(
    'exports.size = 8;',
    "test('size', () => assert.equal(app.size, 8, 'with POOL_SIZE unset'));",
  );
  repo.env.POOL_SIZE = '3';
  repo.edit('app.js', '8', '9');
  expect((await gateOf(repo)).verdict).toBe('fail');
});

test('nor for a script, unless the variable is new to it', async () => {
  const repo = withScript('grep -q fine app.txt || { echo wrong with POOL_SIZE unset; exit 1; }');
  Object.assign(repo.env, { POOL_SIZE: '3', QUEUE_URL: 'memory' });
  repo.write({ 'app.txt': 'broken' });
  expect((await gateOf(repo)).verdict).toBe('fail');
  repo.write({ 'run.sh': 'set -u; echo "$QUEUE_URL"' });
  expect(await gateOf(repo)).toMatchObject({
    verdict: 'error',
    remedy: expect.stringContaining('env: [QUEUE_URL]'),
  });
});

test('a test that passes alone, and fails on the base too, is not blamed on the change', async () => {
  const repo = withTests(
    '',
    "test('first', () => { app.used = true; });\ntest('second', () => assert.ok(!app.used));",
  );
  repo.write({ 'app.js': '// harmless' });
  const gate = await gateOf(repo, 'verify --yes');
  expect(gate.verdict).toBe('inherited');
  expect(gate.notes.join()).toMatch(/passed alone.*second/);
});

test.each([
  [0, 'flaky'],
  [1, 'fail'],
])('a report with a failed and a passed try, and exit %i, is %s', async (code, verdict) => {
  const tries =
    '<testsuite><testcase name="t"><failure>no</failure></testcase><testcase name="t"/></testsuite>';
  const repo = withScript(`echo '${tries}' > out.xml; exit ${code}`, { report: 'out.xml' });
  expect((await gateOf(repo)).verdict).toBe(verdict);
});

test('a long log keeps its two ends, and says what was cut', async () => {
  const gate = await gateOf(
    withScript('echo first; yes a long and dull line | head -c 9000000; echo last; exit 1', { tier: 'T0' }),
  );
  const log = readFileSync(gate.log, 'utf8');
  expect(log.length).toBeLessThan(4_400_000);
  expect([log.slice(0, 5), /b3ubot cut 4\.\d MB/.test(log), log.slice(-5)]).toEqual([
    'first',
    true,
    'last\n',
  ]);
});

test('checks get certificates and proxies, but no login', () => {
  const open = { NODE_EXTRA_CA_CERTS: '/ca.pem', https_proxy: 'http://proxy.test:3128' };
  expect(checkEnvironment({ ...open, HTTP_PROXY: 'http://me:word@proxy.test' }, [])).toEqual({
    ...open,
    CI: 'true',
  });
});

test('an old git and Windows are turned away with the next step', async () => {
  const repo = withScript('');
  const git = findProgram('git', process.env.PATH, '.');
  writeFiles(repo.outside, {
    git: `#!/bin/sh\ncase "$*" in *' version') echo git version 2.29.3;; *) exec ${git} "$@";; esac`,
  });
  chmodSync(`${repo.outside}/git`, 0o755);
  const answer = await repo.run('check', { env: { PATH: `${repo.outside}:${process.env.PATH}` } });
  expect([answer.code, answer.output]).toEqual([4, expect.stringContaining('install git 2.30')]);
  expect(() => requirePlatform('win32')).toThrow('Windows');
});
