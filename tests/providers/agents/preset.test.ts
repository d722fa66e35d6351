// The agents here are stand-ins that print what the real ones do. tests/agents runs real ones.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../support/folders.ts';
import { providerWith, requestOn } from '../../support/providers.ts';

async function callStandIn(settings, output, { shell = {}, role = 'edit' } = {}) {
  const bin = temporaryFolder({
    [settings.preset]: '#!/bin/sh\necho "$@" > "$0.argv"; env > "$0.env"; cat "$0.output"',
    [`${settings.preset}.output`]: output.map((line) => (line.type ? JSON.stringify(line) : line)).join('\n'),
  });
  const provider = await providerWith(settings, { shell: { PATH: `${bin}:${process.env.PATH}`, ...shell } });
  const request = requestOn({}, { role });
  const reply = await provider.call(request);
  const recorded = (what) => readFileSync(join(bin, `${settings.preset}.${what}`), 'utf8');
  return { reply, argv: recorded('argv'), env: recorded('env'), ...request.seen };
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
  expect(await callStandIn({ preset: 'opencode' }, output, { role: 'review' })).toMatchObject({
    reply: { text: 'Fine.' },
    activity: ['read a.txt', 'Fine.'],
    usage: [{ input_tokens: 30, output_tokens: 6, usd: 0.5 }],
    env: expect.stringContaining('"edit":"deny"'),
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
    'reported a failure. Its output ends:\nlitellm.AuthenticationError',
  );
});
