import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { makeVirtualenv } from '../support/python.ts';
import { BUGGY_DOUBLE_PROJECT } from '../support/samples.ts';
import { needs } from '../support/toolchains.ts';

const SHELL = { DATABASE_URL: 'postgres://db', PORT: '80', EDITOR: 'vi', UNHEARD_OF: '1', _: '/bin/b3ubot' };
const READS_VARIABLES = {
  'db.js': 'const { DATABASE_URL, ..._ } = process.env, port = process.env.PORT; // Use any EDITOR.',
};

test('init names what was detected, passes no variable by itself, and never overwrites', async () => {
  const repo = project({
    ...BUGGY_DOUBLE_PROJECT,
    ...READS_VARIABLES,
    'a: [b]/go.mod': '',
    'a: [b]/a_test.go': '',
  });
  const commands = async () => (await repo.run('doctor --json')).json.gates.map(({ use, cwd }) => [use, cwd]);
  const detected = await commands();

  expect((await repo.run('init --json', { env: SHELL })).json).toMatchObject({
    outcome: 'green',
    gates: [{}, {}],
  });
  const written = repo.read('b3ubot.yaml');
  expect(written).toContain('\n# env: [DATABASE_URL, PORT]\n');
  expect(existsSync(/\$schema=(.*)/.exec(written)[1])).toBe(true);
  expect(await commands()).toEqual(detected);

  repo.write({ 'b3ubot.yaml': '# mine' });
  expect([(await repo.run('init')).code, repo.read('b3ubot.yaml')]).toEqual([2, '# mine']);
});

test('with nothing to detect, init writes examples that work once uncommented', async () => {
  const repo = project({ 'deno.json': '' });
  await repo.run('init');
  expect((await repo.run('doctor --json')).json).toMatchObject({
    outcome: 'refused',
    gates: [],
    message: expect.stringContaining('run: [deno, test]'),
  });
  repo.write({ 'b3ubot.yaml': repo.read('b3ubot.yaml').replace(/^# (?= *\w+:)/gm, '') });
  expect((await repo.run('doctor --json')).json).toMatchObject({
    gates: [{ id: 'test', run: ['deno', 'test'] }],
    variables: { unset: ['DATABASE_URL'] },
  });
});

test('doctor says what would run and what is missing, and runs no check', async () => {
  needs('python');
  const checks = {
    script: { run: ['./mark.sh'], tier: 'T2' },
    unit: { use: 'pytest' },
    web: { use: 'jest', cwd: 'web' },
    odd: { run: ['curl'] },
    lost: { use: 'go_test', cwd: 'gone' },
  };
  const repo = project({
    ...READS_VARIABLES,
    'b3ubot.yaml': JSON.stringify({ checks, env: ['PORT'], providers: { mine: { command: ['true'] } } }),
    'mark.sh': '#!/bin/sh\ntouch ran',
    'web/package.json': '{ "devDependencies": { "jest": "30" } }',
  });
  const python = makeVirtualenv(repo.root);

  const { code, json, output } = await repo.run('doctor --json', { env: SHELL });
  expect([code, repo.has('ran')]).toEqual([4, false]);
  expect(json.gates).toMatchObject([
    { id: 'unit', program: python, ready: false, remedy: '.venv/bin/python -m pip install pytest' },
    { id: 'web', program: null, remedy: 'cd web && npm install' },
    { id: 'odd', cause: 'curl is not on the allowlist' },
    { id: 'lost', cause: 'the folder gone does not exist' },
    { id: 'script', ready: true },
  ]);
  expect(json.variables).toMatchObject({
    passed: ['PORT'],
    mentioned: [{ name: 'DATABASE_URL', file: 'db.js' }],
  });
  expect(json.providers).toContainEqual({ name: 'human', usable: false, detail: 'needs a terminal' });
  expect(json.providers[0]).toMatchObject({ name: 'mine', usable: true });
  expect(output).not.toContain(SHELL.DATABASE_URL);
});
