import { describe, expect, test } from 'vitest';
import { temporaryFolder } from '../support/folders.ts';
import { contentsOf, providerWith, requestOn, SECRET } from '../support/providers.ts';

async function callScript(script, settings = {}) {
  return (await providerWith({ command: ['sh', '-c', script], ...settings })).call(requestOn());
}

test('a command gets the prompt, the copy and a minimal environment, and no marker of an outer agent', async () => {
  const shell = {
    PATH: process.env.PATH,
    MINE: '1',
    OTHER: '1',
    CLAUDECODE: '1',
    CODEX_SANDBOX: '1',
    PWD: '/',
  };
  const script = `fs.writeFileSync('prompt', fs.readFileSync(0)); console.log('working\\n'); console.log(JSON.stringify(process.env))`;
  const provider = await providerWith(
    { command: ['node', '-e', script], env: ['MINE', 'CLAUDECODE'] },
    { shell },
  );
  const request = requestOn();
  const reply = await provider.call(request);

  expect(contentsOf(request.folder)).toEqual({ prompt: 'Mend it.' });
  expect(request.seen.activity).toEqual(['working', expect.any(String)]);
  expect(JSON.parse(reply.text.replace('working', ''))).toEqual({
    PATH: shell.PATH,
    MINE: '1',
    PWD: request.folder,
    B3UBOT_GIVE_UP: expect.stringContaining(request.tmp),
    B3UBOT_PROVIDER_RUN: '1',
  });
});

test('a script that the copy lacks is run from the workspace, and edits the copy', async () => {
  const files = { 'bin/agent': '#!/bin/sh\necho new > "$1"', 'a.txt': 'old\n' };
  const workspace = temporaryFolder(files);
  for (const command of [['./bin/agent'], ['sh', 'bin/agent']]) {
    const request = requestOn({ 'a.txt': 'old\n' });
    await (await providerWith({ command, args: ['a.txt'] }, { workspace })).call(request);
    expect(contentsOf(request.folder)).toEqual({ 'a.txt': 'new\n' });
  }
  expect(contentsOf(workspace)).toEqual(files);
});

test('of a flood, the reply is the end', async () => {
  const { text } = await callScript('head -c 3000000 /dev/zero | tr "\\0" x; echo; echo verdict');
  expect(text.length).toBeLessThan(300_000);
  expect(text.endsWith('verdict\n')).toBe(true);
});

describe('giving up', () => {
  test.each([
    ['echo "the tests contradict" > "$B3UBOT_GIVE_UP"; exit 1', 'the tests contradict'],
    [': > "$B3UBOT_GIVE_UP"', 'no reason was given'],
    ['printf "I looked.\\r\\n**GIVE UP:** no such API\\r\\n"', 'no such API'],
    ['printf "GIVE UP: is an option.\\n\\nBut I mended it."', undefined],
  ])('%s', async (script, reason) => {
    expect((await callScript(script)).gaveUp).toBe(reason);
  });
});

test('each way of failing is a fault that names its cause', async () => {
  await expect(callScript(`echo out; echo bad ${SECRET} >&2; exit 3`)).rejects.toMatchObject({
    outcome: 'error',
    message: 'The provider fixer exited with code 3. Its output ends:\nout\nbad [masked]',
  });
  await expect(callScript('kill -9 $$')).rejects.toThrow('was killed by SIGKILL');
  await expect(callScript('sleep 60', { timeout: 0.2 })).rejects.toMatchObject({
    message: 'The provider fixer timed out after 0.2 s.',
    next: expect.stringContaining('providers.fixer.timeout'),
  });
  await expect(callScript('', { command: ['no-such-agent'] })).rejects.toThrow('no-such-agent was not found');
});
