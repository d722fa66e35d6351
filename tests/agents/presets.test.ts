import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { UsageLimitError } from '../../src/providers/errors.ts';
import { contentsOf, providerWith, requestOn } from '../support/providers.ts';
import { AGENT_NAMES, scriptedAgent, TURN_USAGE } from './support/scripted-agent.ts';

const FILES = { 'a.txt': 'the old text\n' };
const REWRITE = [{ read: 'a.txt' }, { write: 'a.txt', content: 'the new text\n' }];
const ALLOW_SHELL = {
  claude: ['--allowedTools', 'Bash'],
  codex: [],
  gemini: ['--approval-mode', 'yolo'],
  opencode: [],
};

const RESET = Math.round(Date.now() / 1000) + 86_400;
/** How each vendor's server refuses, and how the agent must be logged in to be told. */
const LIMITS = {
  claude: {
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': RESET,
      'anthropic-ratelimit-unified-representative-claim': 'seven_day',
    },
    shell: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'dummy' },
  },
  codex: { error: { type: 'usage_limit_reached', code: undefined, resets_at: RESET } },
  gemini: {
    error: {
      message: 'Your quota will reset after 24h0m0s.',
      details: [{ '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '86400s' }],
    },
  },
  opencode: { headers: { 'retry-after': 86_400 } },
};

describe.each([...AGENT_NAMES, 'opencode'])('%s', (preset) => {
  async function start(turns, role, settings = {}, variables = {}) {
    const { env, requests } = await scriptedAgent(preset, turns);
    const shell = {
      ...env,
      CLAUDECODE: '1',
      CODEX_SANDBOX_NETWORK_DISABLED: '1',
      GEMINI_CLI: '1',
      ...variables,
    };
    const provider = await providerWith({ preset, timeout: 120, ...settings }, { shell });
    const request = requestOn(FILES, { role });
    execFileSync('git', ['init', '--quiet'], { cwd: request.folder });
    return { reply: provider.call(request), requests, ...request };
  }

  test('edits the copy, and reports its progress and usage', async () => {
    const price = { usd_per_million: { input: 1, output: 2 } };
    const { reply, requests, folder, seen } = await start([...REWRITE, { say: 'Done.' }], 'edit', price);

    expect(await reply).toEqual({ text: 'Done.' });
    expect(contentsOf(folder)).toEqual({ 'a.txt': 'the new text\n' });
    expect(requests[0]).toContain('Mend it.');
    expect(requests[1]).toContain('the old text');
    expect(seen.activity).toContainEqual(
      expect.stringMatching(/^(?:[Ww]rite|update|add|write_file) a\.txt$/),
    );
    expect(seen.usage).toEqual([
      { input_tokens: 3 * TURN_USAGE.input, output_tokens: 3 * TURN_USAGE.output, usd: expect.any(Number) },
    ]);
    expect(seen.usage[0].usd).toBeGreaterThan(0);
  });

  test('can read but not write in a review', async () => {
    const turns = [...REWRITE, { run: 'touch b.txt' }, { say: '{"verdict":"pass"}' }];
    const { reply, requests, folder } = await start(turns, 'review');

    expect(await reply).toEqual({ text: '{"verdict":"pass"}' });
    expect(requests[1]).toContain('the old text');
    expect(contentsOf(folder)).toEqual(FILES);
  });

  test('takes another model, and gives up in words', async () => {
    const { reply, requests } = await start([{ say: 'GIVE UP: no such API' }], 'edit', {
      model: preset === 'opencode' ? 'mock/other-model' : 'other-model',
    });
    expect((await reply).gaveUp).toBe('no such API');
    expect(requests[0]).toContain('other-model');
  });

  test('runs a command once allowed, in an environment that quiets the hooks', async () => {
    const turns = [{ run: 'printenv B3UBOT_PROVIDER_RUN > seen.txt' }, { say: 'Done.' }];
    const { reply, folder } = await start(turns, 'edit', { args: ALLOW_SHELL[preset] });
    await reply;
    expect(contentsOf(folder)['seen.txt']).toBe('1\n');
  });

  test('names a usage limit, and its reset time where the agent tells it', async () => {
    const { shell, ...refusal } = LIMITS[preset];
    const { reply } = await start([{ status: 429, ...refusal }], 'edit', { timeout: 45 }, shell);
    const error = await reply.catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UsageLimitError);
    const hours = error.resetsAt && Math.round((error.resetsAt - Date.now()) / 3_600_000);
    expect(hours).toBe(preset === 'opencode' ? undefined : 24);
  });

  test('names a refused key', async () => {
    const { reply } = await start([{ status: 401 }], 'edit');
    await expect(reply).rejects.toMatchObject({ outcome: 'error', message: expect.stringContaining('401') });
  });
});
