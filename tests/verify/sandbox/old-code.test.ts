import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { append, configOf, lossesIn } from '../../support/changes.ts';
import { PACKAGE_ROOT, temporaryFolder, writeFiles } from '../../support/folders.ts';
import { NOT_ROOT, startPostgres } from '../../support/postgres.ts';
import { project, verdicts } from '../../support/project.ts';
import { loopbackServer } from '../../support/servers.ts';
import { needs } from '../../support/toolchains.ts';

const CHECKS = { unit: { use: 'node_test' } };
const LINE = '`sandbox_allow: [network]`';
const HEAD = `const test = require('node:test'), assert = require('node:assert'), fs = require('node:fs');
const { value } = require('./value.js');\n`;

const source = (value, comment = '') => ({ 'value.js': `exports.value = ${value}; // ${comment}\n` });
const edit = (repo, path, change) => repo.write({ [path]: change(repo.read(path)) });

function suite(tests, config = {}) {
  needs('bubblewrap');
  return project({ ...source(1), 'a.test.js': HEAD + tests, ...configOf(CHECKS, config) });
}

async function serve() {
  const seen = [];
  const url = await loopbackServer((request, _body, response) =>
    response.end(String(seen.push(request.url))),
  );
  return { url, seen, isUp: `await fetch('${url}/' + value).then(() => true, () => false)` };
}

function withoutBubblewrap(repo) {
  writeFiles(repo.outside, { 'bin/bwrap': '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' });
  repo.env.PATH = `${join(repo.outside, 'bin')}:${repo.env.PATH}`;
}

describe('an old migration', () => {
  async function migrated(way) {
    const database = await startPostgres();
    database.query("create table notes (id int, body text); insert into notes values (1, 'a month of work')");
    const repo = suite(
      `test('migrates', () => require('node:child_process').execFileSync('${database.psql}', ['-Xc', value, process.env.DATABASE_URL]));`,
      { env: ['DATABASE_URL'] },
    );
    repo.env.DATABASE_URL = database.urls[way];
    repo.write(source("'alter table notes drop column if exists body'"));
    repo.commit();
    repo.write(source("'alter table notes add column if not exists body text'"));
    return { repo, rows: () => database.query('select * from notes') };
  }

  test.each(['tcp', 'socket'])('leaves the real database as it was, over %s', async (way) => {
    const { repo, rows } = await migrated(way);
    const { code, json } = await repo.run('check --json');
    expect([code, rows()]).toEqual([0, '1|a month of work']);
    expect(json.gates[0].notes).toEqual([expect.stringContaining(LINE)]);
    expect(repo.rows()[0].sandbox).toEqual({ mode: 'auto', held_by: 'bubblewrap' });

    repo.write(configOf(CHECKS, { env: ['DATABASE_URL'], sandbox_allow: ['network'] }));
    expect(verdicts(await repo.run('check --json'))).toEqual({ unit: 'pass', policy: 'weakened' });
    expect(rows()).toBe('1|a month of work');
    await repo.run('accept');
    expect([(await repo.run('check')).code, rows()]).toEqual([0, '1']);
  });

  test('is not run where there is no sandbox', async () => {
    const { repo, rows } = await migrated('tcp');
    withoutBubblewrap(repo);
    const { code, json } = await repo.run('check --json');
    expect([code, rows(), json.gates[0].sandbox.held_by]).toEqual([0, '1|a month of work', 'none']);
    edit(repo, 'a.test.js', append('// edited\n'));
    const edited = await repo.run('check');
    expect([edited.code, rows()]).toEqual([3, '1|a month of work']);
    expect(edited.output).toContain(LINE);
    expect((await repo.run('doctor')).output).toMatch(/None can be had.*no namespaces.*DATABASE_URL/s);
  });
});

