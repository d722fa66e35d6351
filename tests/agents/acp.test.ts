import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { contentsOf, providerWith, requestOn } from '../support/providers.ts';
import { rewriting, scriptedAgent } from './support/scripted-agent.ts';

const FILES = { 'a.txt': 'the old text\n', 'opencode.json': '{}\n' };

describe.each([
  ['gemini', ['--acp', '--skip-trust'], 'other-model'],
  ['opencode', ['acp'], 'mock/other-model'],
])('%s over ACP', (name, args, model) => {
  async function start(turns, role) {
    const { env, requests } = await scriptedAgent(name, turns);
    const provider = await providerWith({ acp: [name, ...args], model, timeout: 120 }, { shell: env });
    const request = requestOn(FILES, { role });
    execFileSync('git', ['init', '--quiet'], { cwd: request.folder });
    return { provider, request, requests };
  }

  test('edits the copy, and remembers that in the next call', async () => {
    const { provider, request, requests } = await start(
      [...rewriting('a.txt', 'new\n'), { say: 'Done.' }, { say: 'Again.' }],
      'edit',
    );
    expect(await provider.call(request)).toEqual({ text: 'Done.' });
    expect(contentsOf(request.folder)).toEqual({ ...FILES, 'a.txt': 'new\n' });
    expect(request.seen.activity).toContain('edit a.txt');
    expect(request.seen.usage[0].input_tokens).toBeGreaterThan(0);
    expect(requests[0]).toContain('other-model');

    expect(await provider.call({ ...request, conversation: request.seen.conversation })).toEqual({
      text: 'Again.',
    });
    expect(requests.at(-1)).toContain('the old text');
  });

  test('can read but not write in a review', async () => {
    const { provider, request, requests } = await start(
      [...rewriting('a.txt', 'new\n'), { run: 'touch b.txt' }, { say: 'Fine.' }],
      'review',
    );
    expect(await provider.call(request)).toEqual({ text: 'Fine.' });
    expect(requests[1]).toContain('the old text');
    expect(contentsOf(request.folder)).toEqual(FILES);
  });
});
