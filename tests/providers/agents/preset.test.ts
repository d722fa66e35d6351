// The agents here are stand-ins that print what the real ones do. tests/agents runs real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { UsageLimitError } from '../../../src/providers/errors.ts';
import { temporaryFolder } from '../../support/folders.ts';
import { contentsOf, providerWith, requestOn } from '../../support/providers.ts';

const OPENCODE = { preset: 'opencode', model: 'vendor/model' };
const TOKENS = 'Tokens: 1k sent, 30 received.';

async function callStandIn(
  settings,
  output,
  { shell = {}, role = 'edit', script = '', ignored = {}, files = {} } = {},
) {
  const bin = temporaryFolder({
    [settings.preset]: `#!/bin/sh\necho "$@" > "$0.argv"; env > "$0.env"; cat "$0.output"; ${script}`,
    [`${settings.preset}.output`]: output.map((line) => (line.type ? JSON.stringify(line) : line)).join('\n'),
  });
  const provider = await providerWith(settings, {
    shell: { PATH: `${bin}:${process.env.PATH}`, ...shell },
    workspace: temporaryFolder(ignored),
  });
  const request = requestOn(files, { role });
  const reply = await provider.call(request);
  const recorded = (what) => readFileSync(join(bin, `${settings.preset}.${what}`), 'utf8');
  return {
    reply,
    provider,
    folder: request.folder,
    argv: recorded('argv'),
    env: recorded('env'),
    ...request.seen,
  };
}

test('a preset gets only its own variables, and args replace its flags', async () => {
  const shell = {
    ANTHROPIC_API_KEY: 'k',
    https_proxy: 'p',
    OPENAI_API_KEY: 'k',
    AWS_SECRET_ACCESS_KEY: 'k',
    CLAUDECODE: '1',
  };
  const settings = { preset: 'claude', model: 'opus', args: ['--permission-mode=auto'] };
  const { argv, env } = await callStandIn(settings, [], { shell });
  expect(argv).toMatch(/--model opus --permission-mode=auto\n$/);
  expect(argv).not.toContain('acceptEdits');
  expect(Object.keys(shell).filter((name) => env.includes(`${name}=`))).toEqual([
    'ANTHROPIC_API_KEY',
    'https_proxy',
  ]);

  const bedrock = await callStandIn(settings, [], { shell: { ...shell, CLAUDE_CODE_USE_BEDROCK: '1' } });
  expect(bedrock.env).toContain('AWS_SECRET_ACCESS_KEY=');
});

test("opencode's events are read, and what is not one is passed over", async () => {
  const tokens = { input: 10, output: 2, reasoning: 1, cache: { read: 5, write: 0 } };
  const finish = { type: 'step_finish', part: { cost: 0.25, tokens } };
  const tool = { type: 'tool_use', part: { tool: 'read', state: { input: { filePath: 'a.txt' } } } };
  const output = [
    'a warning',
    { type: 'new' },
    tool,
    finish,
    { type: 'text', part: { text: 'Fine.' } },
    finish,
  ];
  expect(await callStandIn(OPENCODE, output, { role: 'review' })).toMatchObject({
    reply: { text: 'Fine.' },
    activity: ['read a.txt', 'Fine.'],
    usage: [{ input_tokens: 30, output_tokens: 6, usd: 0.5 }],
    argv: expect.stringContaining('--agent b3ubot-review'),
    env: expect.stringContaining('{"*":"deny","read":"allow"'),
  });
});

test("aider's text is read, and an API error is a fault though it exits 0", async () => {
  const output = [
    'litellm.RateLimitError: retrying',
    'I need a.txt',
    'Tokens: 2.4k sent, 30 received. Cost: $0.25 message, $0.25 session.',
    'GIVE UP: no such API',
    'Tokens: 12k sent, 1.1k cache write, 2k cache hit, 70 received.',
    'Cost: $0.50 message, $0.75 session.',
  ];
  expect(await callStandIn({ preset: 'aider' }, output)).toMatchObject({
    reply: { gaveUp: 'no such API' },
    usage: [{ input_tokens: 14_400, output_tokens: 100, usd: 0.75 }],
  });
  await expect(callStandIn({ preset: 'aider' }, ['litellm.AuthenticationError: bad key'])).rejects.toThrow(
    'could not log in: litellm.AuthenticationError',
  );
});

test.each([
  [
    'claude',
    [
      { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 4102444800 } },
      { type: 'result', is_error: true, result: 'Sorry.' },
    ],
    2099,
  ],
  [
    'codex',
    [
      {
        type: 'turn.failed',
        error: { message: 'You’ve hit your usage limit. Try again at Mar 3rd, 2099 2:05 AM.' },
      },
    ],
    2099,
  ],
  [
    'gemini',
    [{ type: 'result', error: { type: 'TerminalQuotaError', message: 'No more today.' } }],
    undefined,
  ],
  ['aider', ['litellm.RateLimitError: slow down'], undefined],
])("%s's usage limit is recognised", async (preset, output, year) => {
  const error = await callStandIn({ preset }, output, { script: 'exit 1' }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageLimitError);
  expect(error.resetsAt && new Date(error.resetsAt - 1000).getUTCFullYear()).toBe(year);
});

