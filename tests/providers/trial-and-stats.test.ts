import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { strictModel } from '../support/model-servers.ts';
import { project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, FIXED_DOUBLE } from '../support/samples.ts';

const marks = ({ json }) => Object.fromEntries(json.steps.map(({ name, ok }) => [name, ok]));

test('doctor --try says what worked, and sends nothing of the project', async () => {
  const { url, bodies } = await strictModel('openai-compatible', [
    { tool: 'list', input: {} },
    { tool: 'write', input: { path: 'answer.txt', content: 'pong\n' } },
    { say: 'Done.' },
  ]);
  const providers = {
    model: { api: 'openai-compatible', base_url: url, model: 'm', key_env: 'KEY' },
    idle: { command: ['echo', 'I may not write.'] },
  };
  const repo = project({
    'private.txt': '',
    'b3ubot.yaml': JSON.stringify({ providers, fallback: ['idle'] }),
  });

  const works = await repo.run('doctor --provider model --try --json', { env: { KEY: 'dummy' } });
  expect([works.code, marks(works)]).toEqual([0, { login: true, edit: true, usage: true, cost: true }]);
  expect(JSON.stringify(bodies)).not.toContain('private.txt');
  expect(repo.git('status', '--porcelain')).toBe('');
  expect(readdirSync(repo.outside).filter((name) => name.includes('trial'))).toEqual([]);

  const keyless = await repo.run('doctor --provider model --try --json');
  expect([keyless.code, marks(keyless)]).toEqual([4, { login: false, edit: null, usage: null, cost: null }]);
  const idle = await repo.run('doctor --provider idle --try');
  expect(idle.code).toBe(4);
  expect(idle.output).toContain('no   edit   answer.txt was not changed as asked: I may not write.');
});

test("log --stats tells each provider's record", async () => {
  const repo = project(BUGGY_DOUBLE_PROJECT);
  const usage = { input_tokens: 1000, output_tokens: 50, usd: 0.25 };
  const tests = BUGGY_DOUBLE_PROJECT['double.test.js'];
  repo.script({
    'repair-1': {
      usage,
      files: { 'double.test.js': tests.replace("test('doubles five", "test.skip('doubles five") },
    },
    'repair-2': { usage, files: { ...FIXED_DOUBLE, 'double.test.js': tests } },
  });
  expect((await repo.run('log --stats')).output).toBe('No call to a provider matches.');
  const verified = await repo.run('verify --yes --inherited fix --provider mock');
  expect(verified.code, verified.output).toBe(0);

  expect((await repo.run('log --stats --json')).json.providers).toEqual([
    {
      ...{ provider: 'mock (scripted)', calls: 2, tokens: 2100, usd: 0.5, shortcuts: 1, limits: 0 },
      attempts: [
        { repair: 1, tried: 1, green: 0 },
        { repair: 2, tried: 1, green: 1 },
      ],
      duration_ms: expect.any(Number),
    },
  ]);
  expect((await repo.run('log --stats')).output).toMatch(
    /2 +0\/1 \(0%\) +1\/1 \(100%\) +1 +0 .* 2,100 +\$0\.50/,
  );
});
