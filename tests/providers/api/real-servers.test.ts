import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { UnfinishedError, UsageLimitError } from '../../../src/providers/errors.ts';
import { strictModel } from '../../support/model-servers.ts';
import { contentsOf, providerWith, requestOn } from '../../support/providers.ts';
import { loopbackServer } from '../../support/servers.ts';

const READ = { tool: 'read', input: { path: 'big' } };
const WRITE = { tool: 'write', input: { path: 'a', content: 'new' } };
const DONE = { say: 'Done.' };
const BIG = { big: `${'x'.repeat(99)}\n`.repeat(290) };

async function call(api, url, request, settings = {}, shell = {}) {
  const all = { api, model: 'm', base_url: `${url}/v1`, key_env: 'KEY', ...settings };
  return (await providerWith(all, { shell: { KEY: 'dummy', ...shell } })).call(request);
}

describe.each(['anthropic', 'openai-compatible'])('%s', (api) => {
  test('signed reasoning comes back intact, however long the work', async () => {
    const { url, bodies } = await strictModel(api, [WRITE, ...Array(12).fill(READ), DONE]);
    expect(await call(api, url, requestOn(BIG))).toEqual({ text: 'Done.' });
    expect(bodies).toHaveLength(14);
    expect(JSON.stringify(bodies.at(-1))).toContain('> write a');
    expect(Math.max(...bodies.map((body) => JSON.stringify(body).length))).toBeLessThan(220_000);
  });

  test('after an overflow less is sent, and a prompt that cannot fit is named', async () => {
    const small = await strictModel(api, [READ, READ, READ, WRITE, DONE], { context: 70_000 });
    const request = requestOn(BIG);
    expect(await call(api, small.url, request)).toEqual({ text: 'Done.' });
    expect(contentsOf(request.folder).a).toBe('new');

    const tiny = await strictModel(api, [DONE], { context: 10 });
    await expect(call(api, tiny.url, requestOn())).rejects.toThrow("more than the model's context holds");
  });

  test('a stream that ends early is not used', async () => {
    const { url } = await strictModel(api, [{ ...WRITE, alter: (events) => events.slice(0, -2) }]);
    const request = requestOn();
    const error = await call(api, url, request).catch((thrown) => thrown);
    expect(error.message).toContain('was cut off');
    expect(error).not.toBeInstanceOf(UnfinishedError);
    expect(contentsOf(request.folder)).toEqual({});
  });
});

test("a router's own cost is counted", async () => {
  const { url } = await strictModel('openai-compatible', [WRITE, DONE]);
  const request = requestOn();
  await call('openai-compatible', url, request);
  expect(request.seen.usage.at(-1)).toEqual({ input_tokens: 200, output_tokens: 20, usd: 0.5 });
});

test.each([
  [{ choices: [{ delta: {}, finish_reason: 'error' }] }, 'cut off by the server'],
  [
    { error: { code: 402, message: 'Add credits.' }, choices: [{ delta: {}, finish_reason: 'error' }] },
    'usage limit',
  ],
  [{ error: { code: 400, message: 'No such tool format.' } }, 'HTTP 400: No such tool format.'],
])('a failure inside HTTP 200 is one: %j', async (last, message) => {
  const { url } = await strictModel('openai-compatible', [
    { ...WRITE, alter: (events) => [...events.slice(0, 3), last] },
  ]);
  const request = requestOn();
  await expect(call('openai-compatible', url, request)).rejects.toThrow(message);
  expect(contentsOf(request.folder)).toEqual({});
});

test('a server that cannot stream is understood, and so is its error', async () => {
  const replies = [
    { choices: [{ message: { content: 'Done.' }, finish_reason: 'eos' }] },
    { error: { code: 401, message: 'No key.' } },
  ];
  const url = await loopbackServer((_request, _body, response) =>
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(replies.shift())),
  );
  expect(await call('openai-compatible', url, requestOn())).toEqual({ text: 'Done.' });
  await expect(call('openai-compatible', url, requestOn())).rejects.toThrow('refused the key');
});

test.each(['anthropic', 'openai', 'openai-compatible'])(
  '%s: a long retry-after is a usage limit, at once',
  async (api) => {
    let tries = 0;
    const url = await loopbackServer((_request, _body, response) => {
      tries++;
      response.writeHead(429, { 'retry-after': '3600' }).end('{}');
    });
    const error = await call(api, url, requestOn()).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageLimitError);
    expect(Math.round((error.resetsAt - Date.now()) / 600_000)).toBe(6);
    expect(tries).toBe(1);
  },
);

test('a reply may be as long as the model allows, or as the config says', async () => {
  const { url, bodies } = await strictModel('anthropic', [DONE]);
  for (const settings of [{ model: 'claude-sonnet-4-5' }, { model: 'other' }, { max_output_tokens: 900 }]) {
    await call('anthropic', url, requestOn(), settings);
  }
  expect(bodies.map((body) => body.max_tokens)).toEqual([64_000, 16_384, 900]);
});

test('a proxy is used, but not for loopback', async () => {
  const { url } = await strictModel('anthropic', [DONE]);
  const tunnels = [];
  const proxy = createServer().on('connect', (request, socket) => {
    tunnels.push(request.url);
    const server = connect(Number(new URL(url).port), '127.0.0.1');
    onTestFinished(() => void socket.destroy());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(server).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const shell = { HTTP_PROXY: `127.0.0.1:${proxy.address().port}`, NO_PROXY: 'el.invalid' };

  expect(await call('anthropic', 'http://model.invalid', requestOn(), {}, shell)).toEqual({ text: 'Done.' });
  expect(await call('anthropic', url, requestOn(), {}, shell)).toEqual({ text: 'Done.' });
  expect(tunnels).toEqual(['model.invalid:80']);
});