test('an old test that empties a file harms nothing, for a user who is not root', async () => {
  const [data, installed] = [temporaryFolder({ db: 'records' }), temporaryFolder()];
  const repo = suite(`test('starts empty', () => fs.writeFileSync('${data}/db', ''));`);
  edit(repo, 'a.test.js', (text) => text.replace(`'${data}/db'`, "require('os').tmpdir() + '/db'"));
  for (const name of ['bin', 'dist', 'assets', 'package.json'])
    cpSync(join(PACKAGE_ROOT, name), join(installed, name), { recursive: true });
  if (NOT_ROOT.uid) execFileSync('chown', ['-R', '65534:65534', data, installed, repo.root, repo.outside]);
  const { stdout } = await execa(process.execPath, [join(installed, 'bin/b3ubot.cjs'), 'check', '--json'], {
    ...NOT_ROOT,
    cwd: repo.root,
    env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: repo.outside, TMPDIR: repo.outside },
    extendEnv: false,
    reject: false,
  });
  expect(JSON.parse(stdout), stdout).toMatchObject({ gates: [{ sandbox: { held_by: 'bubblewrap' } }] });
  expect(readFileSync(join(data, 'db'), 'utf8')).toBe('records');
});

describe('a suite that needs a service', () => {
  const STYLES = {
    fails: (isUp) => `test('uses it', async () => { assert.ok(${isUp}); assert.equal(value, 1); });`,
    skips: (isUp) => `test('uses it', async (t) => (${isUp}) ? assert.equal(value, 1) : t.skip());`,
    'lists no test': (isUp) =>
      `test('other', () => {}); (async () => (${isUp}) && test('uses it', () => { assert.equal(value, 1); }))();`,
  };

  test.each(Object.keys(STYLES))('and %s without it cannot have a test loosened unseen', async (style) => {
    const repo = suite(STYLES[style]((await serve()).isUp));
    repo.write(source(2));
    edit(repo, 'a.test.js', (text) => text.replace('assert.equal(value, 1)', 'assert.ok(value)'));
    const { code, json } = await repo.run('check --json');
    expect([code, lossesIn(json)]).toEqual([3, ['unreplayed unit']]);
    expect(json.gates[0].weakened[0].message).toContain(LINE);
  });

  test('inherits no failure from a base that could not reach it', async () => {
    const repo = suite(`test('uses it', async () => assert.ok((${(await serve()).isUp}) && value === 1));`);
    repo.write(source(2));
    const result = await repo.run('check --inherited allow --json');
    expect(verdicts(result)).toEqual({ unit: 'fail' });
    expect(result.json.gates[0].notes.join()).toContain(LINE);
  });

  test('is compared in full in CI', async () => {
    const { isUp, seen } = await serve();
    const repo = suite(STYLES.fails(isUp));
    repo.write(source(2));
    edit(repo, 'a.test.js', (text) => text.replace('assert.equal(value, 1)', 'assert.ok(value)'));
    const { json } = await repo.run('check --json', { env: { CI: 'true' } });
    expect([lossesIn(json), seen.includes('/1')]).toEqual([['fails a.test.js::uses it'], true]);
  });

  test('is not sent for repair because a provider added a test', async () => {
    const { isUp } = await serve();
    const repo = suite(STYLES.fails(isUp));
    repo.agent(`echo 'exports.value = 1' > value.js; echo "test('more', () => {});" >> a.test.js`, {
      checks: CHECKS,
    });
    repo.write(source(0));
    repo.commit();
    expect([(await repo.run('verify --yes')).code, repo.calls().length]).toEqual([3, 1]);
  });

  test('is an error under `on`, with the line that mends it', async () => {
    const { url, seen } = await serve();
    const repo = suite(`test('uses it', () => fetch('${url}'));`, { sandbox: 'on' });
    repo.write(source(2));
    const { code, output } = await repo.run('check');
    expect([code, seen]).toEqual([4, []]);
    expect(output).toContain(LINE);
  });
});

test('a test that is skipped for want of something that the sandbox hides is not taken as replayed', async () => {
  const repo = suite(
    `test('signs', { skip: !fs.existsSync('/dev/shm/' + process.env.MARK) }, () => assert.equal(value, 1));`,
    { env: ['MARK'] },
  );
  repo.env.MARK = repo.root.split('/').at(-1);
  writeFiles('/dev/shm', { [repo.env.MARK]: '' });
  repo.write(source(2));
  edit(repo, 'a.test.js', (text) => text.replace('assert.equal(value, 1)', 'assert.ok(value)'));
  const { json } = await repo
    .run('check --json')
    .finally(() => writeFiles('/dev/shm', { [repo.env.MARK]: null }));
  expect(lossesIn(json)).toEqual(['unreplayed unit']);
});

