import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { LLMock } from '@copilotkit/aimock';
import { describe, expect, onTestFinished, test } from 'vitest';
import { MODEL_APIS } from '../../../src/core/config/schema.ts';
import { writeFiles } from '../../support/folders.ts';
import { sendEvents } from '../../support/model-servers.ts';
import { contentsOf, providerWith, requestOn, SECRET } from '../../support/providers.ts';
import { loopbackServer } from '../../support/servers.ts';

const USAGE = { prompt_tokens: 100, completion_tokens: 10, input_tokens: 100, output_tokens: 10 };

const calls = (...pairs) => ({
  toolCalls: pairs.map(([name, input]) => ({ name, arguments: JSON.stringify(input) })),
});

function providerAt(url, settings = {}, shell = { KEY: 'dummy' }) {
  const defaults = { api: 'openai-compatible', model: 'm', base_url: `${url}/v1`, key_env: 'KEY' };
  return providerWith({ ...defaults, ...settings }, { shell });
}

/** A provider whose model gives these steps in turn, and then the last again. */
async function scripted(steps, settings = {}) {
  const server = new LLMock({ port: 0, host: '127.0.0.1' });
  const waiting = [...steps];
  server.on({ predicate: () => true }, () => ({ usage: USAGE, ...(waiting.shift() ?? steps.at(-1)) }));
  await server.start();
  onTestFinished(() => server.stop());
  return { server, provider: await providerAt(server.url, settings) };
}

describe.each(MODEL_APIS)('%s', (api) => {
  test('the model finds, reads and edits files, and hears of its mistakes', async () => {
    const steps = [
      calls(['list', {}], ['search', { text: 'OLD', glob: 'src' }], ['read', { path: './src/a.js' }]),
      calls(['edit', { path: 'src/a.js', find: 'o', replace: '' }]),
      calls(
        ['edit', { path: 'src/a.js', find: 'old', replace: 'new' }],
        ['write', { path: 'b.js', content: 'b' }],
      ),
      calls(['read', { path: 'b.js' }], ['write', { path: 'gone.js', content: null }]),
      { content: 'Done.' },
    ];
    const { server, provider } = await scripted(steps, { api, usd_per_million: { input: 2, output: 10 } });
    const request = requestOn({ 'src/a.js': `old one\r\n${SECRET}\r\n`, 'gone.js': 'old' });

    expect(await provider.call(request)).toEqual({ text: 'Done.' });
    expect(contentsOf(request.folder)).toEqual({ 'src/a.js': `new one\r\n${SECRET}\r\n`, 'b.js': 'b' });
    expect(request.seen.sent.slice(1)).toEqual([
      'gone.js\nsrc/a.js',
      'src/a.js:1: old one',
      'old one\n[masked]\n',
      'That failed: the text to replace is in src/a.js more than once.',
      'Edited src/a.js.',
      'Wrote b.js.',
      'b',
      'Deleted gone.js.',
    ]);
    expect(request.seen.usage).toHaveLength(5);
    expect(request.seen.usage.at(-1)).toEqual({ input_tokens: 500, output_tokens: 50, usd: 0.0015 });
    const received = JSON.stringify(server.getLastRequest().body);
    expect(received).toContain('more than once');
    expect(received).not.toContain(SECRET);
  });

  test('a reply that was cut off is never applied', async () => {
    const cutOff = { ...calls(['write', { path: 'half.js', content: 'ha' }]), finishReason: 'length' };
    const request = requestOn();
    await expect((await scripted([cutOff], { api })).provider.call(request)).rejects.toThrow('was cut off');
    expect(contentsOf(request.folder)).toEqual({});
  });

  test.each([
    [401, '{}', 'refused the key with HTTP 401', 1],
    [404, '{}', 'refused the request with HTTP 404', 1],
    [429, '{}', 'HTTP 429 (tried 3 times)', 3],
    [503, 'busy', 'server error, HTTP 503 (tried 3 times)', 3],
    [200, '<html>', "not the API's JSON", 1],
  ])('HTTP %i with %s is named', async (status, body, message, expectedTries) => {
    let tries = 0;
    const url = await loopbackServer((_request, _body, response) => {
      tries++;
      response.writeHead(status, { 'retry-after-ms': '1' }).end(body);
    });
    await expect((await providerAt(url, { api })).call(requestOn())).rejects.toMatchObject({
      outcome: 'error',
      message: expect.stringContaining(message),
    });
    expect(tries).toBe(expectedTries);
  });
});

