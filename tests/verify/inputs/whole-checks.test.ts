import { once } from 'node:events';
import { rmSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { project } from '../../support/project.ts';
import { needs } from '../../support/toolchains.ts';

/** A project whose one gate, a shell script, has passed. */
async function passed(script, files = {}) {
  const checks = { unit: { tier: 'T1', run: ['sh', 'gate.sh'] } };
  const repo = project({
    'b3ubot.yaml': JSON.stringify({ checks }),
    'gate.sh': `${script}\n`,
    'notes/todo.md': 'one\n',
    'data/a.txt': 'good\n',
    '.gitignore': 'out\nlocal.txt\n',
    ...files,
  });
  const check = async (flags = '', options = {}) =>
    (await repo.run(`check --json --why ${flags}`, options)).json.gates[0];
  expect(await check()).toMatchObject({ verdict: 'pass', cached: false });
  return { ...repo, check };
}

describe.runIf(process.platform === 'linux')('a check is reused by what it read', () => {
  test('an edit that it did not read runs nothing, and is logged for the new tree', async () => {
    const repo = await passed('grep good data/a.txt');
    repo.write({ 'notes/todo.md': 'two\n', 'notes/new.md': '' });

    expect(await repo.check()).toMatchObject({ verdict: 'pass', cached: true });
    expect(new Set(repo.rows().map(({ tree }) => tree)).size).toBe(2);
    expect(await repo.check('--no-cache')).toMatchObject({ cached: false });
  });

  test.each([
    ['a file read by a grandchild', 'sh -c "grep good data/a.txt"', { 'data/a.txt': 'evil\n' }, 'data/a.txt'],
    [
      'a path from another folder',
      'cd notes && grep good ../data/a.txt',
      { 'data/a.txt': 'evil\n' },
      'data/a.txt',
    ],
    ['a path that was not there', 'test ! -e data/stop', { 'data/stop': '' }, 'data/stop'],
    ['an ignored path that was not there', 'test ! -e local.txt', { 'local.txt': '' }, 'local.txt'],
    ['a listing', 'test "$(ls data)" = a.txt', { 'data/b.txt': '' }, 'the listing of data/'],
    ['a size', 'test -s data/a.txt', { 'data/a.txt': '' }, 'data/a.txt'],
    [
      'a file that it copied away',
      'd=$(mktemp -d); cp -r data $d; grep good $d/data/a.txt',
      { 'data/a.txt': 'evil\n' },
      'data/a.txt',
    ],
    [
      'a file behind a link that it made and removed',
      'd=$(mktemp -d); ln -s "$PWD/data" $d/l; grep good $d/l/a.txt && rm $d/l',
      { 'data/a.txt': 'evil\n' },
      'data/a.txt',
    ],
  ])('%s counts', async (_, script, edit, name) => {
    const repo = await passed(script);
    repo.write(edit);

    expect(await repo.check()).toMatchObject({ verdict: 'fail', why: `${name} changed` });
  });

  test('a link that now leads elsewhere counts', async () => {
    const repo = await passed('test ! -e current || grep good current', { 'data/b.txt': 'evil\n' });
    symlinkSync('data/a.txt', join(repo.root, 'current'));
    expect(await repo.check()).toMatchObject({ verdict: 'pass', cached: false });
    rmSync(join(repo.root, 'current'));
    symlinkSync('data/b.txt', join(repo.root, 'current'));

    expect(await repo.check()).toMatchObject({ verdict: 'fail' });
  });

  test('what it built is built again once it is gone', async () => {
    const repo = await passed('mkdir -p out && cp data/a.txt out/');
    await repo.check();
    rmSync(join(repo.root, 'out'), { recursive: true });
    repo.write({ 'notes/todo.md': 'two\n' });

    expect(await repo.check()).toMatchObject({ verdict: 'pass', cached: false });
    expect(repo.has('out/a.txt')).toBe(true);
  });

  test('a file that was put back as it was counts as unchanged', async () => {
    const repo = await passed('grep good data/a.txt');
    repo.write({ 'data/a.txt': 'evil\n' });
    repo.write({ 'data/a.txt': 'good\n', 'notes/todo.md': 'two\n' });

    expect(await repo.check()).toMatchObject({ cached: true });
  });

  test('any change counts for a check that uses a server on this machine', async () => {
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const repo = await passed(
      `node -e "require('net').connect(${server.address().port}, '127.0.0.1').resume()"`,
    );
    repo.write({ 'notes/todo.md': 'two\n' });

    expect(await repo.check()).toMatchObject({
      cached: false,
      why: expect.stringContaining('uses the server at'),
    });
  });

  test('without the tracer any change counts, and --why says so', async () => {
    const repo = await passed('true');
    const untraced = { env: { B3UBOT_TRACE: 'off' } };
    await repo.check('--no-cache', untraced);
    repo.write({ 'notes/todo.md': 'two\n' });

    expect((await repo.check('', untraced)).why).toBe(
      'any change counts for it, because B3UBOT_TRACE is off',
    );
  });

  test('a check that is itself a debugger passes, untraced', async () => {
    needs('python');
    const script = `python3 -c "import ctypes, sys; sys.exit(ctypes.CDLL(None).ptrace(0, 0, 0, 0))"`;
    const repo = await passed(script);
    repo.write({ 'notes/todo.md': 'two\n' });

    expect(await repo.check()).toMatchObject({ verdict: 'pass', why: expect.stringContaining('debugger') });
  });

  test.each([
    ['read apart', 'true', 'begin begin end end'],
    ['write what the other reads', 'mkdir -p out; date > out/b', 'begin end begin end'],
  ])('gates that %s are run in the order that is safe', async (_, second, order) => {
    // A cache is no input, so the gates can note their order there.
    const note = (word) => `mkdir -p .mypy_cache; echo ${word} >> .mypy_cache/order`;
    const script = (work) => `${note('begin')}; cat notes/todo.md; ${work}; sleep 2; ${note('end')}\n`;
    const checks = { a: { tier: 'T0', run: ['sh', 'a.sh'] }, b: { tier: 'T0', run: ['sh', 'b.sh'] } };
    const scripts = { 'a.sh': script('cat out/b'), 'b.sh': script(second) };
    const repo = await passed('', { 'b3ubot.yaml': JSON.stringify({ checks }), ...scripts, 'out/b': '' });
    await repo.check();
    repo.write({ 'notes/todo.md': 'two\n', '.mypy_cache/order': '' });
    await repo.check();

    expect(repo.read('.mypy_cache/order').trim().split('\n').join(' ')).toBe(order);
  });
});
