import { expect, test } from 'vitest';
import { AGENT_PRESETS, MODEL_APIS } from '../../src/core/config/schema.ts';
import { chooseProvider, surveyProviders } from '../../src/providers/registry.ts';
import { temporaryFolder } from '../support/folders.ts';
import { contentsOf, contextOf, providerWith } from '../support/providers.ts';

test('every preset works by its name, and every API with its settings', async () => {
  const shell = { OPENCODE_CONFIG_CONTENT: '{"model":"vendor/model"}' };
  for (const name of AGENT_PRESETS)
    expect((await chooseProvider(name, contextOf({ shell }))).label).toBe(name);
  for (const api of MODEL_APIS) {
    expect((await providerWith({ api, model: 'm', base_url: 'http://127.0.0.1' })).label).toBe('fixer (m)');
  }
});

test.each([
  [
    'constructor',
    {},
    'The providers are: claude, codex, gemini, opencode, aider, anthropic, openai, human, mock.',
  ],
  ['a', { a: { model: 'm' } }, 'exactly one of command, preset, api, acp, mock. It has none.'],
  ['a', { a: { command: ['x'], mock: 'y' } }, 'It has command and mock.'],
  ['claude', { claude: { base_url: 'x' } }, 'has no use for base_url. It takes model, args'],
  ['anthropic', {}, 'needs the name of a model'],
  ['a', { a: { api: 'openai-compatible', model: 'm', base_url: 'localhost:11434' } }, 'needs a base URL'],
  ['openai', { openai: { model: 'm', key_env: 'sk-pasted' } }, 'never the key itself'],
  ['human', {}, 'needs a terminal'],
  ['mock', {}, 'no file of scripted replies'],
])('%s with %j is refused', async (name, providers, message) => {
  await expect(chooseProvider(name, contextOf({ config: { providers } }))).rejects.toMatchObject({
    outcome: 'refused',
    message: expect.stringContaining(message),
  });
});

test('the survey says what is usable here, and runs nothing', () => {
  const files = { codex: '#!/bin/sh\n: > "$0.ran"' };
  const bin = temporaryFolder(files);
  const providers = { anthropic: { model: 'm' }, openai: { model: 'm' }, broken: {} };
  const survey = surveyProviders(
    contextOf({ config: { providers }, shell: { PATH: bin, OPENAI_API_KEY: 'k' } }),
  );

  expect(survey.filter(({ usable }) => usable).map(({ name }) => name)).toEqual(['openai', 'codex']);
  expect(Object.fromEntries(survey.map(({ name, detail }) => [name, detail]))).toMatchObject({
    anthropic: 'ANTHROPIC_API_KEY is not set',
    broken: expect.stringContaining('exactly one of'),
    claude: 'claude is not installed',
  });
  expect(contentsOf(bin)).toEqual(files);
});
