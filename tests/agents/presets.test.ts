import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { contentsOf, providerWith, requestOn } from '../support/providers.ts';
import { AGENT_NAMES, scriptedAgent, TURN_USAGE } from './support/scripted-agent.ts';

const FILES = { 'a.txt': 'the old text\n' };
const REWRITE = [{ read: 'a.txt' }, { write: 'a.txt', content: 'the new text\n' }];
const ALLOW_SHELL = { claude: ['--allowedTools', 'Bash'], codex: [], gemini: ['--approval-mode', 'yolo'] };

describe.each(AGENT_NAMES)('%s', (preset) => {
  async function start(turns, role, settings = {}) {
    const { env, requests } = await scriptedAgent(preset, turns);
    const shell = { ...env, CLAUDECODE: '1', CODEX_SANDBOX_NETWORK_DISABLED: '1', GEMINI_CLI: '1' };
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
    expect(seen.activity).toContainEqual(expect.stringMatching(/^(?:Write|update|add|write_file) a\.txt$/));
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
      model: 'other-model',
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

  test('names a refused key', async () => {
    const { reply } = await start([{ status: 401 }], 'edit');
    await expect(reply).rejects.toMatchObject({ outcome: 'error', message: expect.stringContaining('401') });
  });
});