test('an answer about rate limits is no usage limit', async () => {
  const output = [
    { type: 'item.completed', item: { type: 'agent_message', text: 'I mended the rate limit.' } },
  ];
  await expect(callStandIn({ preset: 'codex' }, output, { script: 'exit 1' })).rejects.toThrow(
    'exited with code 1',
  );
});

test("a cloud's keys go to an agent whose model or settings name that cloud", async () => {
  const shell = {
    AWS_SECRET_ACCESS_KEY: 'k',
    VERTEXAI_PROJECT: 'p',
    REQUESTS_CA_BUNDLE: 'c',
    CODEX_ACCESS_TOKEN: 't',
  };
  const passed = async (settings, ignored = {}) => {
    const { env } = await callStandIn(settings, [], { shell, ignored });
    return Object.keys(shell)
      .filter((name) => env.includes(`${name}=`))
      .join(' ');
  };
  const local = { '.claude/settings.local.json': '{"env":{"CLAUDE_CODE_USE_BEDROCK":"1"}}' };
  expect(await passed({ preset: 'claude' }, local)).toBe('AWS_SECRET_ACCESS_KEY REQUESTS_CA_BUNDLE');
  expect(await passed({ ...OPENCODE, model: 'amazon-bedrock/m' })).toBe(
    'AWS_SECRET_ACCESS_KEY REQUESTS_CA_BUNDLE',
  );
  expect(await passed({ preset: 'aider' }, { '.aider.conf.yml': 'model: vertex_ai/m' })).toBe(
    'VERTEXAI_PROJECT REQUESTS_CA_BUNDLE',
  );
  expect(await passed({ preset: 'codex' })).toBe('REQUESTS_CA_BUNDLE CODEX_ACCESS_TOKEN');
});

test('an agent gets its own settings from ignored files, and no other secret of theirs', async () => {
  const ignored = { '.env': 'OPENAI_API_KEY=k\nDATABASE_URL=d', '.aider.conf.yml': 'model: m' };
  const { env, argv } = await callStandIn({ preset: 'aider' }, [], { ignored });
  expect(env).toContain('OPENAI_API_KEY=k');
  expect(env).toContain('BROWSER=true');
  expect(env).not.toContain('DATABASE_URL');
  expect(argv).toMatch(/--config \S+\.aider\.conf\.yml/);
});

test("the person is told when a key pays for Claude Code, and why Gemini's login failed", async () => {
  const { provider } = await callStandIn({ preset: 'claude' }, [], { shell: { ANTHROPIC_API_KEY: 'k' } });
  expect(provider.notice).toContain('not a subscription');
  const script = 'echo "Error authenticating: IneligibleTierError: no longer supported" >&2; exit 1';
  await expect(callStandIn({ preset: 'gemini' }, [], { script })).rejects.toMatchObject({
    next: expect.stringContaining('ended personal logins'),
  });
});

test('opencode needs a named model, may recover from an error, and leaves its config as it was', async () => {
  await expect(callStandIn({ preset: 'opencode' }, [])).rejects.toThrow('needs a model');

  const tokens = { input: 1, output: 1, reasoning: 0, cache: { read: 0, write: 0 } };
  const output = [
    { type: 'error', error: { name: 'ContextOverflowError' } },
    { type: 'text', part: { text: 'Fine.' } },
    { type: 'step_finish', part: { reason: 'stop', cost: 0, tokens } },
  ];
  const files = { 'opencode.json': '{"model":"a/b"}' };
  const script = `printf '{\\n  "$schema": "https://opencode.ai/config.json","model":"a/b"}' > opencode.json; exit 1`;
  const { reply, folder } = await callStandIn({ preset: 'opencode' }, output, {
    script,
    files,
    ignored: files,
  });
  expect(reply).toEqual({ text: 'Fine.' });
  expect(contentsOf(folder)).toEqual(files);
});

test("aider's overflow is a failure, and its giving up is not lost to a later answer", async () => {
  await expect(callStandIn({ preset: 'aider' }, [TOKENS, 'Model m has hit a token limit!'])).rejects.toThrow(
    'was cut off',
  );
  const { reply } = await callStandIn({ preset: 'aider' }, [
    'GIVE UP: a.py forbids it',
    TOKENS,
    'As I said.',
    TOKENS,
  ]);
  expect(reply.gaveUp).toBe('a.py forbids it');
});
