import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { holdingGate, lineIn } from '../support/faults.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { isRunning } from '../support/processes.ts';
import { project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, FIXED_DOUBLE, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';

/** A unit in VERIFYING whose change is right, and whose gate can be held. */
async function heldUnit() {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  repo.write({ 'gate.sh': holdingGate(repo) });
  await repo.run('ratify --yes');
  repo.write({ 'answer.txt': '42\n' });
  expect((await repo.run('execute --adopt --yes')).code).toBe(0);
  return repo;
}

/** Starts `verify`, and gives it once its gate is waiting. Later runs of the gate do not wait. */
async function startHeld(repo) {
  writeFiles(repo.outside, { hold: '', pids: '' });
  const command = repo.start('verify --yes');
  const pids = (await lineIn(join(repo.outside, 'pids'))).split(' ').map(Number);
  writeFiles(repo.outside, { hold: null });
  onTestFinished(() => {
    command.kill('SIGKILL');
    if (pids.some(isRunning)) process.kill(-pids[0], 'SIGKILL');
  });
  return { command, pids };
}

test('a second writer is told who holds the workspace, while readers and check go on', async () => {
  const repo = await heldUnit();
  const { command, pids } = await startHeld(repo);

  const second = await repo.run('undo --json');
  expect([second.code, second.json.outcome]).toEqual([2, 'refused']);
  expect(second.output).toContain(`\`b3ubot verify\` (process ${command.pid})`);
  expect((await repo.run('status --json')).json).toMatchObject({
    state: 'VERIFYING',
    running: { command: 'verify', pid: command.pid },
  });
  expect((await repo.run('check')).code).toBe(0);
  expect(pids.filter(isRunning)).toEqual(pids);
});

test('SIGINT and SIGTERM end the gate and its children, and the unit resumes', async () => {
  const repo = await heldUnit();
  for (const [signal, code] of Object.entries({ SIGINT: 130, SIGTERM: 143 })) {
    const { command, pids } = await startHeld(repo);
    command.kill(signal);
    expect((await command).exitCode).toBe(code);
    expect(pids.filter(isRunning)).toEqual([]);
  }
  expect(repo.rows()).toEqual([]);
  expect((await repo.run('verify --yes')).code).toBe(0);
});

test('Ctrl-C, which also ends a running git, is an interruption and not a failure of git', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  writeFiles(repo.outside, { 'bin/git': '#!/bin/sh\nkill -INT $PPID $$\n' });
  const { code, output } = await repo.run('check', { env: { PATH: `${repo.outside}/bin:${repo.env.PATH}` } });
  expect([code, output]).toEqual([130, expect.stringContaining('interrupted by SIGINT')]);
});

test('the next command ends the gate that a killed b3ubot left, and its lock is free at once', async () => {
  const repo = await heldUnit();
  const { command, pids } = await startHeld(repo);
  const notes = join(repo.home, 'workspaces/local/children');
  await expect.poll(() => readdirSync(notes), { timeout: 30_000 }).toHaveLength(1);
  command.kill('SIGKILL');
  await command;
  expect(pids.filter(isRunning)).toEqual(pids);

  // With another scratch folder, only the note can lead to the gate.
  expect((await repo.run('verify --yes', { env: { TMPDIR: temporaryFolder() } })).code).toBe(0);
  expect(pids.filter(isRunning)).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  'so it does when the kill came before the gate was noted',
  async () => {
    const repo = await heldUnit();
    const { command, pids } = await startHeld(repo);
    command.kill('SIGKILL');
    await command;
    rmSync(join(repo.home, 'workspaces/local/children'), { recursive: true, force: true });

    expect((await repo.run('status')).code).toBe(0);
    expect(pids.filter(isRunning)).toEqual([]);
    expect(
      readdirSync(repo.outside, { recursive: true }).filter((path) => path.includes('process-')),
    ).toEqual([]);
  },
);

test("of 20 commands at once after a crash, one writes, and the checks' rows form one chain", async () => {
  const repo = await heldUnit();
  const crashed = await startHeld(repo);
  crashed.command.kill('SIGKILL');
  await crashed.command;

  const times = (amount, words) => Promise.all(Array.from({ length: amount }, () => repo.run(words)));
  const [writers, checks, readers] = await Promise.all([
    times(8, 'verify U1 --yes'),
    times(8, 'check U1'),
    times(4, 'status'),
  ]);

  // A writer that comes late finds the unit in RETRO, which refuses it as well.
  expect(writers.map(({ code }) => code).sort()).toEqual([0, 2, 2, 2, 2, 2, 2, 2]);
  expect([...checks, ...readers].filter(({ code }) => code !== 0)).toEqual([]);
  const rows = repo.rows();
  expect(rows).toHaveLength(9);
  expect(rows.map(({ prev }) => prev)).toEqual([null, ...rows.slice(0, -1).map(({ hash }) => hash)]);
});

test('a file that vanishes from the home while `node --test` looks for tests is no failure', async () => {
  const repo = project({
    ...BUGGY_DOUBLE_PROJECT,
    ...FIXED_DOUBLE,
    'package.json': '{ "type": "module", "scripts": { "test": "node --require=./vanish.cjs --test" } }',
    'vanish.cjs': `const fs = require('fs');
if (process.execArgv.includes('--test')) process.on('exit', () => fs.readdirSync('.git/b3ubot').includes('lock') && fs.unlinkSync('.git/b3ubot/lock'));`,
  });
  // To the search, a link to nowhere is a name that was listed and is then not found.
  mkdirSync(repo.home);
  symlinkSync('nowhere', join(repo.home, 'lock'));
  expect((await repo.run('check --json')).json.gates).toMatchObject([
    { verdict: 'pass', tests: { passed: 2 } },
  ]);
});

test('two workspaces that share a home neither wait for each other nor see each other', async () => {
  const first = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  const second = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  const home = join(first.outside, 'home');
  for (const repo of [first, second]) {
    repo.env.B3UBOT_HOME = home;
    repo.write({ 'gate.sh': holdingGate(repo) });
    expect((await repo.run('ratify --yes')).code).toBe(0);
    repo.write({ 'answer.txt': '42\n' });
    await repo.run('execute --adopt --yes');
  }
  const { pids } = await startHeld(first);

  expect((await second.run('verify --yes --json')).json.state).toBe('RETRO');
  expect((await first.run('status --json')).json.state).toBe('VERIFYING');
  expect(pids.filter(isRunning)).toEqual(pids);
  expect(readFileSync(join(home, 'verifications.jsonl'), 'utf8').trimEnd().split('\n')).toHaveLength(1);
});
