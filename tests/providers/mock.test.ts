import { expect, test } from 'vitest';
import { chooseProvider } from '../../src/providers/registry.ts';
import { temporaryFolder } from '../support/folders.ts';
import { contentsOf, contextOf, providerWith, requestOn } from '../support/providers.ts';

const SCRIPT = `\uFEFFexecute:
  text: Done.
  files: { new/b.txt: "b\\n", gone.txt: null }
  edits: [{ path: a.txt, find: one, replace: two }]
  usage: { input_tokens: 7, usd: 0.5 }
repair-1: { give_up: the tests contradict the step }
repair-2: { files: { a.txt: changed, ../x: out } }
`.replaceAll('\n', '\r\n');

function scripted(script) {
  return providerWith({ mock: 'replies.yaml' }, { workspace: temporaryFolder({ 'replies.yaml': script }) });
}

test('each scenario gets its own reply', async () => {
  const provider = await scripted(SCRIPT);
  const request = requestOn({ 'a.txt': 'one\n', 'gone.txt': '' });
  const call = (scenario) => provider.call({ ...request, scenario });

  expect(provider.label).toBe('fixer (scripted)');
  expect(await call('execute')).toEqual({ text: 'Done.' });
  expect(request.seen.usage).toEqual([{ input_tokens: 7, usd: 0.5 }]);
  expect((await call('repair-1')).gaveUp).toBe('the tests contradict the step');
  await expect(call('repair-2')).rejects.toThrow('refused whole: ../x');
  await expect(call('repair-3')).rejects.toThrow(
    'no reply for repair-3. It has: execute, repair-1, repair-2',
  );
  expect(contentsOf(request.folder)).toEqual({ 'a.txt': 'two\n', 'new/b.txt': 'b\n' });
});

test('the built-in mock reads the JSON file that B3UBOT_MOCK names', async () => {
  const workspace = temporaryFolder({ 'r.json': '{"execute": {"text": "hello"}}' });
  const provider = await chooseProvider('mock', contextOf({ workspace, shell: { B3UBOT_MOCK: 'r.json' } }));
  expect(await provider.call(requestOn())).toEqual({ text: 'hello' });
});

test.each([
  ['execute: { file: {} }', 'execute.file is an unknown key'],
  ['execute: { files: [a] }', 'execute.files has the wrong type'],
  ['execute: {', 'at line 1'],
])('a bad script is named: %s', async (script, message) => {
  await expect((await scripted(script)).call(requestOn())).rejects.toThrow(message);
});
