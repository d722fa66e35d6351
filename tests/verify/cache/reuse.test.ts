import {
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test, vi } from 'vitest';
import { takeSnapshot } from '../../../src/repo/snapshot.ts';
import { locateWorkspace } from '../../../src/repo/workspace.ts';
import { PACKAGE_ROOT, writeFiles } from '../../support/folders.ts';
import { project } from '../../support/project.ts';

const LONG_AGO = new Date('2020-01-01');

/** Notes each of its runs beside the project, where files also tell it to fail or to hang. */
const GATE = `echo "$PWD" >> "$TMPDIR/runs"
if [ -e "$TMPDIR/hang" ]; then sleep 60; fi
test ! -e "$TMPDIR/fail"
`;

function config(unit = {}) {
  const checks = { unit: { tier: 'T1', run: ['sh', 'gate.sh'], ...unit } };
  return { 'b3ubot.yaml': JSON.stringify({ checks, env: ['MODE'] }) };
}

/** A dirty project whose gate has passed. */
async function passed(unit = {}) {
  const repo = project({ ...config(unit), 'gate.sh': GATE, '.gitignore': 'node_modules\n.venv\n.env\n' });
  repo.write({ 'kept.txt': 'one\n', 'edited.txt': 'one\n' });
  utimesSync(join(repo.root, 'kept.txt'), LONG_AGO, LONG_AGO);
  repo.commit();
  repo.write({
    'edited.txt': 'two\n',
    'node_modules/dep/index.js': '',
    '.venv/lib/python3/site-packages/dep/a.py': '',
  });
  writeFiles(repo.outside, { 'bin/node': '#!/bin/sh\n' });
  repo.write({ '.venv/bin/python': '#!/bin/sh\n' });
  utimesSync(join(repo.root, 'edited.txt'), LONG_AGO, LONG_AGO);
  // What it reads is not known, so all of the tree counts.
  repo.env.B3UBOT_TRACE = 'off';
  repo.env.PATH = `${repo.outside}/bin:${repo.env.PATH}`;

  const log = join(repo.outside, 'runs');
  const runs = () =>
    (existsSync(log) ? readFileSync(log, 'utf8').split('\n') : []).filter((at) => at === repo.root).length;
  /** Whether the command really ran the gate, which its answer must agree with. */
  async function ran(words = 'check') {
    const before = runs();
    const { json } = await repo.run(`${words} --json`);
    expect(json.gates[0].cached).toBe(runs() === before);
    return runs() > before;
  }
  expect(await ran()).toBe(true);
  return { repo, ran, runs };
}

function editKeepingSizeAndDate(repo, path) {
  repo.write({ [path]: 'six\n' });
  utimesSync(join(repo.root, path), LONG_AGO, LONG_AGO);
}

function reinstall(repo, folder, file) {
  rmSync(join(repo.root, folder), { recursive: true });
  repo.write({ [`${folder}/${file}`]: '' });
}

const CHANGES = {
  'an edit of a clean file that keeps its size and date': (repo) => editKeepingSizeAndDate(repo, 'kept.txt'),
  'an edit of a dirty file that keeps its size and date': (repo) =>
    editKeepingSizeAndDate(repo, 'edited.txt'),
  'an edit that git is told to overlook': (repo) => {
    repo.git('update-index', '--assume-unchanged', 'kept.txt');
    repo.write({ 'kept.txt': 'seven\n' });
  },
  'a new untracked file': (repo) => repo.write({ 'new/file.txt': '' }),
  'a change of mode': (repo) => chmodSync(join(repo.root, 'edited.txt'), 0o755),
  'another base under the same tree': (repo) => repo.commit(),
  'a changed check': (repo) => repo.write(config({ timeout: 700 })),
  'a passed variable': (repo) => Object.assign(repo.env, { MODE: 'other' }),
  'an ignored .env file': (repo) => repo.write({ '.env': 'MODE=other\n' }),
  'another Node on the same PATH': (repo) => writeFiles(repo.outside, { 'bin/node': '#!/bin/sh\n# 2\n' }),
  'another Python in the virtualenv': (repo) => repo.write({ '.venv/bin/python': '#!/bin/sh\n# 2\n' }),
  'an edit deep inside an installed package': (repo) => repo.write({ 'node_modules/dep/index.js': '// 2' }),
  'an ignored generated file': (repo) =>
    repo.write({ '.git/info/exclude': 'made', 'made/deep/zero.js': '0' }),
  'an edit of that file': (repo) => repo.write({ 'made/deep/zero.js': '1' }),
  'a source file that is named like a step': (repo) => repo.write({ 'steps/step.1.js': '' }),
  'a new file beside a false mark of a cache': (repo) =>
    repo.write({ 'new/CACHEDIR.TAG': '', 'new/more.txt': '' }),
  'a file whose name is not UTF-8': (repo) =>
    writeFileSync(Buffer.from(`${repo.root}/caf\xe9.txt`, 'latin1'), ''),
  'an edit of that one': (repo) => writeFileSync(Buffer.from(`${repo.root}/caf\xe9.txt`, 'latin1'), '2'),
  'a link that leaves the workspace': (repo) =>
    symlinkSync(join(repo.outside, 'library'), join(repo.root, 'library')),
  'an edit behind that link': (repo) => writeFiles(repo.outside, { 'library/deep/a.js': '' }),
  'an editable install': (repo) =>
    repo.write({ '.venv/lib/python3/site-packages/own.pth': `${repo.outside}/own\n` }),
  'an edit of its source': (repo) => writeFiles(repo.outside, { 'own/a.py': '' }),
  'a reinstalled npm package': (repo) => reinstall(repo, 'node_modules/dep', 'index.js'),
  'a reinstalled Python package': (repo) => reinstall(repo, '.venv/lib/python3/site-packages/dep', 'a.py'),
};