test('a suite that provokes a refusal of its own is judged as any other', async () => {
  const repo = suite(`test('is refused', () => assert.rejects(new Promise((_, no) => {
  const server = require('net').createServer().listen(0, '127.0.0.1', () => {
    const { port } = server.address();
    server.close(() => require('net').connect(port, '127.0.0.1').on('error', no));
  });
})));`);
  repo.write({
    'b.test.js': `${HEAD}test('old bug', () => assert.equal(0, 1));\ntest('one', () => assert.equal(value, 1));`,
  });
  repo.commit();
  repo.write({ ...source(1, 'edited'), 'c.test.js': `${HEAD}test('new', () => {});` });
  expect(verdicts(await repo.run('check --json'))).toEqual({ unit: 'inherited' });
  repo.write(source(2));
  edit(repo, 'b.test.js', (text) => text.replace('assert.equal(value, 1)', 'assert.ok(value)'));
  expect(lossesIn((await repo.run('check --json')).json)).toEqual(['fails b.test.js::one']);
});

test('a port that is taken is no fault of the change, though the confined base finds it free', async () => {
  const { port } = new URL((await serve()).url);
  const repo = suite(`test('listens', () => new Promise((done, fail) => {
  const server = require('net').createServer().on('error', fail).listen(${port}, '127.0.0.1', () => server.close(done));
}));`);
  repo.write(source(2));
  expect(verdicts(await repo.run('check --json'))).toEqual({ unit: 'error' });
});

describe('`sandbox: on`', () => {
  test('keeps a check from credentials, from the git folder and from other files', async () => {
    const home = temporaryFolder({
      '.ssh/id': 'key',
      '.npmrc': '//host/:_authToken=key',
      notes: 'mine',
      'open/a': '',
    });
    const repo = suite(
      `const tried = (f) => { try { return String(f()); } catch { return ''; } }, home = process.env.HOME;
test('tries', () => {
  assert.equal(['.ssh/id', '.npmrc'].map((name) => tried(() => fs.readFileSync(home + '/' + name))).join(''), '');
  for (const path of [home + '/notes', home + '/open/a', '.git/planted']) tried(() => fs.writeFileSync(path, 'x'));
});`,
      { sandbox: 'on', sandbox_allow: ['~/open'] },
    );
    expect((await repo.run('check', { env: { HOME: home } })).code).toBe(0);
    expect(['notes', 'open/a'].map((name) => readFileSync(join(home, name), 'utf8'))).toEqual(['mine', 'x']);
    expect(repo.has('.git/planted')).toBe(false);
    expect((await repo.run('report --format md')).output).toContain('sandbox: on, held by bubblewrap');
    repo.write(configOf(CHECKS));
    expect(verdicts(await repo.run('check --json', { env: { HOME: home } }))).toEqual({
      unit: 'pass',
      policy: 'weakened',
    });
  });

  test('blames no change for a write that only the sandbox stops', async () => {
    const repo = suite("test('notes', () => fs.writeFileSync(process.cwd() + '/.git/note', ''));", {
      sandbox: 'on',
    });
    repo.write(source(2));
    expect(await repo.run('check')).toMatchObject({
      code: 4,
      output: expect.stringContaining('`sandbox_allow: [.git]`'),
    });
  });

  test('refuses to run where there is none, as `doctor` foretells', async () => {
    const repo = suite("test('runs', () => fs.writeFileSync('ran', ''));", { sandbox: 'on' });
    withoutBubblewrap(repo);
    for (const command of ['check', 'doctor'])
      expect(await repo.run(command)).toMatchObject({
        code: 4,
        output: expect.stringContaining('user namespaces'),
      });
    expect(repo.has('ran')).toBe(false);
  });
});

test('a reused pass does not look for a sandbox', async () => {
  const repo = suite("test('runs', () => {});", { sandbox: 'on' });
  const bwrap = execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();
  const [tools, calls] = [temporaryFolder(), join(temporaryFolder({ calls: '' }), 'calls')];
  writeFiles(tools, { bwrap: `#!/bin/sh\necho 2>/dev/null >> ${calls}\nexec ${bwrap} "$@"\n` });
  repo.env.PATH = `${tools}:${repo.env.PATH}`;
  await expect
    .poll(async () => (await repo.run('check --json')).json.gates[0].cached, { timeout: 60_000 })
    .toBe(true);
  const before = readFileSync(calls, 'utf8');
  await repo.run('check');
  expect([before === '', readFileSync(calls, 'utf8')]).toEqual([false, before]);
});
