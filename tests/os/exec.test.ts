import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec } from '../../src/os/exec.ts';
import { temporaryFolder } from '../support/folders.ts';
import { isRunning } from '../support/processes.ts';

async function sh(script, { supervision, ...options } = {}) {
  const cwd = temporaryFolder();
  const output = join(cwd, 'output');
  const launch = { argv: ['sh', '-c', script], cwd, env: { PATH: process.env.PATH }, output };
  const ending = await exec({ timeoutMs: 60_000, ...launch, ...options }, supervision);
  return { ending, read: () => readFileSync(output, 'utf8') };
}

test('the exit status is data, and both streams reach the file in order', async () => {
  const { ending, read } = await sh('echo one; echo two >&2; echo three; exit 7');
  expect(ending).toEqual({ kind: 'exited', code: 7 });
  expect(read()).toBe('one\ntwo\nthree\n');
});

test('nothing is inherited: no variable, no stdin', async () => {
  expect((await sh('echo "[$HOME]"; cat')).read()).toBe('[]\n');
});

test('input reaches the program, and its lines come back', async () => {
  const lines = [];
  await sh('cat', { input: 'a\nb', onLine: (line) => lines.push(line) });
  expect(lines).toEqual(['a', 'b']);
});

test('a program that never reads its input still ends normally', async () => {
  expect((await sh('true', { input: 'x'.repeat(1e6) })).ending).toEqual({ kind: 'exited', code: 0 });
});

test('a grandchild neither holds up the wait nor outlives it', async () => {
  const { ending, read } = await sh('sleep 600 & echo $!');
  expect(ending).toEqual({ kind: 'exited', code: 0 });
  await expect.poll(() => isRunning(Number(read()))).toBe(false);
});

test('the time limit ends a program that ignores SIGTERM', async () => {
  expect((await sh('trap "" TERM; sleep 600', { timeoutMs: 200 })).ending).toEqual({ kind: 'timeout' });
});

test('a signal from outside and a missing program are told apart from an exit', async () => {
  expect((await sh('kill -KILL $$')).ending).toEqual({ kind: 'killed', signal: 'SIGKILL' });
  expect((await sh('', { argv: ['no-such-program'] })).ending.kind).toBe('unstarted');
});

test('an abort ends the program and throws its reason', async () => {
  const interrupt = new AbortController();
  const supervision = { signal: interrupt.signal, onStart: () => interrupt.abort(new Error('interrupted')) };
  await expect(sh('sleep 600', { supervision })).rejects.toThrow('interrupted');
});

test('a conversation goes both ways, and the process ends with it', async () => {
  const heard = [];
  const { ending } = await sh('while read -r word; do echo "$word$word"; done', {
    async converse(stdin, stdout) {
      for (const word of ['a', 'b']) {
        stdin.write(`${word}\n`);
        heard.push(String(await once(stdout, 'data')));
      }
    },
  });
  expect([heard, ending.kind]).toEqual([['aa\n', 'bb\n'], 'killed']);
});

test('a sandbox gets the command, and says what is started', async () => {
  const { read } = await sh('echo "$WHERE"', {
    sandbox: ({ argv, env }) => ({ argv: ['env', 'WHERE=inside', ...argv], env }),
  });
  expect(read()).toBe('inside\n');
});