test('the tools keep to the files that may be shown', async () => {
  const attempts = [
    ...['.env', 'link', '../x', '.git/config', 'image'].map((path) => ['read', { path }]),
    ...['.env', 'link', '../x', '.git/config'].map((path) => ['write', { path, content: 'x' }]),
    ['write', { path: 'keys.js', content: '[masked]' }],
  ];
  const odd = [
    ['search', { text: 'hidden' }],
    ['shell', {}],
    ['read', {}],
    ['give_up', { reason: 'walled in' }],
  ];
  const { provider } = await scripted([calls(...attempts), calls(...odd)]);
  const files = { 'keys.js': SECRET, image: '\0' };
  const request = requestOn(files, { files: ['keys.js', 'image', 'link'] });
  writeFiles(request.folder, { '.env': 'hidden', '.git/config': 'hidden' });
  symlinkSync('.env', join(request.folder, 'link'));

  expect((await provider.call(request)).gaveUp).toBe('walled in');
  expect(request.seen.sent.slice(1)).toEqual([
    ...attempts.map(() => expect.stringMatching(/^That failed/)),
    '[Nothing.]',
    expect.stringContaining("unavailable tool 'shell'"),
    expect.stringContaining('Invalid input'),
  ]);
  expect(contentsOf(request.folder)).toEqual({ ...files, '.env': 'hidden' });
});

test('a review cannot write', async () => {
  const { provider } = await scripted([calls(['write', { path: 'a', content: 'a' }]), { content: 'pass' }]);
  const request = requestOn({}, { role: 'review' });
  expect(await provider.call(request)).toEqual({ text: 'pass' });
  expect(contentsOf(request.folder)).toEqual({});
});

test('steps, tool output and the context are bounded', async () => {
  const sizes = [];
  const message = {
    tool_calls: [
      { index: 0, id: 'a', function: { name: 'read', arguments: '{"path":"big","from_line":3}' } },
    ],
  };
  const url = await loopbackServer((_request, body, response) => {
    sizes.push(body.length);
    sendEvents(response, [{ choices: [{ delta: message, finish_reason: 'tool_calls' }] }]);
  });
  const request = requestOn({ big: `${'x'.repeat(99)}\n`.repeat(5000) });
  await expect((await providerAt(url)).call(request)).rejects.toThrow('had not finished after 50 steps');
  expect(request.seen.sent[1]).toMatch(/x\n\[There is more. Read on from line 303.\]$/);
  expect(Math.max(...sizes)).toBeLessThan(260_000);
});

test('a spent budget stops the next request', async () => {
  const { server, provider } = await scripted([calls(['list', {}])]);
  const onUsage = () => {
    throw new Error('over the budget');
  };
  await expect(provider.call(requestOn({}, { onUsage }))).rejects.toThrow('over the budget');
  expect(server.getRequests()).toHaveLength(1);
});

test('a missing key, a hang, an interruption and a dropped connection are told apart', async () => {
  const silent = await loopbackServer(() => {});
  const call = async (provider, overrides = {}) => (await provider).call(requestOn({}, overrides));
  await expect(call(providerAt(silent, {}, {}))).rejects.toThrow('KEY is not set');
  await expect(call(providerAt(silent, { timeout: 0.1 }))).rejects.toThrow('timed out after 0.1 s');
  await expect(call(providerAt(silent), { signal: AbortSignal.abort(new Error('Ctrl-C')) })).rejects.toThrow(
    /^Ctrl-C$/,
  );

  const dropsAtOnce = await loopbackServer((request) => request.socket.destroy());
  const dropsHalfway = await loopbackServer((request, _body, response) =>
    response.write('{', () => request.socket.destroy()),
  );
  await Promise.all(
    [dropsAtOnce, dropsHalfway].map((url) =>
      expect(call(providerAt(url))).rejects.toThrow('its connection to 127.0.0.1'),
    ),
  );
});
