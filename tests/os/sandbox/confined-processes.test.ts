import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { exec } from '../../../src/os/exec.ts';
import { confineWithBubblewrap } from '../../../src/os/sandbox/bubblewrap.ts';
import { probeSandbox } from '../../../src/os/sandbox/probe.ts';
import { seatbeltProfile } from '../../../src/os/sandbox/seatbelt.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { isAnyRunning } from '../../support/processes.ts';
import { loopbackServer } from '../../support/servers.ts';
import { needs } from '../../support/toolchains.ts';

const WAYS = {
  'as probed': () => probeSandbox(process.env),
  'with no overlays': () => ({
    confine: (policy) => (command) =>
      confineWithBubblewrap({ program: 'bwrap', hasOverlays: false }, policy, command),
  }),
};

const connecting = (address) =>
  `node -e "net.connect(${address}).on('connect', () => process.exit(0)).on('error', () => process.exit(1))"`;

async function listenAt(path) {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(path), 'listening');
  onTestFinished(() => server.close());
}

describe.each(Object.keys(WAYS))('bubblewrap %s', (way) => {
  async function sandbox(files = {}) {
    needs('bubblewrap');
    const mechanism = await WAYS[way]();
    const [copy, outside] = [
      temporaryFolder(files),
      temporaryFolder({ data: 'records', 'home/.keys/id': 'key' }),
    ];
    async function run(script, { timeoutMs = 60_000, env = {}, ...rules } = {}) {
      const state = temporaryFolder();
      const paths = {
        writable: [copy],
        readOnly: [outside],
        hidden: [],
        disposable: [join(outside, 'home')],
      };
      const ending = await exec({
        argv: Array.isArray(script) ? script : ['sh', '-c', script],
        cwd: copy,
        env: { PATH: process.env.PATH, HOME: join(outside, 'home'), ...env },
        output: join(state, 'output'),
        timeoutMs,
        sandbox: mechanism.confine({ writesElsewhere: false, network: false, state, ...paths, ...rules }),
      });
      return { ...ending, output: readFileSync(join(state, 'output'), 'utf8') };
    }
    return { run, copy, outside };
  }

  test('only writes to the copy last, and the temporary folder works', async () => {
    const { run, copy, outside } = await sandbox();
    const { output } = await run(
      `cat ${outside}/data > kept; exec 2>/dev/null; echo > ${outside}/data; echo > ~/new; f=$(mktemp); echo $f > $f; cat $f`,
    );
    expect(readFileSync(join(copy, 'kept'), 'utf8')).toBe('records');
    expect(readFileSync(join(outside, 'data'), 'utf8')).toBe('records');
    expect(output).toMatch(/^\/tmp\//);
    expect([existsSync(output.trim()), existsSync(join(outside, 'home/new'))]).toEqual([false, false]);
  });

  test('a cache can be written, and the person’s stays as it was', async () => {
    const { run, outside } = await sandbox();
    const { code } = await run(
      'cache=$GOCACHE; [ "$cache" ] || cache=~/.cache; mkdir -p $cache && echo > $cache/entry',
    );
    expect([code, existsSync(join(outside, 'home/.cache'))]).toEqual([0, false]);
  });

  test('hidden files and folders cannot be read', async () => {
    const { run, outside } = await sandbox();
    const hidden = [join(outside, 'data'), join(outside, 'home/.keys')];
    expect((await run(`cat ${outside}/data ~/.keys/id`)).output).toBe('recordskey');
    expect((await run(`cat ${outside}/data; ls ~/.keys`, { hidden })).output).toBe('');
  });

  test('the machine’s ports and sockets answer only when the network is allowed', async () => {
    const { run, outside } = await sandbox();
    const { port } = new URL(await loopbackServer((_request, _body, response) => response.end()));
    await listenAt(join(outside, 'socket'));
    const [tcp, unix] = [connecting(`${port}, '127.0.0.1'`), connecting(`'${outside}/socket'`)];
    expect(await run(tcp)).toMatchObject({ code: 1, wasRefused: true });
    expect(await run(unix)).toMatchObject({ code: 1 });
    expect(await run(`${tcp} && ${unix}`, { network: true })).toMatchObject({ code: 0 });
  });

  test('a suite’s own ports, sockets and pipes work', async () => {
    const { run } = await sandbox({
      'own.cjs': `const net = require('net');
const serve = (...at) => { const s = net.createServer((c) => { c.end('ok '); s.close(); }).listen(...at, () =>
  net.connect(s.address().port ?? s.address()).pipe(process.stdout)); };
serve(0); serve('/tmp/own.socket'); serve('here.socket');
process.stdout.write(require('child_process').execSync('printf "ok "'));`,
    });
    expect(await run('node own.cjs')).toMatchObject({ code: 0, output: 'ok ok ok ok ' });
  });

  test('a command ends as it would outside', async () => {
    const { run } = await sandbox({ broken: '#!/no/such/interpreter\n' });
    expect(await run('exit 137')).toEqual({ kind: 'exited', code: 137, output: '' });
    expect(await run('kill -KILL $$')).toMatchObject({ kind: 'killed', signal: 'SIGKILL' });
    expect(await run('kill -SEGV $$')).toMatchObject({ kind: 'killed', signal: 'SIGSEGV' });
    expect(await run(['./broken'])).toMatchObject({ kind: 'unstarted' });
    expect(await run(['printenv', 'a.b'], { env: { 'a.b': 'c' } })).toMatchObject({ output: 'c\n' });
  });

  test('a daemon is gone when the run ends, or runs out of time', async () => {
    const { run, copy } = await sandbox();
    const daemon = `setsid sh -c 'echo > up; sleep 600; :' ${copy} & until [ -f up ]; do sleep 0.01; done; rm up`;
    expect(await run(daemon)).toMatchObject({ code: 0 });
    expect(isAnyRunning(copy)).toBe(false);
    const slow = await run(`trap 'echo cleaned up; exit' TERM; ${daemon}; sleep 600 & wait`, {
      timeoutMs: 2000,
    });
    expect(slow).toMatchObject({ kind: 'timeout', output: 'cleaned up\n' });
    await expect.poll(() => isAnyRunning(copy)).toBe(false);
  });
});

test.each([true, false])(
  'a program’s own sandbox starts inside this one (writes elsewhere: %s)',
  async (writesElsewhere) => {
    needs('bubblewrap');
    const state = temporaryFolder();
    const policy = {
      writesElsewhere,
      writable: [],
      readOnly: [],
      hidden: [],
      disposable: [],
      network: true,
      state,
    };
    const inner = '--ro-bind / / --unshare-pid --unshare-net --proc /proc --dev /dev true';
    const ending = await exec({
      argv: ['sh', '-c', `bwrap ${inner} && bwrap --unshare-user ${inner}`],
      cwd: state,
      env: { PATH: process.env.PATH },
      output: join(state, 'output'),
      timeoutMs: 60_000,
      sandbox: (await probeSandbox(process.env)).confine(policy),
    });
    expect(ending).toEqual({ kind: 'exited', code: 0 });
  },
);

test.runIf(process.platform === 'linux')('the probe says why there is no sandbox', async () => {
  const PATH = temporaryFolder({ bwrap: '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1\n' });
  expect(await probeSandbox({ PATH: '' })).toMatchObject({
    name: 'none',
    remedy: expect.stringContaining('apt install'),
  });
  expect(await probeSandbox({ PATH })).toMatchObject({
    name: 'none',
    cause: expect.stringContaining('no namespaces'),
  });
});

test('a profile for macOS puts the deeper path last, and closes the ports in use', () => {
  const paths = {
    writable: ['/s/copy', '/w'],
    readOnly: ['/w/.git'],
    hidden: ['/s', '/a"b'],
    disposable: [],
  };
  const profile = seatbeltProfile({ ...paths, writesElsewhere: false, network: false, state: '/s' }, [5432]);
  const order = [
    '(deny file-write*)',
    '"/s")',
    '"/s/copy")',
    '(deny network*)',
    'localhost:*',
    'localhost:5432',
  ];
  const places = order.map((text) => profile.indexOf(text));
  expect(places).toEqual(places.filter((place) => place >= 0).toSorted((a, b) => a - b));
  expect(profile.indexOf('"/w/.git"')).toBeGreaterThan(profile.indexOf('"/w"'));
  expect(profile).toContain('(subpath "/a\\"b")');
});