test('each change to what a pass rests on forces a real run, whose pass is reused in turn', async () => {
  const { repo, ran } = await passed();
  for (const [name, change] of Object.entries(CHANGES)) {
    change(repo);
    expect(await ran(), name).toBe(true);
    expect(await ran(), `nothing after ${name}`).toBe(false);
  }
});

test("staging, a touch, a withheld variable and a tool's cache do not", async () => {
  const { repo, ran } = await passed();
  repo.git('add', '--all');
  repo.write({ 'kept.txt': 'one\n', 'node_modules/.cache/entry': '' });
  repo.env.UNRELATED = '1';
  expect(await ran()).toBe(false);
  expect(repo.rows()).toHaveLength(1);
});

test('line ends that git does not see force a run, staged or not', async () => {
  const { repo, ran } = await passed();
  repo.write({ '.gitattributes': '* text=auto\n' });
  repo.commit();
  expect([await ran(), await ran()]).toEqual([true, false]);
  repo.write({ 'kept.txt': 'one\r\n' });
  repo.git('add', 'kept.txt');
  expect([await ran(), await ran()]).toEqual([true, false]);
});

test('another build of the same version reuses nothing', async () => {
  const { repo } = await passed();
  for (const part of ['bin', 'dist', 'assets', 'dag'])
    cpSync(join(PACKAGE_ROOT, part), join(repo.outside, 'other', part), { recursive: true });
  const other = [join(repo.outside, 'other/bin/b3ubot.cjs'), 'check', '--json'];
  const { stdout } = await execa(process.execPath, other, {
    cwd: repo.root,
    env: repo.env,
    extendEnv: false,
  });
  expect(JSON.parse(stdout).gates[0].cached).toBe(false);
});

test('--no-cache runs the setup again', async () => {
  const repo = project({
    'b3ubot.yaml': 'setup: [sh, setup.sh]\nchecks: { unit: { run: ["true"] } }',
    'setup.sh': 'printf x >> "$TMPDIR/setups"',
  });
  for (const words of ['check', 'check', 'check --no-cache']) await repo.run(words);
  expect(readFileSync(join(repo.outside, 'setups'), 'utf8')).toBe('xx');
});

test('verify and --no-cache always run, and check reuses their pass', async () => {
  const { repo, ran } = await passed();
  for (const words of ['verify --yes', 'verify --yes', 'check --no-cache']) {
    expect(await ran(words), words).toBe(true);
    expect(await ran(), `check after ${words}`).toBe(false);
  }
  const lastTwo = { rows: [{ attempt: 1 }, { attempt: 0 }], more: true };
  expect((await repo.run('log --limit 2 --json')).json).toMatchObject(lastTwo);
});

test('passes against two bases stand side by side', async () => {
  const { repo, ran } = await passed();
  repo.git('branch', 'earlier', 'HEAD~');
  expect([await ran('check --base earlier'), await ran(), await ran('check --base earlier')]).toEqual([
    true,
    false,
    false,
  ]);
});

test('a script is never reused', async () => {
  const { ran } = await passed({ tier: 'T2' });
  expect(await ran()).toBe(true);
});

test('a later failure on the same tree ends the pass, whatever flags it was found with', async () => {
  const { repo, ran } = await passed();
  writeFiles(repo.outside, { fail: '' });
  expect(await ran('verify --yes --inherited allow')).toBe(true);
  expect(await ran()).toBe(true);
  expect(await ran()).toBe(true);
});

test.each(['SIGINT', 'SIGKILL'])('a run that %s cuts short ends the pass before it', async (signal) => {
  const { repo, ran, runs } = await passed();
  writeFiles(repo.outside, { hang: '' });
  const running = repo.start('verify --yes');
  await vi.waitUntil(() => runs() === 2, { timeout: 60_000 });
  running.kill(signal);
  await running;
  rmSync(join(repo.outside, 'hang'));
  expect(await ran()).toBe(true);
});

test('an edit in the second in which git indexed a file is seen, though git misses it', async () => {
  const repo = project();
  const workspace = await locateWorkspace(repo.root, undefined);
  await takeSnapshot(workspace);
  await sleep(1030 - (Date.now() % 1000));
  repo.write({ 'old.txt': 'one\n' });
  utimesSync(join(repo.root, 'old.txt'), LONG_AGO, LONG_AGO);
  repo.git('add', 'old.txt');
  const before = (await takeSnapshot(workspace)).tree;
  editKeepingSizeAndDate(repo, 'old.txt');
  expect((await takeSnapshot(workspace)).tree).not.toBe(before);
});
