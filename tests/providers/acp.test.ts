import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EnvironmentError } from '../../src/core/errors.ts';
import { exec } from '../../src/os/exec.ts';
import { LoginError, UnfinishedError, UsageLimitError } from '../../src/providers/errors.ts';
import { temporaryFolder } from '../support/folders.ts';
import { contentsOf, providerWith, requestOn, SECRET, scriptedAcp } from '../support/providers.ts';

async function talk(script, request = requestOn(), settings = {}) {
  const { acp, received } = scriptedAcp(script);
  const provider = await providerWith({ acp, ...settings });
  const outcome = await provider.call(request).catch((error) => error);
  return {
    outcome,
    received: received(),
    methods: received().flatMap(({ method }) => method ?? []),
    ...request,
  };
}

const cost = (amount) => ({
  update: { sessionUpdate: 'usage_update', used: 1, size: 9, cost: { amount, currency: 'USD' } },
});

test('a turn edits the copy, and its progress, answer and usage arrive', async () => {
  const turn = [
    { say: `Looking at ${SECRET.slice(0, 9)}` },
    { say: `${SECRET.slice(9)}.` },
    {
      update: {
        sessionUpdate: 'tool_call',
        toolCallId: '1',
        title: 'write',
        kind: 'edit',
        locations: [{ path: 'a' }],
      },
    },
    { update: { sessionUpdate: 'of_a_later_release' } },
    { write: ['a', 'new'], say: 'Do' },
    { say: 'ne.', ...cost(0.5) },
    { result: { stopReason: 'end_turn', usage: { inputTokens: 10, cachedReadTokens: 5, outputTokens: 2 } } },
  ];
  const session = {
    configOptions: [
      { id: 'm', name: 'M', category: 'model', type: 'select', currentValue: 'a', options: [] },
    ],
  };
  const { outcome, folder, seen, received } = await talk({ banner: 'Starting', session, turn }, requestOn(), {
    model: 'big',
  });

  expect(outcome).toEqual({ text: 'Done.' });
  expect(contentsOf(folder)).toEqual({ a: 'new' });
  expect(seen.activity).toEqual(['Looking at [masked].', 'edit a']);
  expect(seen.usage).toEqual([{ input_tokens: 15, output_tokens: 2, usd: 0.5 }]);
  expect(received[2].params).toMatchObject({ configId: 'm', value: 'big' });
});

test('a conversation goes on, without its replay or its earlier cost; a forgotten one starts again', async () => {
  const script = {
    greeting: { agentCapabilities: { loadSession: true } },
    turn: [{ say: 'Next.' }, cost(0.75)],
  };
  const resumed = await talk(script, requestOn({}, { conversation: { id: 's1', usd: 0.5 } }));
  expect(resumed.methods).toEqual(['initialize', 'session/load', 'session/prompt']);
  expect(resumed.outcome).toEqual({ text: 'Next.' });
  expect(resumed.seen).toMatchObject({ usage: [{ usd: 0.25 }], conversation: { id: 's1', usd: 0.75 } });

  const forgotten = await talk(script, requestOn({}, { conversation: { id: 'gone', usd: 0.5 } }));
  expect(forgotten.methods).toEqual(['initialize', 'session/load', 'session/new', 'session/prompt']);
  expect(forgotten.seen.usage).toMatchObject([{ usd: 0.75 }]);
});

test.each(['edit', 'review'])('permission to %s follows the policy', async (role) => {
  const request = requestOn({ a: '' }, { role });
  const outside = temporaryFolder();
  symlinkSync(outside, join(request.folder, 'link'));
  const at = (kind, path) => ({ kind, locations: [{ path }] });
  const run = (command) => ({ kind: 'execute', rawInput: { command } });
  const always = [at('read', join(request.folder, 'a')), at('search', request.folder)];
  const whileEditing = [at('edit', 'src/new'), at('delete', 'a'), run('npm test 2>/dev/null')];
  const never = [
    ...[at('read', outside), at('edit', '../a'), at('edit', 'link/a'), at('edit', '.git/config')],
    { kind: 'edit', content: [{ type: 'diff', path: join(outside, 'a'), newText: '' }] },
    { kind: 'edit', rawInput: { file_path: '~/.profile' } },
    ...[run(`echo >${outside}/a`), run('cd .. && ls'), { kind: 'fetch' }, { kind: 'switch_mode' }, {}],
  ];
  const { received } = await talk(
    { turn: [...always, ...whileEditing, ...never].map((ask) => ({ ask })) },
    request,
  );

  expect(received.flatMap(({ result }) => result?.outcome.optionId ?? [])).toEqual([
    ...always.map(() => 'allow_once'),
    ...whileEditing.map(() => (role === 'edit' ? 'allow_once' : 'reject_once')),
    ...never.map(() => 'reject_once'),
  ]);
});

test.each([
  [{ raw: 'not json\n', hang: true }, EnvironmentError, 'no ACP message: not json'],
  [{ raw: '{"jsonrpc":"2.0","id":2,"res', exit: 0 }, EnvironmentError, 'no ACP message'],
  [{ flood: 'x'.repeat(10_000) }, EnvironmentError, 'has no end'],
  [{ result: { stopReason: 7 } }, EnvironmentError, 'no known reason'],
  [{ result: { stopReason: 'max_tokens' } }, EnvironmentError, 'was cut off'],
  [{ exit: 3 }, UnfinishedError, 'exited with code 3'],
  [
    { error: { code: -32603, message: 'Internal error', data: { details: 'no disk' } } },
    UnfinishedError,
    'no disk',
  ],
  [{ error: { code: 429, message: 'Your quota will reset after 2h.' } }, UsageLimitError, 'which resets at'],
  [{ error: { code: -32000, message: 'Log in first' } }, LoginError, 'Log in first'],
])('a turn that goes wrong names its cause (%#)', async (step, type, cause) => {
  const { outcome } = await talk({ turn: [step] });
  expect(outcome.message).toContain(cause);
  expect(outcome.constructor).toBe(type);
});

test('the only way to log in is tried, and one of several is for the person to choose', async () => {
  const script = (...ids) => ({
    login: 'key',
    turn: [],
    greeting: { authMethods: ids.map((id) => ({ id, name: id })) },
  });
  expect((await talk(script('key'))).outcome).toEqual({ text: '' });
  expect((await talk(script('web'))).outcome).toBeInstanceOf(LoginError);
  const several = await talk(script('web', 'key'));
  expect(several.outcome.next).toContain('auth_method in b3ubot.yaml to one of web, key');
  expect(several.methods).not.toContain('authenticate');
  expect((await talk(script('web', 'key'), requestOn(), { auth_method: 'key' })).outcome).toEqual({
    text: '',
  });
});

test('a time-out and an interruption each cancel the turn', async () => {
  const script = { turn: [{ say: 'Working.\n', hang: true }] };
  const late = await talk(script, requestOn(), { timeout: 2 });
  expect(late.outcome).toBeInstanceOf(UnfinishedError);
  expect(late.methods.at(-1)).toBe('session/cancel');

  const person = new AbortController();
  const { signal } = person;
  const ports = {
    signal,
    exec: (options) => exec(options, { signal }),
    onActivity: () => person.abort(new Error('Ctrl-C')),
  };
  const stopped = await talk(script, requestOn({}, ports));
  expect(stopped.outcome.message).toBe('Ctrl-C');
  expect(stopped.methods.at(-1)).toBe('session/cancel');
});
